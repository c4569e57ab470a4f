//! Looking into a world, and changing it, with no Rust type for its values. This is for the tools.

use super::library::ScriptId;
use crate::error::{Error, ErrorKind};
use crate::natives::{Binding, Call};
use crate::program::data::Printer;
use crate::program::types::{Type, Types};
use crate::recording::Deed;
use crate::stage::Stage;
use crate::state::actions::Progress;
use crate::value::{Argument, Instance, Object};
use crate::world::World;
use std::cell::RefCell;
use std::fmt;

/// A global, or a param or var of a started instance.
pub struct Variable<'a> {
    /// The script, and the instance's `self`.
    pub owner: Option<(&'a str, Instance, Object)>,
    pub name: &'a str,
    pub ty: Type,
    pub bytes: &'a [u8],
    pub value: &'a dyn fmt::Display,
}

pub fn for_each_variable(stage: &Stage, mut visit: impl FnMut(Variable<'_>)) {
    let catalog = stage.catalog();
    let mut show = |owner: Option<(&str, Instance, Object)>, name: &str, types: &Types, ty: Type, offset: u32| {
        let (printer, bytes) =
            (Printer { types, spelling: stage, decimals: None }, stage.heap.bytes.view(offset, types[ty].size));
        visit(Variable { owner, name, ty, bytes, value: &fmt::from_fn(|out| printer.write(ty, bytes, out)) });
    };
    for manifest in catalog.loaded().map(|library| library.manifest()) {
        for global in &manifest.globals {
            let Some(shared) = catalog.globals.get(&global.name) else { continue };
            show(None, &global.name, &manifest.types, global.ty, shared.block.get());
        }
    }
    for (index, slot) in stage.instances.existing().filter(|(_, slot)| slot.has_started()) {
        let manifest = catalog.library_of(ScriptId(slot.script.get())).manifest();
        let script = &manifest.scripts[ScriptId(slot.script.get()).index()];
        let owner = (script.name.as_str(), stage.instances.handle(index), stage.self_of(index));
        for member in script.members.iter().filter(|member| member.kind.is_named()) {
            show(Some(owner), &member.name, &manifest.types, member.ty, slot.data.get() + member.offset);
        }
    }
}

pub fn post(stage: &Stage, event: &str, to: Option<Object>, fields: &dyn Argument) -> Result<(), Error> {
    let number = stage.catalog().events.get(event).copied();
    stage.post_fields(number.ok_or(Error::fixed(ErrorKind::NotFound, "there is no such event"))?, to, fields)
}

pub fn set(stage: &Stage, instance: Instance, name: &str, value: &dyn Argument) -> Result<(), Error> {
    stage.write_member(instance, name, value)
}

/// Binds a native of any signature, for the programs to come alone. For an action, the first argument of `start` and the
/// last of `cancel` is its ticket.
pub fn bind_next(
    world: &mut World,
    name: &str,
    start: impl FnMut(&mut Call<'_>) + Send + 'static,
    cancel: Option<impl FnMut(&Stage, u64) + Send + 'static>,
) {
    let (start, cancel) = (Box::new(RefCell::new(start)), cancel.map(|cancel| Box::new(RefCell::new(cancel)) as _));
    world.rebind(name, Some(Binding { packed: Some(start), cancel, ..Binding::default() }));
}

pub fn unbind_next(world: &mut World, name: &str) {
    world.rebind(name, None);
}

pub fn finish(stage: &Stage, ticket: u64, result: &[u8]) {
    stage.finish_action(ticket, result.len(), &|room| room.copy_from_slice(result));
}

/// Makes the action that is being started run until its handler's turn one frame later. If it gives a bool, that is true.
pub fn finish_in_a_frame(call: &Call<'_>) {
    let result: &[u8] = if call.native.action_result == Some(Type::BOOL) { &[1] } else { &[] };
    let record = call.stage.starting_action.get();
    if !result.is_empty() {
        finish(call.stage, call.stage.actions.ticket(record), result);
    }
    call.stage.note(Deed::FinishInAFrame);
    call.stage.end_starting_action(Progress::Timed);
}
