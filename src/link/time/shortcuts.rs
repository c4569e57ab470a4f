//! A way of its own from a tree's root to each leaf, so that a tick makes one jump that is hard to predict.
//!
//! Where a leaf is running, every other resume point of its tree is known. A *shortcut* is the shortest way through the
//! tick to that leaf, with those tests left out. It has the guards above the leaf, and joins the full tick where one of
//! them goes another way.

use super::machine::{BUSY, Machine};
use super::resting::Rest;
use super::ticks::Ticks;
use super::writer::Writer;
use super::{Lowering, member_of};
use crate::ir::{Action, BlockId, Compare, Driver, Exit, Expr, FunctionId, LocalKind, Op, Program, Step, Timing, Type};
use cuewire_runtime::internal::abi::FIRST_WAIT;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Limits on the search for one leaf, and on the shortcuts of one handler.
const MAX_BLOCKS_TRIED: usize = 2000;
const MAX_NODES: u64 = 4000;
const MAX_LEAVES: usize = 128;

/// By member, the resume points and cleanups that have changed on the way. A shortcut stores them only as it is left.
type Changes = BTreeMap<u32, i64>;

/// A wait in a branch of a tree, with no other track beside it.
pub(super) struct Leaf {
    pub wait: usize,
    /// The block that sees whether it is over.
    pub test: BlockId,
}

/// What holds while one leaf is running.
struct Known<'a> {
    machine: &'a Machine<'a>,
    /// The functions that change resume points.
    unknown: &'a [FunctionId],
    /// By member: each resume point, and the latest cleanup of each slot that is free. The flag marks the latter.
    values: HashMap<u32, (&'a Expr, i64, bool)>,
}

/// A block on a way from the root.
struct Stop {
    block: BlockId,
    before: usize,
    changes: Changes,
}

impl Machine<'_> {
    /// If a wait can have a shortcut: its tree's own branch, and the wait that each branch from there down is at.
    pub(super) fn way_to_leaf(&self, wait: usize) -> Option<(usize, Vec<usize>)> {
        let (mut waits, mut number) = (vec![wait], self.regions.places[wait].region);
        loop {
            let region = Some(self.regions.all[number]).filter(|region| number != 0 && region.branch == number)?;
            match self.exit_of(region.start).kind {
                Timing::Branches(Driver::Tree) => return (waits.len() > 1).then_some((number, waits)),
                Timing::Branches(Driver::Parallel) => return None,
                _ => waits.push(*self.pauses.get(&region.cleanup)?),
            }
            number = region.outer;
        }
    }

    /// These count up from the 0 that stands for none, so that one table has them all.
    pub(super) fn hint_for(&self, wait: usize) -> u32 {
        self.waiting_at(wait) - FIRST_WAIT + 1
    }

    /// Once all else is written.
    pub(super) fn add_shortcuts(&self, out: &mut Writer, ticks: &Ticks, lowering: &mut Lowering<'_>) {
        let tests = ticks.branches.values().filter_map(|branch| branch.test_waits);
        let unknown: &Vec<FunctionId> = &self.cancels.iter().copied().chain(tests).collect();
        let (Some(hint), mut nodes) = (&self.latest_leaf, 0) else { return };
        let mut cases = BTreeMap::<usize, (BlockId, Vec<(i64, BlockId)>)>::new();
        let ways = ticks.leaves.iter().filter_map(|leaf| Some((leaf, self.way_to_leaf(leaf.wait)?)));
        for (&Leaf { wait, test }, (tree, waits)) in ways.take(MAX_LEAVES) {
            let Some(&root) = ticks.roots.get(&tree).filter(|_| nodes < MAX_NODES) else { continue };
            let (full, cases) = cases.entry(tree).or_insert_with(|| {
                let full = out.move_block(root);
                (full, vec![(0, full)])
            });
            let known = Known::new(self, tree, &waits, unknown);
            let Some(way) = known.shortest_way(out, *full, test) else { continue };
            let (first, number) = (out.block(), self.waiting_at(wait));
            out.go_on_in(first);
            // The hint may be out of date.
            out.continue_if(self.slot_of(wait).point.clone().is(Compare::Equal, number), *full);
            let rest = known.copy(out, &way, lowering.program).filter(|_| self.can_rest_at(wait));
            match rest.zip(ticks.rests.get(&tree)) {
                Some((rest, &rests)) => {
                    self.rest_at(out, wait, rest, test, lowering.watched);
                    out.jump(rests);
                }
                None => out.jump(test),
            }
            nodes += out.function.blocks[first.0 as usize..].iter().map(|block| block.node_count()).sum::<u64>();
            cases.push((self.hint_for(wait).into(), first));
        }
        for (tree, (full, mut cases)) in cases {
            cases.sort_by_key(|&(number, _)| number);
            out.go_on_in(ticks.roots[&tree]);
            out.continue_if(Expr::leaf(Op::TakesShortcuts, Type::BOOL, hint.origin), full);
            out.branch_on_wait(hint, &cases, full);
        }
    }
}

impl<'a> Known<'a> {
    fn new(machine: &'a Machine<'a>, tree: usize, waits: &[usize], unknown: &'a [FunctionId]) -> Known<'a> {
        let (tree, mut values) = (machine.regions.all[tree], HashMap::new());
        let waits: HashMap<u32, usize> = waits.iter().map(|&wait| (machine.regions.slot_of(wait), wait)).collect();
        for (number, slot) in (tree.first_slot..=tree.slot).zip(&machine.slots[tree.first_slot as usize..]) {
            let point = waits.get(&number).map_or(0, |&wait| machine.waiting_at(wait));
            values.insert(member_of(&slot.point).index, (&slot.point, point.into(), false));
            let cleanup = slot.latest_cleanup.as_ref().filter(|_| point == 0);
            values.extend(cleanup.map(|cleanup| (member_of(cleanup).index, (cleanup, 0, true))));
        }
        Known { machine, unknown, values }
    }

    /// Ends with the goal.
    fn shortest_way(&self, out: &Writer, start: BlockId, goal: BlockId) -> Option<Vec<Stop>> {
        let (mut stops, mut seen) =
            (vec![Stop { block: start, before: 0, changes: Changes::new() }], HashSet::from([start.0]));
        let mut at = 0;
        while stops.get(at).filter(|_| at < MAX_BLOCKS_TRIED)?.block != goal {
            let (block, mut changes) = (out.function.block(stops[at].block), stops[at].changes.clone());
            if block.steps.iter().all(|step| self.is_copied(step, &mut changes).is_some()) {
                let targets =
                    self.target(&block.exit, &changes).map_or_else(|| block.exit.targets(), |only| vec![only]);
                let new = targets.into_iter().filter(|next| seen.insert(next.0));
                stops.extend(new.map(|block| Stop { block, before: at, changes: changes.clone() }));
            }
            at += 1;
        }
        let way: HashSet<usize> = std::iter::successors(Some(at), |&at| (at != 0).then(|| stops[at].before)).collect();
        Some(stops.into_iter().zip(0..).filter(|(_, at)| way.contains(at)).map(|(stop, _)| stop).collect())
    }

    /// Gives what the way depends on, if it changes nothing.
    fn copy(&self, out: &mut Writer, way: &[Stop], program: &Program) -> Option<Rest> {
        // Locals that are given constants, and are not read on the way, are set only as it is left too.
        let (mut rest, mut constants) = (Some(Rest::default()), BTreeMap::<u32, Step>::new());
        let mut read = HashSet::new();
        for block in way[..way.len() - 1].iter().map(|stop| out.function.block(stop.block)) {
            let steps = block.steps.iter().filter(|step| constant_local(step).is_none());
            let inputs = steps.clone().flat_map(|step| &step.args).chain(block.exit.input());
            inputs.for_each(|input| input.visit(&mut |node| read.extend(node.as_local().map(|local| local.0))));
            read.extend(steps.filter_map(|step| Some(step.result?.0)));
        }
        for [stop, next] in way.array_windows() {
            let (block, mut changes) = (out.function.block(stop.block).clone(), stop.changes.clone());
            for step in block.steps.into_iter().filter(|step| self.is_copied(step, &mut changes) == Some(true)) {
                // It is now set in two places.
                let local = step.result.or_else(|| step.as_assignment()?.0.root().as_local());
                let local = local.map(|local| &mut out.function.locals[local.0 as usize]);
                local
                    .filter(|local| local.kind == LocalKind::Fixed)
                    .into_iter()
                    .for_each(|local| local.kind = LocalKind::Var);
                rest.take_if(|rest| rest.add_step(&step, program).is_none());
                match constant_local(&step).filter(|local| !read.contains(local)) {
                    Some(local) => _ = constants.insert(local, step),
                    None => out.push(step),
                }
            }
            if self.target(&block.exit, &changes).is_none() {
                rest.take_if(|rest| rest.add_exit(&block.exit, next.block, program).is_none());
                let (mut exit, ways): (_, HashMap<u32, BlockId>) =
                    (block.exit.clone(), block.exit.targets().iter().map(|target| (target.0, out.block())).collect());
                exit.retarget(|target| ways[&target.0]);
                out.end_with(exit);
                for target in block.exit.targets().into_iter().filter(|&target| target != next.block) {
                    out.go_on_in(ways[&target.0]);
                    self.store(out, &changes, &constants);
                    out.jump(target);
                }
                out.go_on_in(ways[&next.block.0]);
            }
        }
        let changes = &way.last()?.changes;
        self.store(out, changes, &constants);
        rest.filter(|_| changes.is_empty())
    }

    fn store(&self, out: &mut Writer, changes: &Changes, constants: &BTreeMap<u32, Step>) {
        constants.values().for_each(|step| out.push(step.clone()));
        changes.iter().for_each(|(member, &value)| out.set(self.values[member].0, value as u32));
    }

    /// `None` if a shortcut cannot pass the step. A store can be put off only if a fault meanwhile has nothing to cancel.
    fn is_copied(&self, step: &Step, changes: &mut Changes) -> Option<bool> {
        if step.kind == Action::Bind || step.callee().is_some_and(|callee| self.unknown.contains(&callee.function)) {
            return None;
        }
        if let Some((Expr { kind: Op::Var(member), .. }, value)) = step.as_assignment()
            && let Some(&(_, first, is_cleanup)) = self.values.get(&member.index)
        {
            let (value, regions) = (value.as_whole()?, &self.machine.regions);
            let is_of_branches =
                |number: usize| regions.all[regions.cleanups[number].region].branch == regions.cleanups[number].region;
            (first == 0 && if is_cleanup { is_of_branches(value as usize) } else { value <= BUSY.into() })
                .then_some(())?;
            _ = if value == first { changes.remove(&member.index) } else { changes.insert(member.index, value) };
            return Some(false);
        }
        Some(!matches!(step.kind, Action::Trace(..)))
    }

    /// Where an exit surely leads.
    fn target(&self, exit: &Exit, changes: &Changes) -> Option<BlockId> {
        let known = |value: &Expr| match value.kind {
            Op::Var(member) => changes.get(&member.index).or(Some(&self.values.get(&member.index)?.1)).copied(),
            _ => value.as_whole(),
        };
        match exit {
            Exit::Jump(next) => Some(*next),
            Exit::Branch { condition, then, otherwise } => {
                let Op::Compare(test @ (Compare::Equal | Compare::NotEqual)) = condition.kind else { return None };
                let are_equal = known(&condition.args[0])? == known(&condition.args[1])?;
                Some(if are_equal == (test == Compare::Equal) { *then } else { *otherwise })
            }
            Exit::Switch { value, cases, otherwise } => {
                let value = known(value)?;
                Some(cases.iter().find(|(case, _)| *case == value).map_or(*otherwise, |&(_, next)| next))
            }
            _ => None,
        }
    }
}

fn constant_local(step: &Step) -> Option<u32> {
    let (place, _) = step.as_assignment().filter(|(_, value)| value.as_scalar().is_some())?;
    Some(place.as_local()?.0)
}
