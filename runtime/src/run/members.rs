//! The host's access to params and vars by name.

use super::library::{Catalog, Library, ScriptId};
use crate::error::{Error, ErrorKind};
use crate::program::manifest::{Member, MemberKind, Script};
use crate::program::types::TypeInfo;
use crate::recording::Deed;
use crate::stage::Stage;
use crate::state::instances::STARTED;
use crate::value::{Argument, Instance, admit};

// A write is a block among the large events: these fields, then the value. It is checked there, and waits
// there for the end of the event if it is a param, which a filter's loop may be reading. So does a var that a callback
// other than a native writes, since generated code may hold it in a register until the next native.
const INSTANCE: u32 = 0;
const NEXT: u32 = 8;
const OFFSET: u32 = 12;
const SIZE: u32 = 16;
const IS_KEY: u32 = 20;
const VALUE: u32 = 24;

impl Stage {
    pub(crate) fn read_member<R>(
        &self,
        instance: Instance,
        name: &str,
        read: impl FnOnce(&TypeInfo, &[u8]) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let catalog = self.catalog();
        let (index, library, member) = self.member(&catalog, instance, name)?;
        let info = &library.manifest().types[member.ty];
        let bytes = self.heap.bytes.view(self.instances.slots[index].data.get() + member.offset, info.size);
        read(info, bytes).map_err(|error| error.about(format_args!("reading `{name}`")))
    }

    pub(crate) fn write_member(&self, instance: Instance, name: &str, value: &dyn Argument) -> Result<(), Error> {
        let (catalog, room) = (self.catalog(), &self.queue.large);
        let (index, library, member) = self.member(&catalog, instance, name)?;
        let types = &library.manifest().types;
        let size = types[member.ty].size;
        let start = self.instance_address(index).addr() as u64 + u64::from(member.offset);
        if !member.kind.is_param()
            && self.lent_texts.borrow().iter().any(|text| (start..start + u64::from(size)).contains(text))
        {
            return Err(Error::fixed(ErrorKind::Busy, "the running native has been lent this variable's text"));
        }
        let no_room = Error::fixed(ErrorKind::OutOfMemory, "the value does not fit in the config's large_event_bytes");
        let write = room.allocate(VALUE + size).ok_or(no_room)?;
        room.bytes.edit(write + VALUE, size, |bytes| bytes.fill(0));
        if let Err(error) = room.bytes.edit(write + VALUE, size, |bytes| admit(value, types, member.ty, bytes)) {
            room.free(write, VALUE + size);
            return Err(error.about(format_args!("writing `{name}`")));
        }
        self.note(Deed::Set { instance: instance.0, name, value: room.bytes.view(write + VALUE, size) });
        room.bytes.set_u64(write + INSTANCE, instance.0);
        room.bytes.set_u32(write + NEXT, 0);
        room.bytes.set_u32(write + OFFSET, member.offset);
        room.bytes.set_u32(write + SIZE, size);
        let is_key = member.kind.is_param() && self.instances.slots[index].phase.get() == STARTED;
        room.bytes.set_u32(write + IS_KEY, is_key.into());
        let interrupts_a_script = self.host.is_in_callback.get() && !member.kind.is_param();
        if (is_key || interrupts_a_script) && self.delivering.get() {
            let [first, last] = self.held_writes.get();
            if first != 0 {
                room.bytes.set_u32(last + NEXT, write);
            }
            self.held_writes.set([if first == 0 { write } else { first }, write]);
            self.note_held_change();
        } else {
            self.apply_write(&catalog, write);
        }
        Ok(())
    }

    /// Gives a new instance its params, and checks that none without a default is left out.
    pub(crate) fn write_params<'a>(
        &self,
        library: &Library,
        index: u32,
        params: impl Iterator<Item = (&'a str, &'a dyn Argument)> + Clone,
    ) -> Result<(), Error> {
        let (slot, types) = (&self.instances.slots[index], &library.manifest().types);
        let script = library.declared(ScriptId(slot.script.get()).index());
        for (position, (name, value)) in params.clone().enumerate() {
            if params.clone().take(position).any(|(earlier, _)| earlier == name) {
                return Err(Error::new(ErrorKind::InvalidArgument, format!("the param `{name}` is given twice")));
            }
            let param = script.members.iter().find(|member| member.name == name && member.kind.is_param());
            let param = param.ok_or_else(|| no_such(script, "param", name))?;
            let write = |room: &mut [u8]| admit(value, types, param.ty, room);
            let written = self.heap.bytes.edit(slot.data.get() + param.offset, types[param.ty].size, write);
            written.map_err(|error| error.about(format_args!("the param `{name}` of `{}`", script.name)))?;
            self.note(Deed::Param {
                name,
                value: self.heap.bytes.view(slot.data.get() + param.offset, types[param.ty].size),
            });
        }
        let mut required = script.members.iter().filter(|member| member.kind == MemberKind::RequiredParam);
        match required.find(|member| !params.clone().any(|(name, _)| name == member.name)) {
            Some(missing) => Err(Error::new(
                ErrorKind::InvalidArgument,
                format!("`{}` needs its param `{}`, which has no default", script.name, missing.name),
            )),
            None => Ok(()),
        }
    }

    /// Makes the changes that waited for the end of an event.
    #[cold]
    pub(crate) fn apply_held_changes(&self, catalog: &Catalog) {
        self.has_held_changes.set(false);
        let [mut write, _] = self.held_writes.take();
        while write != 0 {
            let next = self.queue.large.bytes.u32(write + NEXT);
            self.apply_write(catalog, write);
            write = next;
        }
        self.write_new_keys(catalog);
        if self.has_new_references.take() {
            for library in catalog.loaded() {
                for reference in &library.manifest().constants.references {
                    self.update_reference(library, reference);
                }
            }
        }
    }

    fn apply_write(&self, catalog: &Catalog, write: u32) {
        let room = &self.queue.large;
        let size = room.bytes.u32(write + SIZE);
        if let Some(index) = self.instances.find(Instance(room.bytes.u64(write + INSTANCE))) {
            let slot = &self.instances.slots[index];
            self.heap
                .bytes
                .write(slot.data.get() + room.bytes.u32(write + OFFSET), room.bytes.view(write + VALUE, size));
            if room.bytes.u32(write + IS_KEY) != 0 {
                let _mode = super::float_mode::DefaultFloatMode::enter();
                self.write_keys(catalog.library_of(ScriptId(slot.script.get())), index);
            }
            // A tree may be resting until it changes.
            if slot.phase.get() == STARTED && !self.script_of(catalog, index).1.waiters.is_empty() {
                self.wake_at_once(index);
            }
        }
        room.free(write, VALUE + size);
    }

    fn member<'a>(
        &self,
        catalog: &'a Catalog,
        instance: Instance,
        name: &str,
    ) -> Result<(u32, &'a Library, &'a Member), Error> {
        let index = self.instances.find(instance).ok_or(Error::STALE_INSTANCE)?;
        let slot = &self.instances.slots[index];
        let library = catalog.library_of(ScriptId(slot.script.get()));
        let script = library.declared(ScriptId(slot.script.get()).index());
        let member = script.members.iter().find(|member| member.name == name && member.kind.is_named());
        let member = member.ok_or_else(|| no_such(script, "param or var", name))?;
        if !member.kind.is_param() && slot.phase.get() != STARTED {
            return Err(Error::fixed(ErrorKind::Busy, "the instance has not started, so its vars have no values yet"));
        }
        Ok((index, library, member))
    }
}

fn no_such(script: &Script, what: &str, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("`{}` has no {what} `{name}`", script.name))
}
