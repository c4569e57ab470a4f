//! States: a test in each handler's filter, and one function that changes from state to state in a loop.

use super::overlay::Overlay;
use super::writer::Writer;
use super::{Lowering, key};
use crate::check::{Reaction, Trigger};
use crate::ir::{
    Action, Block, BlockId, Callee, Compare, Exit, Expr, Function, FunctionId, Handler, Level, Mark, Named, Occasion,
    Op, Shape, Step, Timing, Type, tidied,
};
use crate::source::Origin;
use std::collections::BTreeMap;

/// Those of a script, or of one embed in it.
pub(super) struct States {
    /// Among those of its script.
    pub number: u32,
    pub current: Expr,
    /// Where a `go` leads, until it has got there; else 0.
    pub next: Expr,
    /// The delivery during which the last `go` happened.
    went: Expr,
    /// Leaves the current state for the next, or for none.
    pub change: FunctionId,
    handlers: BTreeMap<u32, Handlers>,
    /// Those of all states, in program order.
    pub enters: Vec<FunctionId>,
    pub overlay: Overlay,
}

#[derive(Default)]
struct Handlers {
    stops: Vec<FunctionId>,
    exits: Vec<FunctionId>,
    enters: Vec<FunctionId>,
}

impl States {
    /// What must hold for a handler of a state to hear an event.
    pub fn hears(&self, state: u32, origin: Origin) -> Vec<Expr> {
        if state == 0 {
            Vec::new()
        } else {
            vec![key(&self.current, origin).is(Compare::Equal, state), self.is_settled(origin)]
        }
    }

    /// Whether there has been no `go` during this event.
    pub fn is_settled(&self, origin: Origin) -> Expr {
        Expr { origin, ..self.went.clone() }.compared(Compare::NotEqual, Expr::leaf(Op::Delivery, Type::LONG, origin))
    }

    pub fn add_handler(&mut self, reaction: &Reaction, start: FunctionId, stop: Option<FunctionId>) {
        if reaction.state != 0 {
            let handlers = self.handlers.entry(reaction.state).or_default();
            handlers.stops.extend(stop);
            handlers.exits.extend((reaction.trigger == Trigger::Exit).then_some(start));
            handlers.enters.extend((reaction.trigger == Trigger::Enter).then_some(start));
            self.enters.extend((reaction.trigger == Trigger::Enter).then_some(start));
        }
    }
}

impl Lowering<'_> {
    pub(super) fn add_states(&mut self, current: &Expr, number: u32) -> States {
        let info = &self.program.manifest.scripts[self.script as usize];
        let name = format!("{}: change {}", info.name, info.members[super::member_of(current).index as usize].name);
        self.program.functions.push(Function::new(name, current.origin, Type::NOTHING));
        States {
            change: FunctionId(self.program.functions.len() as u32 - 1),
            next: self.hidden_var("(next state)", current.ty, current.origin),
            went: self.hidden_var("(event of the last go)", Type::LONG, current.origin),
            current: current.clone(),
            handlers: BTreeMap::new(),
            number,
            enters: Vec::new(),
            overlay: Overlay::default(),
        }
    }

    /// Writes the function that changes state, and gives one that enters the first unless there has been a `go`.
    ///
    /// A fault cancels only the `Exit` or `Enter` that it is in, so a `go` that has begun always arrives.
    pub(super) fn finish_states(&mut self, states: &States) -> FunctionId {
        let like = self.program.function(states.change).clone();
        let (mut out, origin) = (Writer::new(like.name.clone(), &like, None), like.origin);
        let (again, no_fields) = (out.block(), Expr::leaf(Op::Zero, self.payload_of(Trigger::Enter), origin));
        let each_state = || states.handlers.iter().map(|(&state, handlers)| (state, handlers));
        out.flow_into(again);
        out.switch(&states.current, each_state(), |out, handlers| {
            handlers.stops.iter().for_each(|&stop| out.call(stop));
            handlers.exits.iter().for_each(|&exit| _ = out.attempt(exit, Some(no_fields.clone())));
        });
        out.assign(&states.current, states.next.clone());
        let names = vec![Named::new("state", origin, &states.current, false)];
        out.add_marks(vec![Mark::new(
            Occasion::NewState,
            Level { origin, flow: None, routine: Default::default(), names },
        )]);
        out.set(&states.next, 0);
        out.assign(&states.went, Expr::leaf(Op::Delivery, Type::LONG, origin));
        out.tell(Action::Rekey, Vec::new());
        out.switch(&states.current, each_state(), |out, handlers| {
            for &enter in &handlers.enters {
                out.attempt(enter, Some(no_fields.clone()));
                out.continue_if(states.next.clone().is(Compare::Equal, 0), again);
            }
        });
        self.program.functions[states.change.0 as usize] = out.finish(self.types);

        let mut out = Writer::new(format!("{}, to the first", like.name), &like, None);
        out.return_unless(states.current.clone().is(Compare::Equal, 0));
        out.set(&states.next, 1);
        let member = super::member_of(&states.current);
        if self.members()[member.index as usize].kind.is_saved() {
            out.ask(Action::Restore(member), Vec::new(), Type::BOOL, origin);
            out.when(states.current.clone().is(Compare::NotEqual, 0), |out| {
                out.assign(&states.next, states.current.clone())
            });
            out.set(&states.current, 0);
        }
        out.call(states.change);
        self.add(out)
    }

    /// For a reload: runs the `Enter` whose number it is given, unless there has just been a `go`.
    pub(super) fn write_reentry(&mut self, states: &States) -> FunctionId {
        let (like, number) =
            (self.program.function(states.change), self.types.intern(Shape::Array { item: Type::INT, count: 1 }));
        let (mut out, origin) =
            (Writer::new(format!("{}, entering again", like.name), like, Some(number)), like.origin);
        let no_fields = Expr::leaf(Op::Zero, self.payload_of(Trigger::Enter), origin);
        out.return_unless(states.is_settled(origin));
        let number = Expr::new(Op::Field(0), Vec::from_iter(out.event()), Type::INT, origin);
        out.switch(&number, (0..).zip(&states.enters), |out, &enter| _ = out.attempt(enter, Some(no_fields.clone())));
        out.when(states.next.clone().is(Compare::NotEqual, 0), |out| out.call(states.change));
        self.add(out)
    }

    /// A handler that takes no time needs only its state's tests and its `go`s.
    pub(super) fn plain_handler(
        &mut self,
        reaction: &Reaction,
        states: Option<&States>,
        handlers: &mut Vec<Handler>,
    ) -> FunctionId {
        let function = &mut self.program.functions[reaction.function.0 as usize];
        for block in &mut function.blocks {
            let Some((go, states)) = block.exit.as_timed().zip(states) else { continue };
            let (&Timing::Go(state), origin) = (&go.kind, go.origin) else { continue };
            block.push(Step::assign(states.next.clone(), Expr { ty: states.next.ty, ..Expr::int(state, origin) }));
            let change = Step::plain(Action::Call(Callee::plain(states.change)), Vec::new(), origin);
            block.steps.extend((reaction.trigger != Trigger::Enter).then_some(change));
            block.exit = Exit::Return(None);
        }
        if let Trigger::Event(event) = reaction.trigger {
            let in_state = states.into_iter().flat_map(|states| states.hears(reaction.state, function.origin));
            function.filter = in_state.chain(function.filter.take()).reduce(Expr::and);
            handlers.push(Handler::new(event.event, reaction.function));
        } else if let Some(condition) = function.filter.take() {
            let otherwise = BlockId(function.blocks.len() as u32 + 1);
            function.blocks.iter_mut().for_each(|block| block.exit.retarget(|target| BlockId(target.0 + 1)));
            function.blocks.insert(0, Block::new(Vec::new(), Exit::Branch { condition, then: BlockId(1), otherwise }));
            function.add_block(Vec::new(), Exit::Return(None));
            function.blocks = tidied(std::mem::take(&mut function.blocks));
        }
        reaction.function
    }
}
