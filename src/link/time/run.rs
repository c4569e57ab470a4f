//! The function that runs a machine's tracks until none is ready. It looks at their slots from the lowest up.
//!
//! The tracks in a branch of a tree are looked at in the same way, but by themselves, when that branch is ticked.

use super::Lowering;
use super::carver::Carver;
use super::machine::{BUSY, Machine};
use super::ticks::{Branch, Ticks};
use super::writer::Writer;
use crate::ir::{Action, Arithmetic, BlockId, Compare, Edge, Expr, FunctionId, Op, Timed, Timing, Type};
use cuewire_runtime::internal::abi::FIRST_WAIT;
use std::collections::{BTreeMap, HashMap, HashSet};

pub(super) struct Scheduler<'a> {
    pub machine: &'a Machine<'a>,
    pub ticks: Ticks,
    /// By branch, or 0, and by slot: where that is looked at. Past the last, a branch is running and the handler returns.
    looks: BTreeMap<(usize, u32), BlockId>,
    /// Only a signal can make a slot ready that has been passed.
    with_signals: HashSet<usize>,
    /// By the block that starts a `together` or `race`, what follows the end of one of its tracks.
    joins: HashMap<usize, BlockId>,
}

impl Machine<'_> {
    pub(super) fn write_run(&self, lowering: &mut Lowering<'_>) -> FunctionId {
        let mut carver = Carver::new(self, self.writer("run", None));
        let signals = self.waits.iter().filter(|&&wait| matches!(self.exit_of(wait).kind, Timing::Signal(_)));
        let mut scheduler = Scheduler {
            machine: self,
            ticks: Ticks::new(self, &mut carver.out, lowering),
            looks: BTreeMap::new(),
            with_signals: signals.map(|&wait| self.regions.branch_of(wait)).collect(),
            joins: HashMap::new(),
        };
        scheduler.write_looks(&mut carver);
        carver.copy_blocks(|carver, block, timed| scheduler.leave(carver, block, timed));
        self.add_shortcuts(&mut carver.out, &scheduler.ticks, lowering);
        lowering.add(carver.out)
    }
}

/// Asks for a turn in the next step 2.
pub(super) fn wake_soon(out: &mut Writer) {
    out.tell(Action::Wake, Vec::new());
}

impl Scheduler<'_> {
    /// What an event makes ready in a branch is found among the handler's own tracks, since no tick is going on.
    fn write_looks(&mut self, carver: &mut Carver<'_>) {
        let (machine, mut points) = (self.machine, BTreeMap::<(usize, u32), Vec<(u32, usize)>>::new());
        for (number, slot) in (0..).zip(&machine.slots) {
            let signals = slot.waits.iter().filter(|&&wait| matches!(machine.exit_of(wait).kind, Timing::Signal(_)));
            let ready = slot.ready.iter().map(|(&block, &point)| (point, block as usize));
            for (point, block) in ready.chain(signals.map(|&wait| (machine.waiting_at(wait), wait))) {
                let branch = machine.regions.branch_of(block);
                let (is_own, is_heard) = self.ticks.branches.get(&branch).map_or((true, false), Branch::needs_looks);
                let branches = is_own.then_some(branch).into_iter().chain(is_heard.then_some(0));
                branches.for_each(|branch| points.entry((branch, number)).or_default().push((point, block)));
            }
        }
        self.looks = points.keys().chain([&(0, u32::MAX)]).map(|&key| (key, carver.out.block())).collect();
        carver.out.jump(self.look(0, 0));
        for (&(branch, slot), points) in &points {
            let (next, mut cases) = (self.look(branch, slot + 1), Vec::new());
            for &(point, block) in points {
                if point < FIRST_WAIT {
                    cases.push((point.into(), carver.copy_of(BlockId(block as u32))));
                    continue;
                }
                let (test, timed) = (carver.out.block(), machine.exit_of(block));
                cases.push((point.into(), test));
                carver.out.go_on_in(test);
                let is_raised = carver.input_of(timed);
                carver.out.continue_if(is_raised, next);
                machine.make_ready(&mut carver.out, timed.after());
                carver.go_on_after(block);
            }
            carver.out.go_on_in(self.looks[&(branch, slot)]);
            carver.out.branch_on(&machine.slots[slot as usize].point, cases, next);
        }
    }

    /// Where the tracks of a branch, or the handler's own, are looked at from a slot on.
    pub fn look(&self, branch: usize, slot: u32) -> BlockId {
        let next = self.looks.range((branch, slot)..=(branch, u32::MAX)).next();
        next.map_or_else(|| self.ticks.branches[&branch].is_running, |(_, &look)| look)
    }

    fn leave(&mut self, carver: &mut Carver<'_>, block: usize, timed: Option<&Timed>) {
        let (machine, point) = (self.machine, &self.machine.slot_of(block).point);
        let Some(timed) = timed else { return carver.out.set(point, 0) };
        // A tree has a turn in every frame.
        let is_in_tree = machine.regions.branch_of(block) != 0;
        match timed.kind {
            Timing::Sleep | Timing::NextFrame(_) => {
                let (amount, deadline) = (carver.input_of(timed), &machine.rooms.records[&block]);
                let now =
                    Expr::leaf(if amount.ty == Type::INT { Op::Frame } else { Op::Time }, amount.ty, timed.origin);
                let by = (!timed.is_one_frame()).then(|| deadline.clone());
                carver.out.assign(deadline, now.with(Arithmetic::Add, amount));
                (!is_in_tree).then(|| carver.out.tell(Action::Wake, Vec::from_iter(by)));
                if timed.kind != Timing::Sleep && !is_in_tree {
                    let (waits, rests) = (carver.out.block(), carver.out.block());
                    carver.out.jump(waits);
                    carver.out.go_on_in(rests);
                    carver.out.assign(deadline, Expr::leaf(Op::Frame, Type::INT, timed.origin).plus(1));
                    carver.out.flow_into(waits);
                    self.ticks.rests.insert(machine.regions.ticked_from(block, 0), rests);
                }
                self.wait(&mut carver.out, block);
            }
            Timing::Listen(_) | Timing::Host(_) | Timing::NextTick | Timing::Pause => {
                machine.is_keyed(block).then(|| carver.out.tell(Action::Rekey, Vec::new()));
                self.wait(&mut carver.out, block);
            }
            Timing::Gone => {
                let (object, record) =
                    (carver.input_of(timed), machine.rooms.records[&block].clone().wrapped(Op::Place));
                carver.out.ask(Action::OpenRecord, vec![record.clone()], Type::LONG, timed.origin);
                carver.out.tell(Action::Watch, vec![record, object]);
                self.wait(&mut carver.out, block);
            }
            Timing::Test | Timing::Signal(_) | Timing::Settle => {
                let is_ticked = self.ticks.is_ticked(machine.regions.branch_of(block));
                let condition =
                    is_ticked.filter(|_| timed.kind == Timing::Settle).unwrap_or_else(|| carver.input_of(timed));
                let otherwise = carver.out.block();
                carver.out.continue_if(condition, otherwise);
                carver.go_on_after(block);
                carver.out.go_on_in(otherwise);
                let is_until = timed.kind == Timing::Test;
                (is_until && !is_in_tree).then(|| wake_soon(&mut carver.out));
                self.wait(&mut carver.out, if is_until { machine.regions.places[block].wait } else { block });
            }
            Timing::Wake if is_in_tree => {
                carver.out.set(point, BUSY);
                carver.go_on_after(block);
            }
            Timing::Together | Timing::Race if !timed.regions().is_empty() => {
                let count = machine.rooms.records.get(&block);
                count.into_iter().for_each(|left| carver.out.set(left, timed.regions().len() as u32));
                carver.out.set(point, machine.joining_at(block));
                self.start_tracks(&mut carver.out, block);
            }
            Timing::Background => {
                carver.add_cleanup(block, timed);
                machine.pass_marks(&mut carver.out, block, Edge::Onward);
                machine.make_ready(&mut carver.out, timed.after());
                self.start_tracks(&mut carver.out, block);
            }
            Timing::End => self.end_track(&mut carver.out, block),
            Timing::Tick(position) => self.tick(carver, block, position),
            Timing::Ended(has_succeeded) => self.end_branch(carver, block, has_succeeded),
            Timing::Go(state) => {
                machine.states.iter().for_each(|states| carver.out.set(&states.next, state));
                carver.out.call(machine.cancel_all());
            }
            _ => carver.go_on_after(block),
        }
    }

    fn wait(&self, out: &mut Writer, wait: usize) {
        out.set(&self.machine.slot_of(wait).point, self.machine.waiting_at(wait));
        let has_shortcut =
            || self.machine.exit_of(wait).kind != Timing::Pause && self.machine.way_to_leaf(wait).is_some();
        let hint = self.machine.latest_leaf.as_ref().filter(|_| has_shortcut());
        hint.into_iter().for_each(|hint| out.set(hint, self.machine.hint_for(wait)));
        self.trace_running(out, wait);
        self.look_from(out, wait, self.machine.regions.slot_of(wait) + 1);
    }

    fn start_tracks(&self, out: &mut Writer, block: usize) {
        let tracks = self.machine.exit_of(block).regions();
        for (position, &track) in tracks.iter().enumerate() {
            self.machine.pass_marks(out, block, Edge::Target(position));
            self.machine.make_ready(out, track);
        }
        self.look_from(out, block, self.machine.regions.of_block(tracks[0]).slot);
    }

    fn end_track(&mut self, out: &mut Writer, block: usize) {
        let (machine, track) = (self.machine, self.machine.regions.of_block(BlockId(block as u32)));
        let (start, after) = (machine.exit_of(track.start), out.block());
        out.set(&machine.slot_of(block).point, 0);
        match (&start.kind, machine.rooms.records.get(&track.start)) {
            (Timing::Background, _) => return self.look_from(out, block, track.slot + 1),
            (_, Some(left)) => {
                out.assign(left, left.clone().plus(-1));
                out.continue_if(left.clone().is(Compare::Equal, 0), after);
            }
            (_, None) => {}
        }
        let known = self.joins.get(&track.start).copied();
        let join = *self.joins.entry(track.start).or_insert_with(|| out.block());
        out.flow_into(join);
        if known.is_none() {
            (start.kind == Timing::Race).then(|| machine.cancel_tracks(out, track.start));
            machine.pass_marks(out, track.start, Edge::Onward);
            machine.make_ready(out, start.after());
            self.look_from(out, block, machine.regions.slot_of(track.start));
        }
        out.go_on_in(after);
        self.look_from(out, block, track.slot + 1);
    }

    /// Goes on with the other tracks of the branch, or the handler, that a block is in.
    fn look_from(&self, out: &mut Writer, block: usize, slot: u32) {
        let branch = self.machine.regions.branch_of(block);
        self.ticks.is_ticked(branch).into_iter().for_each(|is_ticked| out.continue_if(is_ticked, self.look(0, 0)));
        out.jump(self.look(branch, if self.with_signals.contains(&branch) { 0 } else { slot }));
    }
}
