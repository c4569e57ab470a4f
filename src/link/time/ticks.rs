//! Ticking a branch of a tree: one switch on its resume point leads to the wait that it is at, and jumps lead back.

use super::carver::Carver;
use super::machine::{BUSY, Machine, heard_by};
use super::run::Scheduler;
use super::shortcuts::Leaf;
use super::writer::Writer;
use super::{Lowering, trees};
use crate::ir::{Action, BlockId, Compare, Driver, Expr, FunctionId, LocalKind, Step, Timing, Type};
use cuewire_runtime::TreeStatus;
use std::collections::{BTreeMap, HashMap};

/// What a node that runs one branch at a time notes when it resumes one, in place of the position of one that it starts.
const RESUMED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Ticks {
    /// By region.
    pub branches: BTreeMap<usize, Branch>,
    /// By the block that adds them, for branches that run one at a time: that note, and the block that acts on it.
    halts: HashMap<usize, (Expr, BlockId)>,
    /// By the branch of each tree, the block that ticks it.
    pub roots: BTreeMap<usize, BlockId>,
    /// For each tree that is in no other, the block that ends its tick with no turn asked for.
    pub rests: HashMap<usize, BlockId>,
    pub leaves: Vec<Leaf>,
}

pub(super) struct Branch {
    /// The block that ticks it.
    tick: usize,
    /// Where flow goes once all its tracks wait.
    pub is_running: BlockId,
    /// If an event can resume it: whether it is being ticked.
    is_ticked: Option<Expr>,
    /// Its own waits with no other track beside them, and its other waits and joins.
    lone_waits: Vec<usize>,
    other_pauses: Vec<usize>,
    /// If it has tracks: the function that tests their waits.
    pub test_waits: Option<FunctionId>,
}

impl Branch {
    /// Whether its slots are looked at when it is ticked, and when an event has come.
    pub fn needs_looks(&self) -> (bool, bool) {
        (self.test_waits.is_some(), self.is_ticked.is_some())
    }
}

impl Ticks {
    pub fn new(machine: &Machine<'_>, out: &mut Writer, lowering: &mut Lowering<'_>) -> Ticks {
        let (regions, mut ticks, mut polled) =
            (&machine.regions, Ticks::default(), HashMap::<usize, Vec<usize>>::new());
        let listeners = trees::listeners(&machine.handler, regions);
        let exits =
            || (0..).zip(&machine.handler.blocks).filter_map(|(index, block)| Some((index, block.exit.as_timed()?)));
        for (tick, timed) in exits() {
            let Timing::Tick(position) = timed.kind else { continue };
            let (region, (lone_waits, other_pauses, test_waits)) =
                (regions.ticked_from(tick, position), Default::default());
            let is_ticked = listeners.contains(&region).then(|| out.variable(Expr::bool(false, timed.origin)));
            let branch = Branch { tick, is_running: out.block(), is_ticked, lone_waits, other_pauses, test_waits };
            ticks.branches.insert(region, branch);
        }
        let mut has_background = vec![false];
        for cleanup in &regions.cleanups[1..] {
            let is_background = machine.exit_of(regions.all[cleanup.region].start).kind == Timing::Background;
            has_background.push(is_background || has_background[cleanup.before_in_region]);
        }
        for (block, timed) in exits() {
            let (region, place) = (regions.branch_of(block), regions.places[block]);
            let Some(branch) = ticks.branches.get_mut(&region) else { continue };
            let (is_own, is_signal) = (place.region == region, matches!(timed.kind, Timing::Signal(_)));
            match timed.kind {
                _ if timed.kind.is_wait() && is_own && !is_signal && !has_background[place.cleanup] => {
                    branch.lone_waits.push(block)
                }
                ref kind if kind.is_wait() || matches!(kind, Timing::Together | Timing::Race | Timing::Background) => {
                    let is_polled = kind.is_wait() && !is_signal && heard_by(timed).is_none();
                    polled.entry(region).or_default().extend(is_polled.then_some(block));
                    branch.other_pauses.extend((is_own && *kind != Timing::Background).then_some(block));
                }
                _ => {}
            }
        }
        for (region, branch) in &mut ticks.branches {
            let test =
                |waits: &Vec<usize>| machine.test_waits(machine.writer(&format!("test branch {region}"), None), waits);
            branch.test_waits = polled.get(region).map(|waits| lowering.add(test(waits)));
        }
        ticks
    }

    /// `None` unless an event can resume that branch.
    pub fn is_ticked(&self, branch: usize) -> Option<Expr> {
        self.branches.get(&branch)?.is_ticked.clone()
    }

    fn note_ticked(&self, out: &mut Writer, branch: usize, is_so: bool) {
        self.is_ticked(branch).iter().for_each(|is_ticked| out.assign(is_ticked, Expr::bool(is_so, is_ticked.origin)));
    }
}

impl Scheduler<'_> {
    pub(super) fn tick(&mut self, carver: &mut Carver<'_>, block: usize, position: u32) {
        let (machine, number) = (self.machine, self.machine.regions.ticked_from(block, position));
        let (region, [start, resume]) = (machine.regions.all[number], [(); 2].map(|()| carver.out.block()));
        if machine.exit_of(region.start).kind == Timing::Branches(Driver::Tree) {
            let root = carver.out.block();
            carver.out.flow_into(root);
            self.ticks.roots.insert(number, root);
        }
        self.ticks.note_ticked(&mut carver.out, number, true);
        carver.out.continue_if(machine.slots[region.slot as usize].point.clone().is(Compare::Equal, 0), resume);
        carver.out.jump(start);
        let (started, running) = self.when_running(carver, block, region.start);
        carver.out.go_on_in(self.ticks.branches[&number].is_running);
        self.ticks.note_ticked(&mut carver.out, number, false);
        carver.out.jump(running);

        carver.out.go_on_in(start);
        started.iter().for_each(|started| carver.out.set(started, position));
        carver.go_on_at(region.first);
        carver.out.go_on_in(resume);
        started.iter().for_each(|started| carver.out.set(started, RESUMED));
        let leaves = self.resume(carver, number);
        self.ticks.leaves.extend(leaves);
    }

    pub(super) fn end_branch(&self, carver: &mut Carver<'_>, block: usize, has_succeeded: bool) {
        let (machine, branch) = (self.machine, self.machine.regions.branch_of(block));
        carver.out.set(&machine.slot_of(block).point, 0);
        self.ticks.note_ticked(&mut carver.out, branch, false);
        carver.go_on_at(machine.exit_of(self.ticks.branches[&branch].tick).targets[1 + usize::from(has_succeeded)]);
    }

    /// A node that only has a running child is traced by way of that child.
    pub(super) fn trace_running(&self, out: &mut Writer, wait: usize) {
        let timed = self.machine.exit_of(wait);
        if let Some(node) = timed.tree_node.filter(|_| !matches!(timed.kind, Timing::Pause | Timing::NextFrame(_))) {
            out.push(Step::plain(Action::Trace(node, TreeStatus::Running), Vec::new(), timed.origin));
        }
    }

    /// Where flow goes when a tick leaves its branch running. Only one that has just started can have others to halt.
    fn when_running(&mut self, carver: &mut Carver<'_>, tick: usize, start: usize) -> (Option<Expr>, BlockId) {
        let (machine, branches) = (self.machine, self.machine.exit_of(start));
        let running = carver.copy_of(machine.exit_of(tick).targets[0]);
        if branches.kind != Timing::Branches(Driver::OneAtATime) || branches.regions().len() == 1 {
            return (None, running);
        }
        let (started, halt) = self.ticks.halts.entry(start).or_insert_with(|| {
            let out = &mut carver.out;
            let (started, halt) = (out.temporary(LocalKind::Var, Type::INT), out.block());
            out.go_on_in(halt);
            out.when(started.clone().is(Compare::NotEqual, RESUMED), |out| {
                machine.halt_branches(out, start, Some(&started))
            });
            out.jump(running);
            (started, halt)
        });
        (Some(started.clone()), *halt)
    }

    fn resume(&self, carver: &mut Carver<'_>, number: usize) -> Vec<Leaf> {
        let (machine, branch) = (self.machine, &self.ticks.branches[&number]);
        let point = &machine.slots[machine.regions.all[number].slot as usize].point;
        let point_of = |pause: usize| match machine.exit_of(pause).kind.is_wait() {
            true => machine.waiting_at(pause),
            false => machine.joining_at(pause),
        };
        let pauses = branch.lone_waits.iter().chain(&branch.other_pauses);
        let cases: Vec<(i64, BlockId)> = pauses.map(|&pause| (point_of(pause).into(), carver.out.block())).collect();
        // It is at one of them, so the last needs no test.
        let (last, others) = cases.split_last().map_or((branch.is_running, &[][..]), |(last, others)| (last.1, others));
        carver.out.branch_on_wait(point, others, last);
        for (&wait, &(_, test)) in branch.lone_waits.iter().zip(&cases) {
            let (timed, goes_on) = (machine.exit_of(wait), carver.out.block());
            carver.out.go_on_in(goes_on);
            self.trace_running(&mut carver.out, wait);
            carver.out.jump(branch.is_running);
            carver.out.go_on_in(test);
            if heard_by(timed).is_some() {
                carver.out.jump(goes_on);
                continue;
            }
            if let Some(record) = machine.rooms.records.get(&wait) {
                machine.continue_if_over(&mut carver.out, wait, record, goes_on);
                carver.out.set(point, BUSY);
            }
            carver.go_on_after(wait);
        }
        for (&pause, &(_, test)) in branch.other_pauses.iter().zip(&cases[branch.lone_waits.len()..]) {
            carver.out.go_on_in(test);
            self.trace_running(&mut carver.out, pause);
            branch.test_waits.into_iter().for_each(|test_waits| carver.out.call(test_waits));
            carver.out.jump(self.look(number, 0));
        }
        let leaves =
            branch.lone_waits.iter().zip(cases).filter(|&(&wait, _)| machine.exit_of(wait).kind != Timing::Pause);
        leaves.map(|(&wait, (_, test))| Leaf { wait, test }).collect()
    }
}
