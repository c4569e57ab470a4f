//! A script as a reload sees it: its parts, and the handlers that may have to be carried over or run again.

use super::marks::own_name;
use super::{Lowering, member_of};
use crate::check::{Reaction, Trigger};
use crate::ir::{Expr, FunctionId, Handler};
use crate::link::identity::handler_key;
use cuewire_runtime::internal::manifest::{START_EVENT, STOP_EVENT};
use cuewire_runtime::internal::outline::{self, Again, Outline};
use std::collections::HashMap;

/// Until the script's handlers are all in order, the outline has the numbers of their functions in their place.
pub(super) struct Outliner {
    outline: Outline,
    parts: HashMap<String, u32>,
}

impl Outliner {
    pub fn new(outline: Outline) -> Outliner {
        Outliner { parts: outline.parts.iter().map(|part| part.path.clone()).zip(0..).collect(), outline }
    }

    /// Before the handler is lowered. `enter` is how an `Enter` is run again.
    pub fn add_reaction(&mut self, lowering: &Lowering<'_>, reaction: &Reaction, enter: Option<Again>) {
        let function = lowering.program.function(reaction.function);
        let part = self.parts[&lowering.program.manifest.embed_paths[function.embed_path as usize]];
        let (title, path) = (own_name(&function.name), &self.outline.parts[part as usize].path);
        let is = |event: u32| matches!(reaction.trigger, Trigger::Event(own) if own.event == event);
        self.outline.reactions.push(outline::Reaction {
            key: handler_key(lowering.sources, &title, function.origin),
            part,
            title: if path.is_empty() { title.into() } else { format!("{path}: {title}") },
            again: is(START_EVENT).then_some(Again::Start { handler: reaction.function.0 }).or(enter),
            machine: None,
        });
        let part = &mut self.outline.parts[part as usize];
        part.starts.extend(is(START_EVENT).then_some(reaction.function.0));
        part.stops.extend(is(STOP_EVENT).then_some(reaction.function.0));
    }

    /// For the last reaction.
    pub fn add_machine(&mut self, machine: outline::Machine, waiter: usize, stop: FunctionId) {
        let machine = outline::Machine { waiter: waiter as u32, stop: stop.0, ..machine };
        self.outline
            .reactions
            .last_mut()
            .into_iter()
            .zip([machine])
            .for_each(|(reaction, machine)| reaction.machine = Some(machine));
    }

    pub fn add_states(&mut self, lowering: &mut Lowering<'_>, current: &Expr, [leave, enter_first]: [FunctionId; 2]) {
        let member = member_of(current).index;
        let path = lowering.members()[member as usize].name.rsplit_once('.').map_or("", |(path, _)| path);
        let states = outline::States { member, leave: leave.0, enter_first: enter_first.0 };
        self.outline.parts[self.parts[path] as usize].states = Some(states);
    }

    pub fn finish(mut self, handlers: &[Handler]) -> Vec<u8> {
        let positions: HashMap<u32, u32> = handlers.iter().map(|handler| handler.function.0).zip(0..).collect();
        let place = |function: &mut u32| *function = positions[function];
        // Telling the handlers that never wait from one another is of use only where one of their kind does.
        let reactions = &mut self.outline.reactions;
        let waiting: std::collections::HashSet<u64> =
            reactions.iter().filter(|reaction| reaction.machine.is_some()).map(|reaction| reaction.key.kind).collect();
        reactions.retain(|reaction| reaction.again.is_some() || waiting.contains(&reaction.key.kind));
        for reaction in reactions {
            reaction.machine.iter_mut().for_each(|machine| place(&mut machine.stop));
            if let Some(Again::Start { handler }) = &mut reaction.again {
                place(handler);
            }
        }
        for part in &mut self.outline.parts {
            let states = part.states.iter_mut().flat_map(|states| [&mut states.leave, &mut states.enter_first]);
            part.starts.iter_mut().chain(&mut part.stops).chain(states).for_each(place);
        }
        self.outline.encode()
    }
}
