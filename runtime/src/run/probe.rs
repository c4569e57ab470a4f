//! Looking into a world, and changing it, with no Rust type for its values. This is for the fuzzer.

use super::library::ScriptId;
use crate::error::{Error, ErrorKind};
use crate::program::data::Printer;
use crate::program::types::{Type, Types};
use crate::stage::Stage;
use crate::state::instances::STARTED;
use crate::value::{Argument, Instance, Object};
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
    let catalog = stage.catalog.borrow();
    let mut show = |owner: Option<(&str, Instance, Object)>, name: &str, types: &Types, ty: Type, offset: u32| {
        let (printer, bytes) =
            (Printer { types, spelling: stage, decimals: None }, stage.heap.bytes.view(offset, types[ty].size));
        visit(Variable { owner, name, ty, bytes, value: &fmt::from_fn(|out| printer.write(ty, bytes, out)) });
    };
    for manifest in catalog.loaded().map(|library| library.manifest()) {
        for global in &manifest.globals {
            show(None, &global.name, &manifest.types, global.ty, catalog.globals[&global.name].block);
        }
    }
    let slots = (1..=stage.instances.slots.ever_used()).map(|index| (index, &stage.instances.slots[index]));
    for (index, slot) in slots.filter(|(_, slot)| slot.phase.get() == STARTED) {
        let manifest = catalog.library_of(ScriptId(slot.script.get())).manifest();
        let script = &manifest.scripts[ScriptId(slot.script.get()).index()];
        let owner = (script.name.as_str(), stage.instances.handle(index), stage.self_of(index));
        for member in script.members.iter().filter(|member| member.kind.is_named()) {
            show(Some(owner), &member.name, &manifest.types, member.ty, slot.data.get() + member.offset);
        }
    }
}

pub fn post(stage: &Stage, event: &str, to: Option<Object>, fields: &dyn Argument) -> Result<(), Error> {
    let number = stage.catalog.borrow().events.get(event).copied();
    stage.post_fields(number.ok_or(Error::fixed(ErrorKind::NotFound, "there is no such event"))?, to, fields)
}

pub fn set(stage: &Stage, instance: Instance, name: &str, value: &dyn Argument) -> Result<(), Error> {
    stage.write_member(instance, name, value)
}
