//! The table of the host's objects, which issues their handles.

use super::handle;
use super::paths::{self, Paths};
use crate::error::{Error, ErrorKind};
use crate::memory::{Carver, Copier, Heap, Pool, Slots, Zeroable, record};
use crate::program::abi::OBJECT_SLOT_BYTES;
use crate::value::{Object, Value};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

#[repr(C)]
pub(crate) struct ObjectSlot {
    /// The object's handle while it is alive, so that one compare finds a stale handle. Posters read it too.
    pub live_handle: AtomicU64,
    /// The host's id. Once the object is retired: the next retired slot.
    pub host_id: Cell<u64>,
    generation: Cell<u32>,
    path: Cell<u32>,
    pub first_instance: Cell<u32>,
    pub first_group: Cell<u32>,
}

#[allow(unsafe_code)]
// SAFETY: every field is a number.
unsafe impl Zeroable for ObjectSlot {}

impl ObjectSlot {
    /// The object's handle, or none once it is destroyed.
    #[inline]
    pub fn handle(&self) -> Object {
        Object(self.live_handle.load(Ordering::Relaxed))
    }

    fn set_handle(&self, bits: u64) {
        self.live_handle.store(bits, Ordering::Relaxed);
    }

    /// Field by field, since a poster may be reading the handle.
    fn overwrite(&self, bytes: &[u8; OBJECT_SLOT_BYTES as usize]) {
        let [handle, host_id] = <[i64; 2]>::read(bytes);
        self.set_handle(handle as u64);
        self.host_id.set(host_id as u64);
        let fields = [&self.generation, &self.path, &self.first_instance, &self.first_group];
        fields.into_iter().zip(<[i32; 4]>::read(&bytes[16..])).for_each(|(field, value)| field.set(value as u32));
    }
}

const _: () = assert!(size_of::<ObjectSlot>() == OBJECT_SLOT_BYTES as usize);

record! {
    /// An object's only instance, if it has just one and that has started. Otherwise `data` is 0.
    struct SoleInstance {
        script: u32,
        data: u32,
    }
}

pub(crate) struct Objects {
    pub slots: Slots<ObjectSlot>,
    /// By slot. These are apart and small, so that a whole level's stay in the nearest cache.
    sole: Pool<SoleInstance>,
    /// By slot: its GUID among the paths, or 0.
    guids: Pool<Cell<u32>>,
    pub paths: Paths,
    /// Destroyed objects keep their paths until the queue has run, for `Stop` handlers and saved variables.
    retired: Cell<u32>,
}

impl Objects {
    pub fn new(carver: &mut Carver, limit: u32) -> Objects {
        let slots: Slots<ObjectSlot> = Slots::padded(carver, limit, (limit + 1).next_power_of_two());
        if let Some(none) = slots.all().first() {
            // No handle that lands on slot 0 has these bits.
            none.set_handle(u64::MAX);
        }
        Objects {
            sole: carver.pool((limit + 1).next_power_of_two() as usize),
            guids: carver.pool(limit as usize + 1),
            slots,
            paths: Paths::new(carver, limit),
            retired: Cell::new(0),
        }
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        let (slots, used) = (self.slots.all(), self.slots.ever_used() + 1);
        if let Some(bytes) = copier.prefix_to_restore(self.slots.records(), used) {
            let copied = bytes.as_chunks().0;
            slots.iter().zip(copied).for_each(|(slot, bytes)| slot.overwrite(bytes));
            slots[..used as usize].iter().skip(copied.len()).for_each(|slot| slot.overwrite(&[0; _]));
        }
        copier.prefix(&self.sole, used);
        copier.prefix(&self.guids, used);
        self.slots.copy_free_list(copier);
        self.paths.copy(copier);
        copier.ints(&[&self.retired]);
    }

    #[inline]
    pub fn mask(&self) -> u32 {
        self.slots.all().len() as u32 - 1
    }

    /// The slot of an object that is alive.
    #[inline]
    pub fn live(&self, object: Object) -> Option<&ObjectSlot> {
        Some(&self.slots[object.0 as u32 & self.mask()]).filter(|slot| slot.handle() == object)
    }

    /// The slot of an object that is alive, or destroyed but not yet forgotten.
    #[inline]
    pub fn known(&self, object: Object) -> Option<&ObjectSlot> {
        let generation = (object.0 >> 32) as u32;
        self.slots
            .all()
            .get(object.0 as u32 as usize)
            .filter(|slot| generation != 0 && slot.generation.get() == generation)
    }

    /// For a stale handle, it may be that of a later object.
    #[inline]
    pub fn sole_instance(&self, object: Object) -> Option<&SoleInstance> {
        self.sole.get(object.0 as u32 as usize)
    }

    pub fn bytes_in_use(&self) -> u64 {
        self.slots.bytes_in_use() + u64::from(self.slots.in_use()) * size_of::<SoleInstance>() as u64
    }

    /// The path of a known object that has one.
    pub fn path_of(&self, object: Object) -> Option<u32> {
        self.known(object).map(|slot| slot.path.get()).filter(|&path| path != 0)
    }

    pub fn guid_of(&self, object: Object) -> Option<u32> {
        self.known(object).map(|_| self.guids[object.0 as u32 as usize].get()).filter(|&guid| guid != 0)
    }

    /// What it is saved by.
    pub fn key_of(&self, object: Object) -> Option<u32> {
        self.guid_of(object).or(self.path_of(object))
    }

    pub fn at_path(&self, heap: &Heap, path: u32) -> Option<Object> {
        let index = heap.bytes.u32(path + paths::OBJECT);
        (index != 0).then(|| self.slots[index].handle())
    }

    pub fn find(&self, heap: &Heap, text: &str) -> Option<Object> {
        self.at_path(heap, self.paths.find(heap, text.as_bytes())?)
    }

    /// The object with a GUID; else the one at the path, unless it has another.
    pub fn find_either(&self, heap: &Heap, path: &str, guid: &str) -> Option<Object> {
        let may_be_it = |object: &Object| guid.is_empty() || self.guid_of(*object).is_none();
        if guid.is_empty() { None } else { self.find(heap, guid) }.or_else(|| self.find(heap, path).filter(may_be_it))
    }

    pub fn add(&self, heap: &Heap, path: &str, guid: &str, host_id: u64) -> Result<Object, Error> {
        let index =
            self.slots.take().ok_or(Error::fixed(ErrorKind::OutOfMemory, "the world has max_objects objects"))?;
        let slot = &self.slots[index];
        if !(self.name(heap, index, &slot.path, path) && self.name(heap, index, &self.guids[index as usize], guid)) {
            self.free_names(heap, index);
            self.forget_names(heap, index);
            self.slots.free(index);
            return Err(Error::HEAP_FULL);
        }
        slot.generation.update(|generation| generation + 1);
        slot.set_handle(handle(slot.generation.get(), index));
        slot.host_id.set(host_id);
        Ok(slot.handle())
    }

    /// To a live object that has none. With no room, it goes on without.
    pub fn give_guid(&self, heap: &Heap, object: Object, guid: &str) {
        self.name(heap, object.0 as u32, &self.guids[object.0 as u32 as usize], guid);
    }

    /// Of a live object.
    pub fn rename(&self, heap: &Heap, object: Object, path: &str) -> Result<(), Error> {
        let (index, new) = (object.0 as u32, Cell::new(0));
        self.name(heap, index, &new, path).then_some(()).ok_or(Error::HEAP_FULL)?;
        if let old @ 1.. = self.slots[index].path.replace(new.get()) {
            heap.bytes.set_u32(old + paths::OBJECT, 0);
            self.paths.release(heap, old);
        }
        Ok(())
    }

    /// Says whether there was room. An empty text needs none.
    fn name(&self, heap: &Heap, index: u32, field: &Cell<u32>, text: &str) -> bool {
        let keep = |entry: u32| {
            heap.bytes.set_u32(entry + paths::OBJECT, index);
            field.set(entry);
        };
        text.is_empty() || self.paths.intern(heap, text.as_bytes()).map(keep).is_some()
    }

    fn names(&self, index: u32) -> impl Iterator<Item = &Cell<u32>> {
        [&self.slots[index].path, &self.guids[index as usize]].into_iter().filter(|entry| entry.get() != 0)
    }

    fn free_names(&self, heap: &Heap, index: u32) {
        self.names(index).for_each(|entry| heap.bytes.set_u32(entry.get() + paths::OBJECT, 0));
    }

    fn forget_names(&self, heap: &Heap, index: u32) {
        self.names(index).for_each(|entry| self.paths.release(heap, entry.take()));
    }

    /// Makes every handle to a live object stale, and frees its path and GUID for another.
    pub fn kill(&self, heap: &Heap, slot: &ObjectSlot) {
        let index = slot.handle().0 as u32;
        slot.set_handle(0);
        self.free_names(heap, index);
        self.retire_if_unused(index);
    }

    pub fn retire_if_unused(&self, index: u32) {
        let slot = &self.slots[index];
        if slot.handle() == Object::NONE && slot.first_instance.get() == 0 {
            slot.host_id.set(self.retired.replace(index).into());
        }
    }

    #[inline]
    pub fn has_retired(&self) -> bool {
        self.retired.get() != 0
    }

    pub fn forget_retired(&self, heap: &Heap) {
        while self.has_retired() {
            let index = self.retired.get();
            let slot = &self.slots[index];
            self.retired.set(slot.host_id.get() as u32);
            self.forget_names(heap, index);
            slot.generation.update(|generation| generation + 1);
            // A slot whose generations have run out is never used again, so no old handle comes back to life.
            if slot.generation.get() < u32::MAX - 2 {
                self.slots.free(index);
            }
        }
    }
}
