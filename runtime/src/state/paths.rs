//! Object paths, stored once each and counted, so that saved variables can outlive their objects.
//!
//! GUIDs are kept here too, after their mark, and so are the descriptions of saved variables, which are not UTF-8.

use crate::memory::{Carver, Copier, Heap, Pool};
use crate::value::Name;
use std::cell::Cell;

// A path is a heap block with these fields, then its text and a zero byte.
const NEXT: u32 = 0;
const HOLDERS: u32 = 4;
const LEN: u32 = 8;
/// The slot of the live object at this path, or 0.
pub(crate) const OBJECT: u32 = 12;
/// The first saved variable under this path, or 0.
pub(crate) const SAVED: u32 = 16;
const TEXT: u32 = 20;

pub(crate) struct Paths {
    buckets: Pool<Cell<u32>>,
    /// How many buckets are in use. It grows with the paths, so that a small level touches few pages.
    width: Cell<usize>,
    count: Cell<usize>,
}

impl Paths {
    pub fn new(carver: &mut Carver, max_objects: u32) -> Paths {
        Paths {
            buckets: carver.pool((max_objects / 2).next_power_of_two() as usize),
            width: Cell::new(1),
            count: Cell::new(0),
        }
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        let numbers = [&self.width, &self.count].map(|number| Cell::new(number.get() as u32));
        copier.prefix(&self.buckets, numbers[0].get());
        copier.ints(&numbers.each_ref());
        self.width.set(numbers[0].get() as usize);
        self.count.set(numbers[1].get() as usize);
    }

    /// In no order.
    pub fn for_each(&self, heap: &Heap, visit: &mut dyn FnMut(u32)) {
        for mut path in self.buckets[..self.width.get()].iter().map(Cell::get) {
            while path != 0 {
                visit(path);
                path = heap.bytes.u32(path + NEXT);
            }
        }
    }

    pub fn find(&self, heap: &Heap, text: &[u8]) -> Option<u32> {
        let mut path = self.bucket(text).get();
        while path != 0 && bytes_of(heap, path) != text {
            path = heap.bytes.u32(path + NEXT);
        }
        (path != 0).then_some(path)
    }

    /// The path for a text, held once more.
    pub fn intern(&self, heap: &Heap, text: &[u8]) -> Option<u32> {
        let path = self.find(heap, text).or_else(|| {
            self.grow_if_full(heap);
            let size = TEXT + text.len() as u32 + 1;
            let path = heap.allocate(size)?;
            heap.bytes.edit(path, size, |bytes| bytes.fill(0));
            heap.bytes.set_u32(path + NEXT, self.bucket(text).replace(path));
            heap.bytes.set_u32(path + LEN, text.len() as u32);
            heap.bytes.write(path + TEXT, text);
            self.count.update(|count| count + 1);
            Some(path)
        })?;
        hold(heap, path);
        Some(path)
    }

    pub fn release(&self, heap: &Heap, path: u32) {
        let holders = heap.bytes.u32(path + HOLDERS) - 1;
        heap.bytes.set_u32(path + HOLDERS, holders);
        if holders > 0 {
            return;
        }
        let (bucket, next) = (self.bucket(bytes_of(heap, path)), heap.bytes.u32(path + NEXT));
        if bucket.get() == path {
            bucket.set(next);
        } else {
            let mut before = bucket.get();
            while heap.bytes.u32(before + NEXT) != path {
                before = heap.bytes.u32(before + NEXT);
            }
            heap.bytes.set_u32(before + NEXT, next);
        }
        self.count.update(|count| count - 1);
        heap.free(path, TEXT + heap.bytes.u32(path + LEN) + 1);
    }

    fn grow_if_full(&self, heap: &Heap) {
        let width = self.width.get();
        if self.count.get() < width || width == self.buckets.len() {
            return;
        }
        self.width.set(width * 2);
        for bucket in &self.buckets[..width] {
            let mut path = bucket.take();
            while path != 0 {
                let next = heap.bytes.u32(path + NEXT);
                heap.bytes.set_u32(path + NEXT, self.bucket(bytes_of(heap, path)).replace(path));
                path = next;
            }
        }
    }

    fn bucket(&self, text: &[u8]) -> &Cell<u32> {
        let hash = Name::of_bytes(text).0;
        &self.buckets[(hash ^ hash >> 32) as usize & (self.width.get() - 1)]
    }
}

pub(crate) fn hold(heap: &Heap, path: u32) {
    heap.bytes.set_u32(path + HOLDERS, heap.bytes.u32(path + HOLDERS) + 1);
}

pub(crate) fn text_of(heap: &Heap, path: u32) -> &str {
    str::from_utf8(bytes_of(heap, path)).unwrap_or_default()
}

pub(crate) fn bytes_of(heap: &Heap, path: u32) -> &[u8] {
    heap.bytes.view(path + TEXT, heap.bytes.u32(path + LEN))
}
