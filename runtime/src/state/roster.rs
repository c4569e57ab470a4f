//! The started instances of one script in spawn order, with their filter keys in columns.
//!
//! Rows move only between events, so a generated loop never sees its table change. A spawn, which happens
//! during an event, therefore only reserves a larger block; the rows move into it when an instance starts.

use super::instances::Instances;
use super::key_index::{INDEX_BYTES_PER_ROW, KeyIndex};
use crate::memory::{Copier, Heap};
use crate::program::abi::{INSTANCE_SELF, INSTANCE_SLOT, ROWS_PER_STEP, Table};
use crate::program::manifest::Script;
use std::cell::Cell;

pub(crate) struct Roster {
    pub table: Table,
    key_widths: Vec<u32>,
    row_bytes: u32,
    /// They follow the table's columns in its block.
    indexes: Vec<Indexed>,
    started: Cell<u32>,
    /// Of those started, how many are on no object.
    unattached: Cell<u32>,
    /// Spawned, with a row promised, and not started yet.
    promised: Cell<u32>,
    /// The block and capacity that the table moves to next.
    spare: Cell<Option<(u32, u32)>>,
}

/// A column of keys that has an index.
struct Indexed {
    /// The total width of the columns before it.
    before: u32,
    width: u32,
    buckets_in_use: Cell<u32>,
}

impl Roster {
    pub fn new(script: &Script) -> Roster {
        let key_widths = script.key_widths.clone();
        let indexed = |&column: &u32| Indexed {
            before: 4 + key_widths[..column as usize].iter().sum::<u32>(),
            width: key_widths[column as usize],
            buckets_in_use: Cell::new(0),
        };
        let indexes = script.indexed_keys.iter().map(indexed).collect();
        let row_bytes = 4 + key_widths.iter().sum::<u32>();
        let (started, unattached, promised, spare) = Default::default();
        Roster { table: Table::default(), key_widths, row_bytes, indexes, started, unattached, promised, spare }
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        let [block, capacity] = <[u32; 2]>::from(self.spare.get().unwrap_or_default()).map(Cell::new);
        copier.ints(&[&block, &capacity]);
        copier.ints(&self.numbers());
        self.spare.set(Some((block.get(), capacity.get())).filter(|&(_, capacity)| capacity != 0));
        self.indexes.iter().for_each(|index| copier.ints(&[&index.buckets_in_use]));
    }

    /// Takes all that a roster with the same columns has, and leaves that one empty.
    pub fn take_over(&self, other: &Roster) {
        self.numbers().into_iter().zip(other.numbers()).for_each(|(own, other)| own.swap(other));
        self.spare.swap(&other.spare);
        self.indexes.iter().zip(&other.indexes).for_each(|(own, other)| own.buckets_in_use.swap(&other.buckets_in_use));
    }

    /// Gives back its room, whatever rows it has.
    pub fn give_up(&self, heap: &Heap) {
        self.free(heap, self.spare.take());
        self.free(heap, Some((self.table.block.take(), self.table.capacity.take())));
        self.table.rows.set(0);
    }

    pub fn move_instance(&self, heap: &Heap, row: u32, data: u32) {
        heap.bytes.set_u32(self.table.block.get() + row * 4, data);
    }

    fn numbers(&self) -> [&Cell<u32>; 6] {
        [&self.table.block, &self.table.capacity, &self.table.rows, &self.started, &self.unattached, &self.promised]
    }

    #[inline]
    pub fn started(&self) -> u32 {
        self.started.get()
    }

    pub fn has_unattached(&self) -> bool {
        self.unattached.get() > 0
    }

    #[inline]
    pub fn index<'a>(&'a self, heap: &'a Heap, number: usize) -> KeyIndex<'a> {
        let (block, capacity, column) = (self.table.block.get(), self.table.capacity.get(), &self.indexes[number]);
        KeyIndex {
            bytes: &heap.bytes,
            keys: block + capacity * column.before,
            key_width: column.width,
            start: block + self.bytes_before_index(number, capacity) as u32,
            capacity,
            buckets_in_use: &column.buckets_in_use,
        }
    }

    /// The heap offset of a row's instance, or 0 if it is gone.
    #[inline]
    pub fn instance_at(&self, heap: &Heap, row: u32) -> u32 {
        heap.bytes.u32(self.table.block.get() + row * 4)
    }

    /// Makes sure that one more instance can start.
    pub fn promise_row(&self, heap: &Heap) -> bool {
        let needed = self.started.get() + self.promised.get() + 1;
        let capacity = self.spare.get().map_or(self.table.capacity.get(), |(_, capacity)| capacity);
        // An eighth is kept free, so that closing gaps always gains enough to pay for itself.
        if needed > capacity - capacity / 8 && !self.reserve(heap, needed + needed / 2) {
            return false;
        }
        self.promised.update(|count| count + 1);
        true
    }

    pub fn break_promise(&self, heap: &Heap, instances: &Instances) {
        self.promised.update(|count| count - 1);
        self.shrink(heap, instances);
    }

    /// Gives a promised row to the instance at `data`.
    pub fn add(&self, heap: &Heap, instances: &Instances, data: u32) -> u32 {
        if self.spare.get().is_some() || self.table.rows.get() == self.table.capacity.get() {
            self.close_gaps(heap, instances);
        }
        let row = self.table.rows.replace(self.table.rows.get() + 1);
        heap.bytes.set_u32(self.table.block.get() + row * 4, data);
        self.mark(heap, row, true);
        self.promised.update(|count| count - 1);
        self.started.update(|count| count + 1);
        self.unattached.update(|count| count + u32::from(heap.bytes.u64(data + INSTANCE_SELF) == 0));
        row
    }

    pub fn remove(&self, heap: &Heap, instances: &Instances, row: u32) {
        let object = heap.bytes.u64(self.instance_at(heap, row) + INSTANCE_SELF);
        self.unattached.update(|count| count - u32::from(object == 0));
        self.all_indexes(heap).for_each(|index| index.remove(row));
        heap.bytes.set_u32(self.table.block.get() + row * 4, 0);
        self.mark(heap, row, false);
        self.started.update(|count| count - 1);
        self.shrink(heap, instances);
    }

    /// The heap offsets of the started instances.
    pub fn instances<'a>(&'a self, heap: &'a Heap) -> impl Iterator<Item = u32> + 'a {
        (0..self.table.rows.get()).map(|row| self.instance_at(heap, row)).filter(|&data| data != 0)
    }

    pub fn key_bytes(&self) -> u32 {
        self.row_bytes - 4
    }

    /// Spreads one instance's keys over the columns.
    pub fn set_keys(&self, heap: &Heap, row: u32, keys: &[u8]) {
        self.all_indexes(heap).for_each(|index| index.remove(row));
        for (before, width) in self.columns().skip(1) {
            let column = self.table.block.get() + self.table.capacity.get() * before;
            heap.bytes.write(column + row * width, &keys[before as usize - 4..][..width as usize]);
        }
        self.all_indexes(heap).for_each(|index| index.insert(row));
    }

    fn all_indexes<'a>(&'a self, heap: &'a Heap) -> impl Iterator<Item = KeyIndex<'a>> {
        (0..self.indexes.len()).map(|number| self.index(heap, number))
    }

    /// Each column's width, after the total width of those before it.
    fn columns(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let widths = std::iter::once(4).chain(self.key_widths.iter().copied());
        widths.scan(0, |before, width| Some((std::mem::replace(before, *before + width), width)))
    }

    #[inline]
    fn bytes_before_index(&self, number: usize, capacity: u32) -> u64 {
        let row_bytes = u64::from(self.row_bytes) + number as u64 * u64::from(INDEX_BYTES_PER_ROW);
        u64::from(capacity) * row_bytes + u64::from(capacity / 8).next_multiple_of(4)
    }

    fn block_bytes(&self, capacity: u32) -> u32 {
        self.bytes_before_index(self.indexes.len(), capacity).try_into().unwrap_or(u32::MAX)
    }

    fn reserve(&self, heap: &Heap, rows: u32) -> bool {
        let capacity = rows.next_multiple_of(ROWS_PER_STEP);
        let Some(block) = heap.allocate(self.block_bytes(capacity)) else { return false };
        heap.bytes.edit(block, self.block_bytes(capacity), |bytes| bytes.fill(0));
        self.free(heap, self.spare.replace(Some((block, capacity))));
        true
    }

    fn free(&self, heap: &Heap, block: Option<(u32, u32)>) {
        if let Some((block, capacity @ 1..)) = block {
            heap.free(block, self.block_bytes(capacity));
        }
    }

    fn shrink(&self, heap: &Heap, instances: &Instances) {
        let needed = self.started.get() + self.promised.get();
        if needed == 0 {
            self.give_up(heap);
        } else if self.table.rows.get() > 2 * self.started.get() + ROWS_PER_STEP {
            if needed * 4 < self.table.capacity.get() {
                self.reserve(heap, needed * 2);
            }
            self.close_gaps(heap, instances);
        }
    }

    /// Moves the rows in use to the front, of the spare block if there is one, keeping their order.
    fn close_gaps(&self, heap: &Heap, instances: &Instances) {
        let (from, from_capacity) = (self.table.block.get(), self.table.capacity.get());
        let (to, to_capacity) = self.spare.take().unwrap_or((from, from_capacity));
        self.table.block.set(to);
        self.table.capacity.set(to_capacity);
        heap.bytes.edit(to + to_capacity * self.row_bytes, to_capacity / 8, |present| present.fill(0));
        let mut kept = 0;
        for row in 0..self.table.rows.get() {
            let data = heap.bytes.u32(from + row * 4);
            if data == 0 {
                continue;
            }
            for (before, width) in self.columns() {
                let source = from + from_capacity * before + row * width;
                heap.bytes.copy_within(source, to + to_capacity * before + kept * width, width);
            }
            instances.slots[heap.bytes.u32(data + INSTANCE_SLOT)].row.set(kept);
            self.mark(heap, kept, true);
            kept += 1;
        }
        self.table.rows.set(kept);
        for index in self.all_indexes(heap) {
            index.clear();
            (0..kept).for_each(|row| index.insert(row));
        }
        if to != from {
            self.free(heap, Some((from, from_capacity)));
        }
    }

    fn mark(&self, heap: &Heap, row: u32, present: bool) {
        let byte = self.table.block.get() + self.table.capacity.get() * self.row_bytes + row / 8;
        heap.bytes.edit(byte, 1, |bits| bits[0] = bits[0] & !(1 << (row % 8)) | u8::from(present) << (row % 8));
    }
}
