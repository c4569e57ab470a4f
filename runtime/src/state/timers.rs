//! Waiting handlers, in order of when they are due. A sleeper costs nothing until then.
//!
//! Each handler that can wait has a record in its instance. Records link into pairing heaps, which need no
//! room of their own, so a wait never fails.

use crate::memory::Region;
use crate::program::abi::WAIT_RECORD_BYTES;
use std::cell::Cell;

const KEY: u32 = 0;
/// Its place among all records: by spawn order, then program order.
const TURN: u32 = 8;
const CHILD: u32 = 16;
const NEXT: u32 = 20;
/// The sibling before it, or its parent.
const PREVIOUS: u32 = 24;
const INSTANCE: u32 = 28;
/// The entry that resumes the handler, above two bits for the line that it is in.
const ENTRY_AND_LINE: u32 = 32;
const SITE: u32 = 36;
const _: () = assert!(SITE + 4 == WAIT_RECORD_BYTES);

/// What a record's key is.
#[derive(Clone, Copy)]
pub(crate) enum Line {
    Frame = 1,
    /// The bits of a time, which order as the time does.
    Time = 2,
    /// Due in this frame: its turn.
    Ready = 3,
}

pub(crate) struct Timers {
    heap: Region,
    /// By line; the first stands for no line.
    roots: [Cell<u32>; 4],
    turns: Cell<u64>,
}

impl Timers {
    pub fn new(heap: Region) -> Timers {
        Timers { heap, roots: Default::default(), turns: Cell::new(0) }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.iter().all(|root| root.get() == 0)
    }

    /// Gives the record of a starting instance its turn.
    pub fn register(&self, record: u32, instance: u32, entry: u32) {
        self.heap.set_u64(record + TURN, self.turns.replace(self.turns.get() + 1));
        self.heap.set_u32(record + INSTANCE, instance);
        self.heap.set_u32(record + ENTRY_AND_LINE, entry << 2);
    }

    pub fn sleep(&self, record: u32, line: Line, key: u64, site: u32) {
        self.heap.set_u32(record + SITE, site);
        self.insert(record, line, key);
    }

    /// The site of the wait, if the handler is waiting.
    pub fn waiting_at(&self, record: u32) -> Option<u32> {
        (self.line_of(record) != 0).then(|| self.heap.u32(record + SITE))
    }

    /// Makes ready every record of a line whose key is at most `now`.
    pub fn wake(&self, line: Line, now: u64) {
        while let Some(record) = self.first(line).filter(|&record| self.key(record) <= now) {
            self.cancel(record);
            self.insert(record, Line::Ready, self.heap.u64(record + TURN));
        }
    }

    /// Takes the ready record whose turn is next, and gives its instance and entry.
    pub fn next_ready(&self) -> Option<(u32, u32)> {
        let record = self.first(Line::Ready)?;
        self.cancel(record);
        Some((self.heap.u32(record + INSTANCE), self.heap.u32(record + ENTRY_AND_LINE) >> 2))
    }

    /// Takes a record out of its line, if it is in one.
    pub fn cancel(&self, record: u32) {
        let line = self.line_of(record);
        if line == 0 {
            return;
        }
        self.heap.set_u32(record + ENTRY_AND_LINE, self.heap.u32(record + ENTRY_AND_LINE) & !3);
        let (root, children) = (&self.roots[line], self.merge_siblings(self.heap.u32(record + CHILD)));
        if root.get() == record {
            return root.set(children);
        }
        let (previous, next) = (self.heap.u32(record + PREVIOUS), self.heap.u32(record + NEXT));
        self.link(previous, if self.heap.u32(previous + CHILD) == record { CHILD } else { NEXT }, next);
        root.set(self.merge(root.get(), children));
    }

    fn insert(&self, record: u32, line: Line, key: u64) {
        self.heap.set_u64(record + KEY, key);
        self.heap.set_u32(record + CHILD, 0);
        self.heap.set_u32(record + ENTRY_AND_LINE, self.heap.u32(record + ENTRY_AND_LINE) | line as u32);
        self.roots[line as usize].update(|root| self.merge(root, record));
    }

    fn first(&self, line: Line) -> Option<u32> {
        Some(self.roots[line as usize].get()).filter(|&root| root != 0)
    }

    fn key(&self, record: u32) -> u64 {
        self.heap.u64(record + KEY)
    }

    fn line_of(&self, record: u32) -> usize {
        self.heap.u32(record + ENTRY_AND_LINE) as usize & 3
    }

    fn link(&self, from: u32, field: u32, to: u32) {
        self.heap.set_u32(from + field, to);
        if to != 0 {
            self.heap.set_u32(to + PREVIOUS, from);
        }
    }

    fn merge(&self, a: u32, b: u32) -> u32 {
        if a == 0 || b == 0 {
            return a | b;
        }
        let (parent, child) = if self.key(b) < self.key(a) { (b, a) } else { (a, b) };
        self.link(child, NEXT, self.heap.u32(parent + CHILD));
        self.link(parent, CHILD, child);
        parent
    }

    /// Merges siblings in pairs from the first, then the pairs from the last, which keeps the heap shallow.
    fn merge_siblings(&self, mut first: u32) -> u32 {
        let (mut pairs, mut root) = (0, 0);
        while first != 0 {
            let second = self.heap.u32(first + NEXT);
            let rest = if second == 0 { 0 } else { self.heap.u32(second + NEXT) };
            let pair = self.merge(first, second);
            self.heap.set_u32(pair + NEXT, pairs);
            (pairs, first) = (pair, rest);
        }
        while pairs != 0 {
            let rest = self.heap.u32(pairs + NEXT);
            (root, pairs) = (self.merge(root, pairs), rest);
        }
        root
    }
}
