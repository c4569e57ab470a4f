//! Adding to the queue, for scripts and the host alike.

use super::library::{Library, ScriptId};
use crate::error::{Error, ErrorKind};
use crate::program::abi::{ANY_SCRIPT, INSTANCE_SELF, INSTANCE_SLOT};
use crate::recording::Deed;
use crate::stage::Stage;
use crate::state::attached::DOOMED;
use crate::state::instances;
use crate::state::queue::{self, Taken};
use crate::value::{Instance, Object};

/// Who is to blame for a fault: an instance and a site of its library, or the host.
#[derive(Clone, Copy)]
pub(crate) struct Blame {
    pub instance: Instance,
    pub script: ScriptId,
    pub site: u32,
}

impl Stage {
    /// The slot of the instance at an address that generated code was given.
    #[inline]
    pub(crate) fn slot_at(&self, instance: *mut u8) -> u32 {
        self.heap.bytes.u32(self.heap.bytes.offset_of(instance) + INSTANCE_SLOT)
    }

    #[inline]
    pub(crate) fn blame(&self, instance: *mut u8, site: u32) -> Blame {
        let index = self.slot_at(instance);
        Blame {
            instance: self.instances.handle(index),
            script: ScriptId(self.instances.slots[index].script.get()),
            site,
        }
    }

    /// What the host queues from inside a native is blamed on the call of that native.
    #[inline]
    pub(crate) fn blame_host(&self) -> Blame {
        match self.running_context().filter(|_| !self.host.is_in_callback.get()) {
            Some(context) => self.blame(context.caller.get(), context.call_site.get()),
            None => Blame { instance: Instance::default(), script: ScriptId::NONE, site: 0 },
        }
    }

    #[inline(always)]
    pub(crate) fn queue_event(
        &self,
        (kind, event, target): (u8, u32, u64),
        size: u32,
        blame: Blame,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.queue.is_full() {
            return Err(Error::QUEUE_FULL);
        }
        let Some(entry) = self.queue.prepare(kind, event, target, size) else { return Err(Error::QUEUE_FULL) };
        if let Err(error) = self.queue.payload(entry, size).edit(0, size, fill) {
            self.queue.discard(entry);
            return Err(error);
        }
        self.submit(entry, blame);
        Ok(())
    }

    /// Moves the posts up to `end` into the queue, until that holds `most` entries.
    pub(crate) fn collect_posts(&self, end: u64, most: u32) {
        self.mailbox.drain(end, |event, to, payload| {
            let kind = if to == Object::NONE { queue::BROADCAST } else { queue::TO_OBJECT };
            let copy = |room: &mut [u8]| {
                room.copy_from_slice(payload);
                Ok(())
            };
            let is_queued = self.queue.len() < most
                && self.queue_event((kind, event, to.0), payload.len() as u32, self.blame_host(), copy).is_ok();
            (is_queued && self.is_tapped.get()).then(|| self.note_post(event, to, payload));
            is_queued
        });
    }

    /// Between runs: takes in all that has been posted and finished from other threads, as far as there is room.
    pub(crate) fn collect_inbox(&self) {
        self.collect_posts(self.mailbox.end(), u32::MAX);
        self.collect_finishes();
    }

    #[cold]
    pub(crate) fn note_post(&self, number: u32, to: Object, fields: &[u8]) {
        let Some((event, (types, ty))) =
            self.mailbox.event(number).ok().and_then(|event| Some((event, event.payload.get()?)))
        else {
            return;
        };
        self.note(Deed::Post { event: &event.name, to: to.0, fields: &fields[..types[*ty].size as usize] });
    }

    /// Takes all the room that an instance needs, so that starting it cannot fail. `on` is alive, or none.
    pub(crate) fn create_instance(&self, library: &Library, script: u32, on: Object) -> Result<u32, Error> {
        if self.queue.is_full() {
            return Err(Error::QUEUE_FULL);
        }
        let (info, loaded) = (library.declared(script as usize), &library.scripts[script as usize]);
        let no_slot = Error::fixed(ErrorKind::OutOfMemory, "the world has max_instances instances");
        let index = self.instances.slots.take().ok_or(no_slot)?;
        let Some(data) = self.heap.allocate(info.size) else {
            self.instances.free(index);
            return Err(Error::HEAP_FULL);
        };
        if !self.reserve_saved(&loaded.saved, on) || !loaded.roster.promise_row(&self.heap) {
            self.heap.free(data, info.size);
            self.instances.free(index);
            return Err(Error::HEAP_FULL);
        }
        self.write_image(&library.context, info.image, data, info.size);
        self.heap.bytes.set_u64(data + INSTANCE_SELF, on.0);
        self.heap.bytes.set_u32(data + INSTANCE_SLOT, index);
        let slot = &self.instances.slots[index];
        slot.script.set(library.script_id(script).0);
        slot.data.set(data);
        slot.phase.set(instances::QUEUED);
        if let Some(object) = self.objects.live(on) {
            self.instances.attach(index, object);
            self.join_group(index, object);
        }
        Ok(index)
    }

    /// Queues the start of an instance that `create_instance` has just made.
    pub(crate) fn queue_start(&self, kind: u8, index: u32, blame: Blame) {
        if let Some(entry) = self.queue.prepare(kind, 0, self.instances.handle(index).0, 0) {
            self.submit(entry, blame);
        }
    }

    /// Queues the despawn of a script's instances on an object, or of all of them.
    pub(crate) fn queue_despawn_on(&self, object: Object, script: u32, certain: bool, blame: Blame) {
        let Some(slot) = self.objects.known(object) else { return };
        let groups =
            self.instances.groups(slot).filter(|(_, first)| script == ANY_SCRIPT || first.script.get() == script);
        let doom = || groups.filter(|&(first, _)| self.instances.doom_group(first)).count() > 0;
        self.queue_despawn((queue::DESPAWN_ON_OBJECT, script, object.0), doom, certain, blame);
    }

    pub(crate) fn queue_despawn_of(&self, index: u32, blame: Blame) {
        let (entry, doomed) =
            ((queue::DESPAWN_INSTANCE, 0, self.instances.handle(index).0), &self.instances.slots[index].doomed);
        self.queue_despawn(entry, || doomed.replace(doomed.get().max(DOOMED)) == 0, false, blame);
    }

    /// Despawning never fails: a full queue still takes one despawn for each instance, and needs no second.
    /// `doom` marks the targets, and says whether any of them needed it.
    fn queue_despawn(
        &self,
        (kind, script, target): (u8, u32, u64),
        doom: impl FnOnce() -> bool,
        certain: bool,
        blame: Blame,
    ) {
        let certain = certain || self.queue.is_full();
        if certain && !doom() {
            return;
        }
        if let Some(entry) = self.queue.prepare(kind, script, target, 0) {
            entry.certain.set(certain.into());
            self.submit(entry, blame);
        }
    }

    #[inline(always)]
    fn submit(&self, entry: Taken<'_>, blame: Blame) {
        entry.source.set(blame.instance.0);
        entry.source_script.set(blame.script.0);
        entry.site.set(blame.site);
        self.queue.submit(entry);
        self.end_batch();
    }
}
