//! The function that runs a machine's tracks until none is ready. It looks at their slots from the lowest up.

use super::Lowering;
use super::carver::Carver;
use super::machine::Machine;
use super::writer::Writer;
use crate::ir::{Action, Arithmetic, BlockId, Compare, Exit, Expr, FunctionId, Op, Timed, Timing, Type};
use std::collections::HashMap;

struct Scheduler<'a> {
    machine: &'a Machine<'a>,
    /// Where each slot is looked at, and then where the function returns.
    looks: Vec<BlockId>,
    /// Only a signal can make a slot ready that has been passed.
    has_signals: bool,
    /// By the block that starts a `together` or `race`, what follows the end of one of its tracks.
    joins: HashMap<usize, BlockId>,
}

impl Machine<'_> {
    pub(super) fn write_run(&self, lowering: &mut Lowering<'_>) -> FunctionId {
        let mut carver = Carver::new(self, self.writer("run", None));
        let is_signal = |&wait: &usize| matches!(self.exit_of(wait).kind, Timing::Signal(_));
        let mut scheduler = Scheduler {
            machine: self,
            looks: (0..=self.slots.len()).map(|_| carver.out.block()).collect(),
            has_signals: self.waits.iter().any(is_signal),
            joins: HashMap::new(),
        };
        carver.out.jump(scheduler.looks[0]);
        for (slot, looks) in self.slots.iter().zip(scheduler.looks.windows(2)) {
            let mut cases: Vec<(i64, BlockId)> =
                slot.ready.iter().map(|(&block, &number)| (number.into(), carver.copy_of(BlockId(block)))).collect();
            for wait in slot.waits.iter().copied().filter(is_signal) {
                let (test, timed) = (carver.out.block(), self.exit_of(wait));
                cases.push((self.waiting_at(wait).into(), test));
                carver.out.go_on_in(test);
                let is_raised = carver.input_of(timed);
                carver.out.continue_if(is_raised, looks[1]);
                self.make_ready(&mut carver.out, timed.after());
                carver.go_on_at(timed.after());
            }
            carver.out.go_on_in(looks[0]);
            carver.out.branch_on(&slot.point, cases, looks[1]);
        }
        carver.copy_blocks(|carver, block, timed| scheduler.leave(carver, block, timed));
        lowering.add(carver.out)
    }
}

/// Asks for a turn in the next step 2.
pub(super) fn wake_soon(out: &mut Writer) {
    out.tell(Action::Wake, vec![Expr::leaf(Op::Frame, Type::INT, out.origin()).plus(1)]);
}

impl Scheduler<'_> {
    fn leave(&mut self, carver: &mut Carver<'_>, block: usize, timed: Option<&Timed>) {
        let (machine, point) = (self.machine, &self.machine.slot_of(block).point);
        let Some(timed) = timed else { return carver.out.set(point, 0) };
        match timed.kind {
            Timing::Sleep => {
                let (amount, deadline) = (carver.input_of(timed), &machine.rooms.records[&block]);
                let now =
                    Expr::leaf(if amount.ty == Type::INT { Op::Frame } else { Op::Time }, amount.ty, timed.origin);
                carver.out.assign(deadline, now.with(Arithmetic::Add, amount));
                carver.out.tell(Action::Wake, vec![deadline.clone()]);
                self.wait(&mut carver.out, block);
            }
            Timing::Listen(_) | Timing::Host(_) => {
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
            Timing::Test | Timing::Signal(_) => {
                let (condition, then, otherwise) =
                    (carver.input_of(timed), carver.copy_of(timed.after()), carver.out.block());
                carver.out.end_with(Exit::Branch { condition, then, otherwise });
                carver.out.go_on_in(otherwise);
                let is_until = timed.kind == Timing::Test;
                is_until.then(|| wake_soon(&mut carver.out));
                self.wait(&mut carver.out, if is_until { machine.regions.places[block].wait } else { block });
            }
            Timing::Together | Timing::Race if !timed.regions().is_empty() => {
                let count = machine.rooms.records.get(&block);
                count.into_iter().for_each(|left| carver.out.set(left, timed.regions().len() as u32));
                carver.out.set(point, machine.joining_at(block));
                self.start_tracks(&mut carver.out, timed);
            }
            Timing::Background => {
                carver.add_cleanup(block, timed);
                machine.make_ready(&mut carver.out, timed.after());
                self.start_tracks(&mut carver.out, timed);
            }
            Timing::End => self.end_track(&mut carver.out, block),
            Timing::Go(state) => {
                machine.states.iter().for_each(|states| carver.out.set(&states.next, state));
                carver.out.call(machine.cancel_all());
            }
            _ => carver.go_on_at(timed.after()),
        }
    }

    fn wait(&self, out: &mut Writer, wait: usize) {
        out.set(&self.machine.slot_of(wait).point, self.machine.waiting_at(wait));
        self.look_from(out, self.machine.regions.slot_of(wait) + 1);
    }

    fn start_tracks(&self, out: &mut Writer, timed: &Timed) {
        timed.regions().iter().for_each(|&track| self.machine.make_ready(out, track));
        self.look_from(out, self.machine.regions.of_block(timed.targets[0]).slot);
    }

    fn end_track(&mut self, out: &mut Writer, block: usize) {
        let (machine, track) = (self.machine, self.machine.regions.of_block(BlockId(block as u32)));
        let (start, after) = (machine.exit_of(track.start), out.block());
        out.set(&machine.slot_of(block).point, 0);
        match (&start.kind, machine.rooms.records.get(&track.start)) {
            (Timing::Background, _) => return self.look_from(out, track.slot + 1),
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
            machine.make_ready(out, start.after());
            self.look_from(out, machine.regions.slot_of(track.start));
        }
        out.go_on_in(after);
        self.look_from(out, track.slot + 1);
    }

    fn look_from(&self, out: &mut Writer, slot: u32) {
        out.jump(self.looks[if self.has_signals { 0 } else { slot as usize }]);
    }
}
