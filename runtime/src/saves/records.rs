//! The record of a saved variable. It hangs off an object's GUID or path, and outlives the instance, the object and the script.

use crate::memory::Heap;
use crate::packed::Sink;
use crate::stage::Stage;
use crate::state::paths;
use crate::value::{Name, Object};

// A record is a heap block with these fields. Its room has a packed value at its start, and from its end backwards the
// path of each object in that.
const NEXT: u32 = 0;
const DESCRIPTION: u32 = 4;
/// The hash of the description.
const KEY: u32 = 8;
const ROOM: u32 = 16;
/// 0 while nothing is stored.
const LEN: u32 = 20;
const OBJECTS: u32 = 24;
pub(crate) const VALUE: u32 = 28;

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    stage: &'a Stage,
    block: u32,
}

impl Stage {
    pub(crate) fn records_at(&self, path: u32) -> impl Iterator<Item = Record<'_>> {
        let record = |block: u32| (block != 0).then_some(Record { stage: self, block });
        std::iter::successors(record(self.heap.bytes.u32(path + paths::SAVED)), move |before| record(before.get(NEXT)))
    }

    pub(crate) fn find_record(&self, path: u32, key: u64) -> Option<Record<'_>> {
        self.records_at(path).find(|record| record.key() == key)
    }

    /// Those that hold something, each with its path.
    pub(crate) fn stored_records(&self) -> Vec<(u32, Record<'_>)> {
        let mut all = Vec::new();
        self.objects.paths.for_each(&self.heap, &mut |path| {
            self.records_at(path).filter(|record| record.is_filled()).for_each(|record| all.push((path, record)));
        });
        all
    }

    /// An empty record that is under no path yet.
    pub(crate) fn new_record(&self, description: &[u8], room: u32) -> Option<Record<'_>> {
        let record = Record { stage: self, block: self.heap.allocate(VALUE.checked_add(room)?)? };
        let Some(described) = self.objects.paths.intern(&self.heap, description) else {
            self.heap.free(record.block, VALUE + room);
            return None;
        };
        self.heap.bytes.set_u64(record.block + KEY, Name::of_bytes(description).0);
        [(DESCRIPTION, described), (ROOM, room), (LEN, 0), (OBJECTS, 0)]
            .into_iter()
            .for_each(|(at, value)| record.set(at, value));
        Some(record)
    }
}

impl<'a> Record<'a> {
    pub fn key(self) -> u64 {
        self.heap().bytes.u64(self.block + KEY)
    }

    pub fn description(self) -> &'a [u8] {
        paths::bytes_of(self.heap(), self.get(DESCRIPTION))
    }

    pub fn room(self) -> u32 {
        self.get(ROOM)
    }

    pub fn is_filled(self) -> bool {
        self.get(LEN) != 0
    }

    pub fn value(self) -> &'a [u8] {
        self.heap().bytes.view(self.block + VALUE, self.get(LEN))
    }

    pub fn object_paths(self) -> impl Iterator<Item = u32> + use<'a> {
        (1..=self.get(OBJECTS)).map(move |number| self.object_path(number))
    }

    pub fn object_path(self, number: u32) -> u32 {
        self.get(VALUE + self.room() - 4 * number)
    }

    /// It must be empty, and have room.
    pub fn copy_from(mut self, other: Record<'_>) {
        self.put(other.value());
        other.object_paths().for_each(|path| _ = self.add_object_path(path));
    }

    /// Gives the number of one more object.
    pub fn add_object_path(self, path: u32) -> u32 {
        paths::hold(self.heap(), path);
        self.set(OBJECTS, self.get(OBJECTS) + 1);
        self.set(VALUE + self.room() - 4 * self.get(OBJECTS), path);
        self.get(OBJECTS)
    }

    pub fn clear(self) {
        self.object_paths().for_each(|path| self.stage.objects.paths.release(self.heap(), path));
        self.set(LEN, 0);
        self.set(OBJECTS, 0);
    }

    pub fn attach(self, path: u32) {
        self.set(NEXT, self.heap().bytes.u32(path + paths::SAVED));
        self.heap().bytes.set_u32(path + paths::SAVED, self.block);
        paths::hold(self.heap(), path);
    }

    pub fn remove_from(self, path: u32) {
        let before = self.stage.records_at(path).find(|before| before.get(NEXT) == self.block);
        self.heap().bytes.set_u32(before.map_or(path + paths::SAVED, |before| before.block + NEXT), self.get(NEXT));
        self.free();
        self.stage.objects.paths.release(self.heap(), path);
    }

    pub fn free(self) {
        self.clear();
        self.stage.objects.paths.release(self.heap(), self.get(DESCRIPTION));
        self.heap().free(self.block, VALUE + self.room());
    }

    fn heap(self) -> &'a Heap {
        &self.stage.heap
    }

    fn get(self, field: u32) -> u32 {
        self.heap().bytes.u32(self.block + field)
    }

    fn set(self, field: u32, value: u32) {
        self.heap().bytes.set_u32(self.block + field, value);
    }
}

impl Sink for Record<'_> {
    fn put(&mut self, bytes: &[u8]) {
        self.heap().bytes.write(self.block + VALUE + self.get(LEN), bytes);
        self.set(LEN, self.get(LEN) + bytes.len() as u32);
    }

    fn put_object(&mut self, object: Object) {
        let number = self.stage.objects.key_of(object).map_or(0, |path| self.add_object_path(path));
        self.put(&number.to_le_bytes());
    }
}
