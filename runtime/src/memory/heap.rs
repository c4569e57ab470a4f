//! Blocks of any size inside a fixed region, named by offset.
//!
//! General allocators keep addresses or side tables; this one keeps offsets inside the world's block, so a
//! world can be copied. Blocks in use have no header: the caller gives the size back with the block.

use super::{Carver, Copier, Pool, Region};
use std::cell::Cell;

pub(crate) const GRAIN: u32 = 16;
/// Sizes below this many grains have a bin each; above it a bin covers a power of two.
const EXACT_BINS: u32 = 64;

/// A snapshot leaves out the inside of a free block of this size.
const HOLE_WORTH_SKIPPING: u32 = 512;

// A free block holds these, and its size again in its last four bytes.
const SIZE: u32 = 0;
const NEXT: u32 = 4;
const PREVIOUS: u32 = 8;

pub(crate) struct Heap {
    pub bytes: Region,
    /// One bit a grain, set on the first and last grain of each free block, so that neighbours can merge.
    free_edges: Pool<Cell<u64>>,
    bins: Pool<Cell<u32>>,
    filled_bins: Cell<u128>,
    /// Everything from here up is free. The first grain is never used, so offset 0 means "none".
    top: Cell<u32>,
    used: Cell<u32>,
}

impl Heap {
    pub fn new(carver: &mut Carver, len: u32) -> Heap {
        Heap {
            bytes: carver.region(len as usize),
            free_edges: carver.pool((len / GRAIN / 64 + 1) as usize),
            bins: carver.pool(128),
            filled_bins: Cell::new(0),
            top: Cell::new(GRAIN),
            used: Cell::new(0),
        }
    }

    pub fn used(&self) -> u32 {
        self.used.get()
    }

    /// A block of `size` bytes, which hold whatever was there before.
    pub fn allocate(&self, size: u32) -> Option<u32> {
        let size = size.max(1).checked_next_multiple_of(GRAIN)?;
        let block = self.take_surely_large_enough(size).or_else(|| self.take_from_top(size));
        let block = block.or_else(|| self.search_own_bin(size))?;
        self.used.update(|used| used + size);
        Some(block)
    }

    pub fn free(&self, mut block: u32, size: u32) {
        let mut size = size.max(1).next_multiple_of(GRAIN);
        self.used.update(|used| used - size);
        if self.is_free_edge(block - GRAIN) {
            block -= self.bytes.u32(block - 4);
            size += self.unlink(block);
        }
        if block + size == self.top.get() {
            return self.top.set(block);
        }
        if self.is_free_edge(block + size) {
            size += self.unlink(block + size);
        }
        self.link(block, size);
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        let (edge_words, mut start) = (self.top.get() / GRAIN / 64 + 1, 0);
        let holes = self.free_blocks().filter(|&(_, size)| size >= HOLE_WORTH_SKIPPING);
        let stretches = holes.map(|(block, size)| (block + GRAIN, block + size - 4)).chain([(self.top.get(), 0)]);
        copier.stretches(self.bytes, &mut stretches.map(|(end, next)| std::mem::replace(&mut start, next)..end));
        copier.prefix(&self.free_edges, edge_words);
        copier.prefix(&self.bins, self.bins.len() as u32);
        let halves = [self.filled_bins.get() as u64, (self.filled_bins.get() >> 64) as u64].map(Cell::new);
        copier.longs(&halves.each_ref());
        self.filled_bins.set(u128::from(halves[1].get()) << 64 | u128::from(halves[0].get()));
        copier.ints(&[&self.top, &self.used]);
    }

    /// The offset and size of each, in order.
    fn free_blocks(&self) -> impl Iterator<Item = (u32, u32)> {
        let mut grain = 0;
        std::iter::from_fn(move || {
            while grain < self.top.get() / GRAIN {
                let edges = self.free_edges[grain as usize / 64].get() >> (grain % 64);
                if edges == 0 {
                    grain = (grain + 1).next_multiple_of(64);
                    continue;
                }
                let block = (grain + edges.trailing_zeros()) * GRAIN;
                let size = self.bytes.u32(block + SIZE);
                grain = (block + size) / GRAIN;
                return Some((block, size));
            }
            None
        })
    }

    fn take_surely_large_enough(&self, size: u32) -> Option<u32> {
        let first = bin_of(size) + u32::from(size / GRAIN >= EXACT_BINS);
        let filled = self.filled_bins.get() >> first;
        (filled != 0).then(|| self.split(self.bins[(first + filled.trailing_zeros()) as usize].get(), size))
    }

    fn take_from_top(&self, size: u32) -> Option<u32> {
        let end = self.top.get().checked_add(size).filter(|&end| end as usize <= self.bytes.len())?;
        Some(self.top.replace(end))
    }

    fn search_own_bin(&self, size: u32) -> Option<u32> {
        let mut block = self.bins[bin_of(size) as usize].get();
        while block != 0 && self.bytes.u32(block + SIZE) < size {
            block = self.bytes.u32(block + NEXT);
        }
        (block != 0).then(|| self.split(block, size))
    }

    fn split(&self, block: u32, size: u32) -> u32 {
        let rest = self.unlink(block) - size;
        if rest > 0 {
            self.link(block + size, rest);
        }
        block
    }

    fn link(&self, block: u32, size: u32) {
        let bin = bin_of(size);
        let next = self.bins[bin as usize].replace(block);
        self.bytes.set_u32(block + SIZE, size);
        self.bytes.set_u32(block + NEXT, next);
        self.bytes.set_u32(block + PREVIOUS, 0);
        self.bytes.set_u32(block + size - 4, size);
        if next != 0 {
            self.bytes.set_u32(next + PREVIOUS, block);
        }
        self.filled_bins.update(|filled| filled | 1 << bin);
        self.mark_edges(block, size, true);
    }

    /// Takes a free block out of its bin, and gives its size.
    fn unlink(&self, block: u32) -> u32 {
        let [size, next, previous] = [SIZE, NEXT, PREVIOUS].map(|field| self.bytes.u32(block + field));
        if next != 0 {
            self.bytes.set_u32(next + PREVIOUS, previous);
        }
        if previous != 0 {
            self.bytes.set_u32(previous + NEXT, next);
        } else {
            self.bins[bin_of(size) as usize].set(next);
            if next == 0 {
                self.filled_bins.update(|filled| filled & !(1 << bin_of(size)));
            }
        }
        self.mark_edges(block, size, false);
        size
    }

    fn mark_edges(&self, block: u32, size: u32, free: bool) {
        for grain in [block / GRAIN, (block + size) / GRAIN - 1] {
            let bit = 1 << (grain % 64);
            self.free_edges[grain as usize / 64].update(|word| if free { word | bit } else { word & !bit });
        }
    }

    fn is_free_edge(&self, offset: u32) -> bool {
        let grain = offset / GRAIN;
        self.free_edges[grain as usize / 64].get() >> (grain % 64) & 1 != 0
    }
}

fn bin_of(size: u32) -> u32 {
    let grains = size / GRAIN;
    if grains < EXACT_BINS { grains } else { EXACT_BINS + (grains / EXACT_BINS).ilog2() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Block;

    #[test]
    fn blocks_never_overlap_and_all_room_comes_back() {
        const LEN: u32 = 1 << 18;
        let block = Block::map(1 << 20).unwrap();
        let heap = Heap::new(&mut block.carver(), LEN);
        let (mut live, mut seed, mut refused) = (Vec::new(), 1u64, 0);
        for round in 0..40_000u32 {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let random = (seed >> 33) as u32;
            if random % 5 < 3 {
                let size = 1 + (random >> 8) % if random.is_multiple_of(7) { 9000 } else { 200 };
                let Some(offset) = heap.allocate(size) else {
                    refused += 1;
                    continue;
                };
                heap.bytes.edit(offset, size, |bytes| bytes.fill(round as u8));
                live.push((offset, size, round as u8));
            } else if !live.is_empty() {
                let (offset, size, mark) = live.swap_remove((random >> 8) as usize % live.len());
                assert!(heap.bytes.view(offset, size).iter().all(|&byte| byte == mark));
                heap.free(offset, size);
            }
        }
        assert!(refused > 0, "the test never filled the heap");
        live.into_iter().for_each(|(offset, size, _)| heap.free(offset, size));
        assert_eq!(heap.used(), 0);
        assert_eq!(heap.allocate(LEN - GRAIN), Some(GRAIN));
        assert_eq!(heap.allocate(1), None);
    }
}
