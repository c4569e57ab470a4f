//! Starting, stopping and removing instances.

use super::library::{Catalog, Library, START, STOP, ScriptId};
use crate::program::abi::{ANY_SCRIPT, INSTANCE_SELF};
use crate::stage::Stage;
use crate::state::instances::{BACKLOGGED, InstanceSlot, STARTED};
use crate::state::objects::ObjectSlot;
use crate::state::queue;
use crate::value::Object;
use std::cell::Cell;

impl Stage {
    #[inline]
    pub(crate) fn instance_address(&self, index: u32) -> *mut u8 {
        self.heap.bytes.address(self.instances.slots[index].data.get(), 0)
    }

    pub(crate) fn self_of(&self, index: u32) -> Object {
        Object(self.heap.bytes.u64(self.instances.slots[index].data.get() + INSTANCE_SELF))
    }

    /// The first started instance of a script on an object.
    pub(crate) fn first_instance(&self, script: ScriptId, object: Object) -> Option<u32> {
        let mut groups = self.instances.groups(self.objects.known(object)?);
        groups.find(|(_, first)| first.script.get() == script.0 && first.has_started()).map(|(index, _)| index)
    }

    /// Puts an instance that has been attached, or has just started, in its group on its object.
    pub(crate) fn join_group(&self, index: u32, object: &ObjectSlot) {
        let (catalog, own) = (self.catalog(), self.instances.slots[index].script.get());
        self.instances.join_group(index, object, |other| catalog.place_of(own) < catalog.place_of(other));
        self.note_sole_instance(self.self_of(index), object);
    }

    fn note_sole_instance_of(&self, index: u32) {
        self.objects
            .known(self.self_of(index))
            .into_iter()
            .for_each(|object| self.note_sole_instance(self.self_of(index), object));
    }

    /// Gives every mention of a script its new id. What is queued for one that has none is dropped.
    pub(crate) fn renumber_scripts(&self, new: &dyn Fn(ScriptId) -> ScriptId) {
        let renumber = |script: &Cell<u32>| {
            script.update(|id| if id == ScriptId::NONE.0 { id } else { new(ScriptId(id)).0 });
            script.get() != ScriptId::NONE.0
        };
        self.instances.existing().for_each(|(_, slot)| _ = renumber(&slot.script));
        self.instances.existing().for_each(|(index, _)| self.note_sole_instance_of(index));
        self.queue.retain_all(&mut |entry| {
            renumber(&entry.source_script);
            entry.kind.get() != queue::DESPAWN_ON_OBJECT
                || entry.subject.get() == ANY_SCRIPT
                || renumber(&entry.subject)
        });
    }

    fn note_sole_instance(&self, handle: Object, object: &ObjectSlot) {
        let Some(sole) = self.objects.sole_instance(handle) else { return };
        let is_alone =
            |&(first, slot): &(u32, &InstanceSlot)| slot.next_group.get() == 0 && slot.next_in_group.get() == first;
        let only = self.instances.groups(object).next().filter(is_alone).filter(|(_, slot)| slot.has_started());
        let (script, data) = only.map_or((0, 0), |(_, slot)| (slot.script.get(), slot.data.get()));
        sole.script.set(script);
        sole.data.set(data);
    }

    /// Starts an instance, unless its object was destroyed while it waited.
    pub(crate) fn start(&self, catalog: &Catalog, index: u32) {
        let object = self.objects.live(self.self_of(index));
        if object.is_none() && self.self_of(index) != Object::NONE {
            return self.remove_instance(catalog, index);
        }
        self.instances.leave_backlog(index);
        let slot = &self.instances.slots[index];
        let script = ScriptId(slot.script.get());
        let library = catalog.library_of(script);
        let loaded = &library.scripts[script.index()];
        slot.row
            .set(catalog.changing_roster(loaded, |roster| roster.add(&self.heap, &self.instances, slot.data.get())));
        object.into_iter().for_each(|object| self.instances.leave_group(index, object));
        self.instances.mark_started(slot);
        object.into_iter().for_each(|object| self.join_group(index, object));
        self.write_keys(library, index);
        if !library.declared(script.index()).waiters.is_empty() {
            self.turns.add(index);
        }
        self.as_one_event(catalog, || {
            if let Some(entry) = library.declared(script.index()).initialise {
                self.enter(library, entry, self.no_payload(), self.instance_address(index));
            }
            self.offer_to_instance(library, index, START, self.no_payload());
        });
    }

    /// Brings a started instance's filter keys up to date.
    pub(crate) fn write_keys(&self, library: &Library, index: u32) {
        let slot = &self.instances.slots[index];
        let script = ScriptId(slot.script.get()).index();
        if let Some(entry) = library.declared(script).write_keys {
            let roster = &library.scripts[script].roster;
            self.enter(library, entry, self.stack.address(0, roster.key_bytes()), self.instance_address(index));
            roster.set_keys(&self.heap, slot.row.get(), self.stack.view(0, roster.key_bytes()));
        }
    }

    /// Has an instance's keys written when the event ends, since a filter's loop may be reading them now.
    pub(crate) fn hold_new_keys(&self, index: u32) {
        let slot = &self.instances.slots[index];
        if slot.has_new_keys.replace(1) == 0 {
            slot.next_in_line.set(self.first_with_new_keys.replace(index));
            self.note_held_change();
        }
    }

    pub(crate) fn write_new_keys(&self, catalog: &Catalog) {
        while let index @ 1.. = self.first_with_new_keys.get() {
            let slot = &self.instances.slots[index];
            slot.has_new_keys.set(0);
            self.first_with_new_keys.set(slot.next_in_line.get());
            self.write_keys(catalog.library_of(ScriptId(slot.script.get())), index);
        }
    }

    pub(crate) fn despawn_on(&self, catalog: &Catalog, object: &ObjectSlot, script: u32) {
        for (index, slot) in self.instances.on_object(object) {
            self.add_work(1);
            if script != ANY_SCRIPT && slot.script.get() != script {
                continue;
            }
            if slot.phase.get() == STARTED {
                self.stop(catalog, index);
            } else if object.handle() == Object::NONE {
                self.remove_instance(catalog, index);
            } else {
                // Its spawn comes after this despawn.
                slot.doomed.set(0);
            }
        }
    }

    pub(crate) fn despawn_instance(&self, catalog: &Catalog, index: u32) {
        let handle = self.instances.handle(index);
        if self.instances.slots[index].phase.get() == BACKLOGGED {
            self.start(catalog, index);
        }
        match self.instances.find(handle) {
            Some(_) if self.instances.slots[index].phase.get() == STARTED => self.stop(catalog, index),
            Some(_) => self.remove_instance(catalog, index),
            None => {}
        }
    }

    /// The first of its handlers of `Stop` are the compiler's, which cancel its waits and leave its states.
    pub(crate) fn stop(&self, catalog: &Catalog, index: u32) {
        let library = catalog.library_of(ScriptId(self.instances.slots[index].script.get()));
        self.store_saved(library, index, true);
        self.as_one_event(catalog, || self.offer_to_instance(library, index, STOP, self.no_payload()));
        self.store_saved(library, index, false);
        self.remove_instance(catalog, index);
    }

    /// Gives back all of an instance's room, running none of its code.
    pub(crate) fn remove_instance(&self, catalog: &Catalog, index: u32) {
        let (slot, object) = (&self.instances.slots[index], self.self_of(index));
        let script = ScriptId(slot.script.get());
        let library = catalog.library_of(script);
        let loaded = &library.scripts[script.index()];
        self.instances.leave_backlog(index);
        if slot.phase.get() == STARTED {
            catalog.changing_roster(loaded, |roster| roster.remove(&self.heap, &self.instances, slot.row.get()));
            if !library.declared(script.index()).waiters.is_empty() {
                self.forget_turns(index);
            }
        } else {
            loaded.roster.break_promise(&self.heap, &self.instances);
        }
        if let Some(object_slot) = self.objects.known(object) {
            self.instances.leave_group(index, object_slot);
            self.instances.detach(index, object_slot);
            self.note_sole_instance(object, object_slot);
            self.objects.retire_if_unused(object.0 as u32);
        }
        self.heap.free(slot.data.get(), library.declared(script.index()).size);
        self.instances.free(index);
    }

    /// `Start` and `Stop` have no fields, so nothing reads this.
    pub(crate) fn no_payload(&self) -> *mut u8 {
        self.stack.address(0, 0)
    }
}
