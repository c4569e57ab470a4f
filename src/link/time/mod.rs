//! Waits, tracks, `defer`s and states, compiled away into hidden variables and plain functions.
//!
//! A handler that takes time becomes a *machine*. Its actions are written out in it, each track that can run at once gets
//! a resume point, and its flow graph is carved into small functions that start, resume and cancel it.

mod actions;
mod cancel;
mod carver;
mod homes;
mod machine;
mod marks;
mod outline;
mod overlay;
mod prefilter;
mod regions;
mod resting;
mod rooms;
mod run;
mod shortcuts;
mod states;
mod ticks;
mod tree_nodes;
mod trees;
mod triggers;
mod turns;
mod writer;

use super::expand::Listed;
use super::layout;
use crate::check::{Reaction, Trigger, TypeTable};
use crate::diagnostic::Report;
use crate::ir::{Expr, Function, FunctionId, Handler, MemberRef, Op, Program, Timing, Type};
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::manifest::{Member, MemberKind, START_EVENT, STOP_EVENT};
use cuewire_runtime::internal::outline::{Again, Outline};
use machine::Machine;
use outline::Outliner;
use overlay::Overlay;
use states::States;
use std::collections::HashMap;
use std::mem::take;
use writer::Writer;

/// One script's turn.
struct Lowering<'a> {
    program: &'a mut Program,
    sources: &'a Sources,
    types: &'a mut TypeTable,
    report: &'a mut Report,
    script: u32,
    /// The bytes of its instance so far.
    size: u64,
    /// While a state's handler is lowered.
    overlay: Option<Overlay>,
    watched: &'a mut resting::Watched,
}

/// Gives each script its handlers. `None` if the program is past a limit.
pub(super) fn lower(
    program: &mut Program,
    scripts: Vec<(Origin, Vec<Listed>, Outline)>,
    sources: &Sources,
    types: &mut TypeTable,
    report: &mut Report,
) -> Option<()> {
    actions::check_size(program, scripts.iter().flat_map(|(_, listed, _)| listed), report)?;
    let mut watched = resting::Watched::new();
    for (script, (origin, listed, outline)) in (0..).zip(scripts) {
        let size = program.manifest.scripts[script as usize].size.into();
        let mut lowering =
            Lowering { program, sources, types, report, script, size, overlay: None, watched: &mut watched };
        let mut outliner = Outliner::new(outline);
        let handlers = lowering.handlers(&listed, &mut outliner)?;
        let (size, info) = (lowering.size, &mut program.manifest.scripts[script as usize]);
        info.size = layout::within_limit(size, &info.name, origin, report)?;
        info.outline = outliner.finish(&handlers);
        program.scripts[script as usize].handlers = handlers;
    }
    for action in program.functions.iter_mut().filter(|function| function.is_action) {
        *action = Function { is_action: true, ..Function::new(action.name.clone(), action.origin, action.result) };
    }
    resting::wake_on_writes(program, &watched);
    Some(())
}

impl Lowering<'_> {
    /// A despawn first cancels each waiting handler and leaves each state. First states are entered after every `Start`.
    fn handlers(&mut self, listed: &[Listed], outliner: &mut Outliner) -> Option<Vec<Handler>> {
        let first_states = || {
            listed.iter().filter_map(|item| if let Listed::FirstState(current) = item { Some(current) } else { None })
        };
        let mut all_states: HashMap<u32, States> = first_states()
            .zip(0..)
            .map(|(current, number)| (member_of(current).index, self.add_states(current, number)))
            .collect();
        let (mut handlers, mut own) = (Vec::new(), Vec::new());
        for item in listed {
            let Listed::Handler(reaction, current) = item else { continue };
            let mut states = current.as_ref().and_then(|current| all_states.get_mut(&member_of(current).index));
            let enter = states.as_ref().filter(|_| reaction.trigger == Trigger::Enter);
            outliner.add_reaction(
                self,
                reaction,
                enter.map(|states| Again::Enter { reentry: states.number, number: states.enters.len() as u32 }),
            );
            let (start, stop) = match self.takes_time(reaction) {
                true => {
                    let overlay =
                        states.as_mut().filter(|_| reaction.state != 0).map(|states| take(&mut states.overlay));
                    self.overlay = overlay.map(|overlay| overlay.for_state(reaction.state));
                    let machine = Machine::new(self, reaction, states.as_deref())?;
                    let (waiter, triggers) = (
                        self.program.scripts[self.script as usize].waiters.len(),
                        self.add_triggers(&machine, &mut own),
                    );
                    triggers.1.into_iter().for_each(|stop| outliner.add_machine(machine.outline(self), waiter, stop));
                    states
                        .as_mut()
                        .zip(self.overlay.take())
                        .into_iter()
                        .for_each(|(states, overlay)| states.overlay = overlay);
                    triggers
                }
                false => (self.plain_handler(reaction, states.as_deref(), &mut own), None),
            };
            handlers.extend(stop.map(|stop| Handler::new(STOP_EVENT, stop)));
            states.iter_mut().for_each(|states| states.add_handler(reaction, start, stop));
        }
        for states in first_states().filter_map(|current| all_states.remove(&member_of(current).index)) {
            self.place_overlay(&states.overlay);
            handlers.push(Handler::new(STOP_EVENT, states.change));
            let (first, again) = (self.finish_states(&states), self.write_reentry(&states));
            own.push(Handler::new(START_EVENT, first));
            self.program.scripts[self.script as usize].reentries.push(again);
            outliner.add_states(self, &states.current, [states.change, first]);
        }
        handlers.append(&mut own);
        Some(handlers)
    }

    fn takes_time(&self, reaction: &Reaction) -> bool {
        let function = self.program.function(reaction.function);
        let mut timed = function.blocks.iter().filter_map(|block| block.exit.as_timed());
        timed.any(|timed| !matches!(timed.kind, Timing::Go(_)))
            || function.steps().any(|step| actions::called(self.program, step).is_some())
    }

    fn payload_of(&self, trigger: Trigger) -> Type {
        let event = if let Trigger::Event(event) = trigger { event.event } else { START_EVENT };
        self.program.manifest.events[event as usize].payload
    }

    fn add(&mut self, writer: Writer) -> FunctionId {
        self.program.functions.push(writer.finish(self.types));
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    /// Makes the instance larger, and gives the offset of the new room.
    fn reserve(&mut self, size: u64, align: u32) -> u64 {
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset.saturating_add(size).min(u64::MAX / 2);
        offset
    }

    fn hidden_var(&mut self, name: &str, ty: Type, origin: Origin) -> Expr {
        let offset = self.reserve(self.types[ty].size.into(), self.types[ty].align);
        self.hidden_var_at(offset, name, ty, origin)
    }

    fn hidden_var_at(&mut self, offset: u64, name: &str, ty: Type, origin: Origin) -> Expr {
        let index = self.members().len() as u32;
        self.members().push(Member {
            name: name.into(),
            ty,
            offset: offset as u32,
            kind: MemberKind::Waiting,
            lineage: Default::default(),
        });
        Expr::leaf(Op::Var(MemberRef { script: self.script, part: 0, index }), ty, origin)
    }

    fn members(&mut self) -> &mut Vec<Member> {
        &mut self.program.manifest.scripts[self.script as usize].members
    }

    fn offset_of(&self, var: &Expr) -> u32 {
        self.program.offset_of(member_of(var))
    }
}

fn member_of(var: &Expr) -> MemberRef {
    let Op::Var(member) = var.kind else { unreachable!("what takes time is kept in variables of the instance") };
    member
}

/// A hidden variable as a filter may read it.
fn key(var: &Expr, origin: Origin) -> Expr {
    Expr::leaf(Op::Key(member_of(var)), var.ty, origin)
}
