//! Copying state to a snapshot and back. Each part of the state lists what it holds once, for both directions.

use super::{Pool, Region};
use std::cell::Cell;
use std::ops::Range;

pub(crate) enum Copier<'a> {
    /// Past the end of the buffer, it only counts.
    Taking { buffer: &'a mut [u8], len: usize },
    /// What is left of a snapshot that has been checked.
    Restoring(&'a [u8]),
}

impl<'a> Copier<'a> {
    pub fn is_restoring(&self) -> bool {
        matches!(self, Copier::Restoring(_))
    }

    #[inline]
    pub fn ints(&mut self, cells: &[&Cell<u32>]) {
        cells.iter().for_each(|cell| cell.set(self.int(cell.get())));
    }

    pub fn longs(&mut self, cells: &[&Cell<u64>]) {
        cells.iter().for_each(|cell| cell.set(self.long(cell.get())));
    }

    /// Gives the number that the snapshot has here.
    #[inline]
    pub fn int(&mut self, value: u32) -> u32 {
        u32::from_le_bytes(self.word(value.to_le_bytes()))
    }

    #[inline]
    pub fn long(&mut self, value: u64) -> u64 {
        u64::from_le_bytes(self.word(value.to_le_bytes()))
    }

    /// The first items of a pool, after which it holds zeros or nothing that matters.
    pub fn prefix<T>(&mut self, pool: &Pool<T>, in_use: u32) {
        let (region, before) = (pool.bytes(), in_use * size_of::<T>() as u32);
        if let Some(bytes) = self.prefix_to_restore(pool, in_use) {
            region.write(0, bytes);
            region.edit(bytes.len() as u32, before.saturating_sub(bytes.len() as u32), |rest| rest.fill(0));
        }
    }

    /// The same, except that the caller restores it.
    pub fn prefix_to_restore<T>(&mut self, pool: &Pool<T>, in_use: u32) -> Option<&'a [u8]> {
        self.bytes(pool.bytes().view(0, in_use * size_of::<T>() as u32))
    }

    /// Parts of a region. Restoring does not look at which are in use now.
    pub fn stretches(&mut self, region: Region, in_use: &mut dyn Iterator<Item = Range<u32>>) {
        loop {
            let stretch = if self.is_restoring() { None } else { in_use.next() }.unwrap_or(0..0);
            let (start, end) = (self.int(stretch.start), self.int(stretch.end));
            if end == 0 {
                return;
            }
            self.bytes(region.view(stretch.start, stretch.len() as u32))
                .into_iter()
                .for_each(|bytes| region.write(start, bytes));
        }
    }

    /// Takes some bytes with their length, or gives those that the snapshot has here.
    pub fn bytes(&mut self, bytes: &[u8]) -> Option<&'a [u8]> {
        let len = self.int(bytes.len() as u32) as usize;
        self.pass(bytes, len)
    }

    /// Takes some bytes, or gives `len` from the snapshot.
    #[inline]
    pub fn pass(&mut self, bytes: &[u8], len: usize) -> Option<&'a [u8]> {
        match self {
            Copier::Taking { buffer, len: taken } => {
                buffer.get_mut(*taken..*taken + bytes.len()).into_iter().for_each(|room| room.copy_from_slice(bytes));
                *taken += bytes.len();
                None
            }
            Copier::Restoring(rest) => rest.split_off(..len),
        }
    }

    #[inline]
    fn word<const N: usize>(&mut self, word: [u8; N]) -> [u8; N] {
        self.pass(&word, N).and_then(|bytes| bytes.first_chunk().copied()).unwrap_or(word)
    }
}
