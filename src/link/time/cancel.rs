//! The functions that run a machine's `defer`s and cancel its tracks.
//!
//! A fault can stop any of them half way, so each notes what is done before it does it, and can be called again.

use super::Lowering;
use super::carver::Carver;
use super::machine::{BUSY, Machine, Slot};
use super::writer::Writer;
use crate::ir::{Action, Arithmetic, BlockId, Builtin, Compare, Expr, FunctionId, Op, Step, Timing, Type};
use std::collections::HashMap;

impl Machine<'_> {
    /// Each function comes after those that it calls.
    pub(super) fn write_cleanups(&mut self, lowering: &mut Lowering<'_>) {
        for (number, region) in self.regions.all.iter().enumerate().rev().filter(|(_, region)| region.is_defer) {
            let mut carver = Carver::new(self, self.writer(&format!("defer {}", region.cleanup), None));
            carver.go_on_at(region.first);
            carver.copy_blocks(|_, _, _| {});
            let function = lowering.add(carver.out);
            self.defers.insert(number, function);
        }
        for number in 0..self.slots.len() {
            let function = lowering.add(self.cancel(number));
            self.cancels.push(function);
        }
    }

    /// Runs the latest cleanup of its slot.
    pub(super) fn release(&self, out: &mut Writer, number: usize) {
        let cleanup = self.regions.cleanups[number];
        let region = self.regions.all[cleanup.region];
        if region.branch == cleanup.region {
            self.halt_branches(out, region.start, None);
        } else if !region.is_defer {
            out.call(self.cancels[region.slot as usize]);
        }
        self.slot_of(region.start)
            .latest_cleanup
            .iter()
            .for_each(|latest| out.set(latest, cleanup.before_in_slot as u32));
        self.defers.get(&cleanup.region).into_iter().for_each(|&defer| out.call(defer));
    }

    pub(super) fn cancel_tracks(&self, out: &mut Writer, join: usize) {
        let slots = self.exit_of(join).regions().iter().map(|&track| self.regions.of_block(track).slot);
        slots.for_each(|slot| out.call(self.cancels[slot as usize]));
    }

    /// Halts the branches that a block adds, but for the one at the position that `spared` holds.
    pub(super) fn halt_branches(&self, out: &mut Writer, start: usize, spared: Option<&Expr>) {
        for (position, &first) in (0..).zip(self.exit_of(start).regions()) {
            let slot = self.regions.of_block(first).slot as usize;
            let is_running = self.slots[slot].point.clone().is(Compare::NotEqual, 0);
            let is_other = spared.map(|spared| spared.clone().is(Compare::NotEqual, position));
            out.when(is_other.into_iter().fold(is_running, Expr::and), |out| out.call(self.cancels[slot]));
        }
    }

    pub(super) fn cancel_all(&self) -> FunctionId {
        self.cancels[self.cancels.len() - 1]
    }

    /// What follows a fault that cancels the handler. Its `defer`s get a fresh budget, and what they use of that is taken
    /// from what was left, so that a chain of `go`s still comes to an end.
    pub(super) fn write_recovery(&self, lowering: &mut Lowering<'_>) -> FunctionId {
        if self.defers.is_empty() {
            return self.cancel_all();
        }
        let mut out = self.writer("after a fault", None);
        let budget = |kind: Op| Expr::leaf(kind, Type::LONG, self.handler.origin);
        let [left, fresh] = [Op::BudgetLeft, Op::FullBudget].map(|kind| out.variable(budget(kind)));
        out.tell(Action::SetBudget, vec![fresh.clone()]);
        let again = out.block();
        out.flow_into(again);
        let is_done = out.attempt(self.cancel_all(), None);
        out.continue_if(is_done, again);
        let used = fresh.with(Arithmetic::Subtract, budget(Op::BudgetLeft));
        let choices = vec![left.number(0), left.with(Arithmetic::Subtract, used)];
        out.tell(Action::SetBudget, vec![Expr::new(Op::Builtin(Builtin::Max), choices, Type::LONG, out.origin())]);
        lowering.add(out)
    }

    fn cancel(&self, number: usize) -> Writer {
        let (slot, is_root) = (&self.slots[number], number + 1 == self.slots.len());
        let mut out = self.writer(&if is_root { "cancel".into() } else { format!("cancel track {number}") }, None);
        out.return_unless(slot.point.clone().is(Compare::NotEqual, 0));
        let is_noticed = |&&wait: &&usize| self.exit_of(wait).kind.native().is_some() || self.is_keyed(wait);
        let waits = slot.waits.iter().filter(is_noticed).map(|&wait| (self.waiting_at(wait), wait));
        let joins = slot.joins.iter().map(|&join| (self.joining_at(join), join));
        out.switch(&slot.point, waits.chain(joins), |out, block| match self.exit_of(block).kind {
            Timing::Listen(_) => out.tell(Action::Rekey, Vec::new()),
            ref kind if let Some(native) = kind.native() => {
                let record = self.rooms.records[&block].clone().wrapped(Op::Place);
                out.set(&slot.point, BUSY);
                out.push(Step::plain(Action::CancelRecord(native), vec![record], self.exit_of(block).origin));
            }
            _ => self.cancel_tracks(out, block),
        });
        self.release_all(&mut out, slot);
        out.set(&slot.point, 0);
        self.held.iter().filter(|_| is_root).for_each(|held| out.set(&held.count, 0));
        out
    }

    fn release_all(&self, out: &mut Writer, slot: &Slot) {
        let Some(latest) = &slot.latest_cleanup else { return };
        let blocks: HashMap<usize, BlockId> =
            slot.cleanups.iter().chain(&[0]).map(|&number| (number, out.block())).collect();
        out.set(&slot.point, BUSY);
        out.branch_on(
            latest,
            slot.cleanups.iter().map(|number| (*number as i64, blocks[number])).collect(),
            blocks[&0],
        );
        for &number in &slot.cleanups {
            out.go_on_in(blocks[&number]);
            self.release(out, number);
            out.jump(blocks[&self.regions.cleanups[number].before_in_slot]);
        }
        out.go_on_in(blocks[&0]);
    }
}
