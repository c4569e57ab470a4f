//! A fixed pool of records, named by index and used again once freed.

use super::{Carver, Copier, Pool, Zeroable};
use std::cell::Cell;
use std::ops::Index;

/// Index 0 is never handed out, so that it can mean "none". Untouched slots cost no committed memory.
pub(crate) struct Slots<T> {
    records: Pool<T>,
    freed: Pool<Cell<u32>>,
    freed_count: Cell<u32>,
    ever_used: Cell<u32>,
    limit: u32,
}

impl<T: Zeroable> Slots<T> {
    pub fn new(carver: &mut Carver, limit: u32) -> Self {
        Slots::padded(carver, limit, limit + 1)
    }

    /// Like `new`, but any index below `readable` may be read.
    pub fn padded(carver: &mut Carver, limit: u32, readable: u32) -> Self {
        let (records, freed) = (carver.pool(readable as usize), carver.pool(limit as usize));
        Slots { records, freed, freed_count: Cell::new(0), ever_used: Cell::new(0), limit }
    }

    /// A slot, holding whatever it held when it was freed.
    #[inline]
    pub fn take(&self) -> Option<u32> {
        if let Some(last) = self.freed_count.get().checked_sub(1) {
            self.freed_count.set(last);
            return Some(self.freed[last as usize].get());
        }
        (self.ever_used.get() < self.limit).then(|| {
            self.ever_used.update(|count| count + 1);
            self.ever_used.get()
        })
    }

    #[inline]
    pub fn free(&self, index: u32) {
        self.freed[self.freed_count.get() as usize].set(index);
        self.freed_count.update(|count| count + 1);
    }

    #[inline]
    pub fn all(&self) -> &[T] {
        &self.records
    }

    pub fn ever_used(&self) -> u32 {
        self.ever_used.get()
    }

    /// Forgets which slots have been used, when none is in use, so that a snapshot has none to copy.
    #[inline]
    pub fn start_afresh(&self) {
        self.ever_used.set(0);
        self.freed_count.set(0);
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        copier.prefix(&self.records, self.ever_used.get() + 1);
        self.copy_free_list(copier);
    }

    pub fn copy_free_list(&self, copier: &mut Copier<'_>) {
        copier.prefix(&self.freed, self.freed_count.get());
        copier.ints(&[&self.freed_count, &self.ever_used]);
    }

    pub fn records(&self) -> &Pool<T> {
        &self.records
    }

    pub fn in_use(&self) -> u32 {
        self.ever_used.get() - self.freed_count.get()
    }

    pub fn bytes_in_use(&self) -> u64 {
        u64::from(self.in_use()) * size_of::<T>() as u64
    }
}

impl<T: Zeroable> Index<u32> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        super::item(&self.records, index)
    }
}
