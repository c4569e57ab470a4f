//! How a machine's turn begins: every track whose wait is over becomes ready, before any of them runs.

use super::carver::Carver;
use super::machine::Machine;
use super::run::wake_soon;
use super::writer::Writer;
use crate::ir::{Action, Arithmetic, BlockId, Compare, Edge, Exit, Expr, FunctionId, Op, Timing, Type};
use cuewire_runtime::internal::abi::{ACTION_GIVES_ZERO, ACTION_IS_RUNNING, ACTION_PROGRESS_SHIFT, ACTION_STATUS};

struct Turn<'a> {
    carver: Carver<'a>,
    is_any_ready: Option<Expr>,
    /// With no such flag, where flow goes once a track is ready.
    ready: BlockId,
}

impl<'a> Machine<'a> {
    /// Tests some of its waits, and if any is over, runs the machine and returns. Gives the writer for what follows else.
    pub(super) fn take_turn(&'a self, mut out: Writer, waits: &[usize], run: FunctionId) -> Writer {
        let (ready, rest) = (out.block(), out.block());
        // The one wait of a tree or a short loop needs no flag.
        let is_any_ready = (waits.len() > 1).then(|| out.variable(Expr::bool(false, out.origin())));
        let mut out =
            self.test_each(Turn { carver: Carver::new(self, out), is_any_ready: is_any_ready.clone(), ready }, waits);
        match is_any_ready {
            Some(condition) => out.end_with(Exit::Branch { condition, then: ready, otherwise: rest }),
            None => out.jump(rest),
        }
        out.go_on_in(ready);
        out.call(run);
        out.go_on_in(rest);
        out
    }

    /// Makes each track ready that is at one of these waits, if that is over.
    pub(super) fn test_waits(&'a self, mut out: Writer, waits: &[usize]) -> Writer {
        let (is_any_ready, ready) = (Some(out.variable(Expr::bool(false, out.origin()))), out.block());
        self.test_each(Turn { carver: Carver::new(self, out), is_any_ready, ready }, waits)
    }

    fn test_each(&self, mut turn: Turn<'_>, waits: &[usize]) -> Writer {
        let mut waits = waits.to_vec();
        waits.sort_by_key(|&wait| self.regions.slot_of(wait));
        for waits in waits.chunk_by(|&a, &b| self.regions.slot_of(a) == self.regions.slot_of(b)) {
            let out = &mut turn.carver.out;
            let (next, tests) = (out.block(), Vec::from_iter(waits.iter().map(|_| out.block())));
            let cases = waits.iter().zip(&tests).map(|(&wait, &test)| (self.waiting_at(wait).into(), test));
            out.branch_on(&self.slot_of(waits[0]).point, cases.collect(), next);
            waits.iter().zip(tests).for_each(|(&wait, test)| turn.test(wait, test, next));
            turn.carver.out.go_on_in(next);
        }
        turn.carver.out
    }

    /// Goes on if a wait that has a deadline or a native action is over.
    pub(super) fn continue_if_over(&self, out: &mut Writer, wait: usize, record: &Expr, goes_on: BlockId) {
        let (timed, origin) = (self.exit_of(wait), self.exit_of(wait).origin);
        if let Timing::NextFrame(_) = timed.kind {
            // It has been ticked in this frame, or else is due, however long it has rested.
            let next = Expr::leaf(Op::Frame, Type::INT, origin).plus(1);
            return out.continue_if(record.clone().compared(Compare::NotEqual, next), goes_on);
        }
        let Some(native) = timed.kind.native() else { return out.continue_if(is_due(record.clone()), goes_on) };
        // A tree may ask on every frame.
        if self.regions.branch_of(wait) != 0 {
            out.continue_if(has_news(record), goes_on);
        }
        let progress = out.ask(Action::PollRecord(native), vec![record.clone().wrapped(Op::Place)], Type::INT, origin);
        out.continue_if(progress.clone().is(Compare::NotEqual, 0), goes_on);
        if let Some(result) =
            timed.input.as_ref().filter(|_| timed.kind != Timing::Gone).and_then(|result| self.kept(result))
        {
            let zero = Expr::leaf(Op::Zero, result.ty, origin);
            out.when(progress.is(Compare::Equal, ACTION_GIVES_ZERO), |out| out.assign(result, zero));
        }
    }
}

impl Turn<'_> {
    /// A wait that goes on asks again for its turn, since the runtime keeps only an instance's earliest.
    fn test(&mut self, wait: usize, start: BlockId, next: BlockId) {
        let (machine, goes_on) = (self.carver.machine, self.carver.out.block());
        let (timed, record) = (machine.exit_of(wait), machine.rooms.records.get(&wait));
        let out = &mut self.carver.out;
        out.go_on_in(goes_on);
        match (&timed.kind, record) {
            _ if machine.regions.branch_of(wait) != 0 => {}
            (Timing::Sleep | Timing::NextFrame(_), Some(deadline)) => out.tell(Action::Wake, vec![deadline.clone()]),
            (Timing::Until, _) => wake_soon(out),
            _ => {}
        }
        out.jump(next);
        out.go_on_in(start);
        let Some(record) = record else { return self.decide(wait, goes_on, next) };
        machine.continue_if_over(out, wait, record, goes_on);
        wake(&mut self.carver, wait, &self.is_any_ready, [next, self.ready]);
    }

    /// Runs the blocks that decide a `wait until` or a `wait for`.
    fn decide(&mut self, wait: usize, goes_on: BlockId, next: BlockId) {
        let machine = self.carver.machine;
        self.carver.go_on_after(wait);
        self.carver.copy_blocks(|carver, block, _| {
            let timed = machine.exit_of(block);
            if timed.kind == Timing::Test {
                let condition = carver.input_of(timed);
                carver.out.continue_if(condition, goes_on);
                return carver.go_on_after(block);
            }
            machine.is_keyed(wait).then(|| carver.out.tell(Action::Rekey, Vec::new()));
            // Its tree may be resting.
            (machine.regions.branch_of(wait) != 0).then(|| wake_soon(&mut carver.out));
            wake(carver, block, &self.is_any_ready, [next, self.ready]);
        });
    }
}

fn wake(carver: &mut Carver<'_>, after: usize, is_any_ready: &Option<Expr>, [next, ready]: [BlockId; 2]) {
    carver.machine.pass_marks(&mut carver.out, after, Edge::Onward);
    carver.machine.make_ready(&mut carver.out, carver.machine.exit_of(after).after());
    is_any_ready.iter().for_each(|flag| carver.out.assign(flag, Expr::bool(true, flag.origin)));
    carver.out.jump(if is_any_ready.is_some() { next } else { ready });
}

/// `frame()` wraps.
pub(super) fn is_due(deadline: Expr) -> Expr {
    let origin = deadline.origin;
    if deadline.ty == Type::INT {
        return deadline
            .with(Arithmetic::Subtract, Expr::leaf(Op::Frame, Type::INT, origin))
            .is(Compare::LessOrEqual, 0);
    }
    deadline.compared(Compare::LessOrEqual, Expr::nearly_now(origin))
}

/// Whether a native action has been finished, or has lost an object.
pub(super) fn has_news(record: &Expr) -> Expr {
    let status = Expr::new(Op::Field(ACTION_STATUS), vec![record.clone()], Type::INT, record.origin);
    let progress = status.with(Arithmetic::ShiftRight, Expr::int(ACTION_PROGRESS_SHIFT, record.origin));
    progress.is(Compare::NotEqual, ACTION_IS_RUNNING)
}
