//! The record that a native action has in the instance that waits for it, and which actions were given each object.

use crate::memory::{Carver, Copier, Pool, Region};
use crate::program::abi::{
    ACTION_HEADER_BYTES, ACTION_IS_RUNNING, ACTION_LINK_BYTES, ACTION_PROGRESS_SHIFT, ACTION_STATUS,
};
use std::cell::Cell;

const TICKET: u32 = 0;
/// Its `Progress`, above a byte for how many links it has.
const STATUS: u32 = ACTION_STATUS;
const _: () = assert!(ACTION_PROGRESS_SHIFT == 8 && Progress::Running as u32 == ACTION_IS_RUNNING);
const DEADLINE: u32 = 12;
const _: () = assert!(DEADLINE + 4 == ACTION_HEADER_BYTES);

// A link for each object that it was given follows.
const NEXT: u32 = 0;
/// A link, or with `FIRST` the index of the object. It is 0 once the object is destroyed.
const PREVIOUS: u32 = 4;
const RECORD: u32 = 8;
const _: () = assert!(RECORD + 4 == ACTION_LINK_BYTES);
const FIRST: u32 = 1 << 31;

/// A ticket is the count of actions so far, above the slot of its instance less one. So none is ever given twice.
const INSTANCE_BITS: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Closed,
    Running,
    Finished,
    /// Finished, with bytes that are no value of its result's type.
    Botched,
    /// One of its objects was destroyed, and the host has yet to be told to cancel it.
    Abandoned,
    /// The host never started it. It ends at its deadline.
    Skipped,
    /// It runs until its handler's turn at its deadline.
    Timed,
}

impl Progress {
    pub fn is_in_hosts_hands(self) -> bool {
        matches!(self, Progress::Running | Progress::Abandoned | Progress::Timed)
    }
}

pub(crate) struct Actions {
    heap: Region,
    /// By object.
    first_links: Pool<Cell<u32>>,
    count: Cell<u64>,
}

impl Actions {
    pub fn new(carver: &mut Carver, heap: Region, objects: u32) -> Actions {
        Actions { heap, first_links: carver.pool(objects as usize + 1), count: Cell::new(0) }
    }

    /// The count never goes back, so a finish from a future that was abandoned ends nothing.
    pub fn copy(&self, copier: &mut Copier<'_>, objects: u32) {
        let count = self.count.get();
        copier.prefix(&self.first_links, objects + 1);
        copier.longs(&[&self.count]);
        self.count.update(|copied| copied.max(count));
    }

    /// Moves an open record to room that is as large.
    pub fn relocate(&self, from: u32, to: u32) {
        self.heap.copy_within(from, to, ACTION_HEADER_BYTES);
        for offset in (0..self.link_count(from)).map(|link| ACTION_HEADER_BYTES + link * ACTION_LINK_BYTES) {
            let [previous, next] = [PREVIOUS, NEXT].map(|field| self.heap.u32(from + offset + field));
            self.heap.set_u32(to + offset + RECORD, to);
            self.heap.set_u32(to + offset + PREVIOUS, 0);
            if previous != 0 {
                self.join(to + offset, next);
                self.join(previous, to + offset);
            }
        }
    }

    /// The slot of the instance that a ticket was given to, if it is one.
    pub fn instance_of(ticket: u64) -> u32 {
        (ticket % (1 << INSTANCE_BITS)) as u32 + 1
    }

    pub fn open(&self, record: u32, instance: u32) -> u64 {
        self.count.update(|count| count + 1);
        self.heap.set_u64(record + TICKET, self.count.get() << INSTANCE_BITS | u64::from(instance - 1));
        self.heap.set_u32(record + STATUS, (Progress::Running as u32) << 8);
        self.ticket(record)
    }

    pub fn ticket(&self, record: u32) -> u64 {
        self.heap.u64(record + TICKET)
    }

    pub fn progress(&self, record: u32) -> Progress {
        use Progress::*;
        [Closed, Running, Finished, Botched, Abandoned, Skipped, Timed][self.heap.u32(record + STATUS) as usize >> 8]
    }

    pub fn set_progress(&self, record: u32, progress: Progress) {
        self.heap.set_u32(record + STATUS, (progress as u32) << 8 | self.link_count(record));
    }

    pub fn deadline(&self, record: u32) -> i32 {
        self.heap.u32(record + DEADLINE) as i32
    }

    pub fn set_deadline(&self, record: u32, frame: i32) {
        self.heap.set_u32(record + DEADLINE, frame as u32);
    }

    /// Notes that it was given a live object. Its record has room for a link to each.
    pub fn watch(&self, record: u32, object: u32) {
        let link = record + ACTION_HEADER_BYTES + self.link_count(record) * ACTION_LINK_BYTES;
        self.heap.set_u32(record + STATUS, self.heap.u32(record + STATUS) + 1);
        self.heap.set_u32(link + RECORD, record);
        self.join(link, self.first_links[object as usize].get());
        self.join(FIRST | object, link);
    }

    /// Takes a record that was given an object off that object's list.
    pub fn take_watcher(&self, object: u32) -> Option<u32> {
        let link = Some(self.first_links[object as usize].get()).filter(|&link| link != 0)?;
        self.unlink(link);
        Some(self.heap.u32(link + RECORD))
    }

    /// After this, nothing leads to the record, and its room may hold something else.
    pub fn close(&self, record: u32) {
        (0..self.link_count(record))
            .for_each(|link| self.unlink(record + ACTION_HEADER_BYTES + link * ACTION_LINK_BYTES));
        self.heap.set_u32(record + STATUS, 0);
    }

    fn link_count(&self, record: u32) -> u32 {
        self.heap.u32(record + STATUS) & 0xFF
    }

    fn unlink(&self, link: u32) {
        if let previous @ 1.. = self.heap.u32(link + PREVIOUS) {
            self.join(previous, self.heap.u32(link + NEXT));
            self.heap.set_u32(link + PREVIOUS, 0);
        }
    }

    fn join(&self, previous: u32, next: u32) {
        match previous.checked_sub(FIRST) {
            Some(object) => self.first_links[object as usize].set(next),
            None => self.heap.set_u32(previous + NEXT, next),
        }
        if next != 0 {
            self.heap.set_u32(next + PREVIOUS, previous);
        }
    }
}
