//! The functions through which a machine is entered: by its own event, by those that it waits for, and by its turn.

use super::Lowering;
use super::machine::{Held, Machine, heard_by};
use super::writer::Writer;
use crate::check::Trigger;
use crate::ir::{
    Action, Arithmetic, BlockId, Compare, Expr, FunctionId, Handler, Op, Policy, Timed, Timing, Type, Waiter,
};
use std::collections::BTreeMap;

struct Triggers<'a> {
    machine: &'a Machine<'a>,
    run: FunctionId,
    recover: FunctionId,
    has_go: bool,
}

impl Lowering<'_> {
    /// Adds a machine's handlers. Gives the function that starts it, and if it can wait, the one that cancels it.
    pub(super) fn add_triggers(
        &mut self,
        machine: &Machine<'_>,
        handlers: &mut Vec<Handler>,
    ) -> (FunctionId, Option<FunctionId>) {
        let is_go = |timed: &Timed| matches!(timed.kind, Timing::Go(_));
        let has_go = machine.handler.blocks.iter().filter_map(|block| block.exit.as_timed()).any(is_go);
        let triggers =
            Triggers { machine, run: machine.write_run(self), recover: machine.write_recovery(self), has_go };
        let (mut by_event, mut polled) = (BTreeMap::<u32, Vec<usize>>::new(), Vec::new());
        for &wait in machine.waits.iter().filter(|&&wait| !matches!(machine.exit_of(wait).kind, Timing::Signal(_))) {
            match heard_by(machine.exit_of(wait)) {
                Some(event) => by_event.entry(event).or_default().push(wait),
                None => polled.extend((machine.regions.branch_of(wait) == 0).then_some(wait)),
            }
        }
        let own = if let Trigger::Event(event) = machine.reaction.trigger { Some(event.event) } else { None };
        let start = triggers.start(self, &own.and_then(|event| by_event.remove(&event)).unwrap_or_default(), handlers);
        handlers.extend(by_event.into_iter().map(|(event, waits)| triggers.listener(self, event, &waits)));
        if machine.waits.is_empty() {
            return (start, None);
        }
        let resume = (!polled.is_empty()).then(|| {
            let turn = self.add(machine.take_turn(machine.writer("test waits", None), &polled, triggers.run));
            self.add(triggers.guarded(machine.writer("resume", None), turn, true))
        });
        let waiter = Waiter {
            points: self.offset_of(&machine.slots[0].point),
            tracks: machine.slots.len() as u32,
            resume,
            embed_path: machine.handler.embed_path,
            waits: machine
                .waits
                .iter()
                .map(|&wait| (machine.exit_of(wait).origin, machine.awaited(self, wait)))
                .collect(),
        };
        let waiters = &mut self.program.scripts[self.script as usize].waiters;
        self.overlay.iter_mut().for_each(|overlay| overlay.waiters.push(waiters.len()));
        waiters.push(waiter);
        let mut stop = machine.writer("stop", None);
        triggers.attempt(&mut stop, machine.cancel_all(), None);
        (start, Some(self.add(stop)))
    }
}

impl Triggers<'_> {
    /// `waits` are those for its own event. One that ends any of them does not also start it.
    fn start(&self, lowering: &mut Lowering<'_>, waits: &[usize], handlers: &mut Vec<Handler>) -> FunctionId {
        let (machine, reaction) = (self.machine, self.machine.reaction);
        let (payload, filter) = (Some(lowering.payload_of(reaction.trigger)), machine.handler.filter.clone());
        let is_idle =
            (reaction.policy == Some(Policy::Ignore)).then(|| machine.root().point.clone().is(Compare::Equal, 0));
        let tests: Vec<Expr> = is_idle.into_iter().chain(filter.clone()).collect();
        // A `where` that runs out of budget cancels the handler, which the filter of an entry cannot do.
        let spends = |node: &Expr| lowering.program.spends(node);
        let can_cancel = reaction.policy.is_some_and(|policy| policy != Policy::Ignore)
            && filter.as_ref().is_some_and(|filter| filter.any(&spends));
        let is_filtered = waits.is_empty() && !can_cancel && matches!(reaction.trigger, Trigger::Event(_));
        let mut out = machine.writer("start", payload);
        if !waits.is_empty() {
            out = machine.take_turn(out, waits, self.run);
        }
        tests.iter().filter(|_| !is_filtered).for_each(|test| out.return_unless(test.clone()));
        self.begin(&mut out);
        let begin = lowering.add(out);
        // The function that enters a state sees to a `go` in its `Enter`.
        let mut out = self.guarded(machine.writer("", payload), begin, reaction.trigger != Trigger::Enter);
        if let Trigger::Event(event) = reaction.trigger {
            let in_state = machine.states.into_iter().flat_map(|states| states.hears(reaction.state, out.origin()));
            let filter = in_state.chain(tests.into_iter().filter(|_| is_filtered)).reduce(Expr::and);
            out.set_filter(filter);
            let opening = if is_filtered { Vec::new() } else { machine.prefilter(lowering, event.event, waits, true) };
            handlers.push(Handler { opening, ..Handler::new(event.event, reaction.function) });
        }
        lowering.program.functions[reaction.function.0 as usize] = out.finish(lowering.types);
        reaction.function
    }

    fn listener(&self, lowering: &mut Lowering<'_>, event: u32, waits: &[usize]) -> Handler {
        let (machine, info) = (self.machine, lowering.program.manifest.events[event as usize].clone());
        let test = machine.writer(&format!("test waits for {}", info.name), Some(info.payload));
        let turn = lowering.add(machine.take_turn(test, waits, self.run));
        let mut out =
            self.guarded(machine.writer(&format!("waiting for {}", info.name), Some(info.payload)), turn, true);
        out.set_filter(
            machine.states.filter(|_| machine.reaction.state != 0).map(|states| states.is_settled(out.origin())),
        );
        Handler {
            opening: machine.prefilter(lowering, event, waits, false),
            ends_waits: true,
            ..Handler::new(event, lowering.add(out))
        }
    }

    fn begin(&self, out: &mut Writer) {
        let machine = self.machine;
        if machine.reaction.policy == Some(Policy::Restart) {
            out.call(machine.cancel_all());
        }
        if let Some(held) = &machine.held {
            let is_idle = out.block();
            out.continue_if(machine.root().point.clone().is(Compare::NotEqual, 0), is_idle);
            self.hold(out, held);
            out.go_on_in(is_idle);
        }
        machine.fields.iter().for_each(|(field, kept)| out.assign(kept, field.clone()));
        machine.make_ready(out, BlockId(0));
        out.call(self.run);
    }

    fn hold(&self, out: &mut Writer, held: &Held) {
        let is_full = out.block();
        out.continue_if(held.count.clone().is(Compare::Less, held.capacity), is_full);
        let last = around(held, held.first.clone().with(Arithmetic::Add, held.count.clone()));
        for ((field, _), ring) in self.machine.fields.iter().zip(&held.fields) {
            let item = Expr::new(Op::Index, vec![ring.clone(), last.clone()], field.ty, out.origin());
            let item = out.ask(Action::Bind, vec![item], field.ty, out.origin());
            out.assign(&item, field.clone());
        }
        out.assign(&held.count, held.count.clone().plus(1));
        out.go_on_in(is_full);
        out.tell(Action::Overflow(held.capacity), Vec::new());
    }

    /// Calls a function that runs the machine, and then does what its end, a fault or a `go` leaves to do.
    fn guarded(&self, mut out: Writer, inner: FunctionId, may_change_state: bool) -> Writer {
        let (machine, event) = (self.machine, out.event());
        self.attempt(&mut out, inner, event);
        if let Some(held) = &machine.held {
            let (again, done) = (out.block(), out.block());
            out.flow_into(again);
            let is_idle = machine.root().point.clone().is(Compare::Equal, 0);
            out.continue_if(is_idle.and(held.count.clone().is(Compare::Greater, 0)), done);
            for ((_, kept), ring) in machine.fields.iter().zip(&held.fields) {
                out.assign(kept, Expr::new(Op::Index, vec![ring.clone(), held.first.clone()], kept.ty, out.origin()));
            }
            out.assign(&held.first, around(held, held.first.clone().plus(1)));
            out.assign(&held.count, held.count.clone().plus(-1));
            out.tell(Action::SetBudget, vec![Expr::leaf(Op::FullBudget, Type::LONG, out.origin())]);
            machine.make_ready(&mut out, BlockId(0));
            self.attempt(&mut out, self.run, None);
            out.jump(again);
            out.go_on_in(done);
        }
        if let Some(states) = machine.states.filter(|_| self.has_go && may_change_state) {
            out.when(states.next.clone().is(Compare::NotEqual, 0), |out| out.call(states.change));
        }
        out
    }

    fn attempt(&self, out: &mut Writer, function: FunctionId, event: Option<Expr>) {
        let has_ended = out.attempt(function, event);
        out.when(has_ended.wrapped(Op::Not), |out| out.call(self.recover));
    }
}

fn around(held: &Held, position: Expr) -> Expr {
    let capacity = position.number(held.capacity.into());
    position.with(Arithmetic::Remainder, capacity)
}
