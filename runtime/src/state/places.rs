//! Where the instances that can wait are, by rank, so that generated code can go from one's turn to the next.
//!
//! It is only a cache, filled 64 ranks at a time, and is in no snapshot.

use crate::memory::{Carver, Pool};
use std::cell::Cell;

pub(crate) struct Places {
    /// By rank, the heap offset.
    offsets: Pool<Cell<u32>>,
    /// A bit for each rank whose script is not that of the instance before it.
    borders: Pool<Cell<u64>>,
    /// For each 64 ranks, the era in which they were filled in; or 0.
    eras: Pool<Cell<u64>>,
    era: Cell<u64>,
}

impl Places {
    pub fn new(carver: &mut Carver, ranks: usize) -> Places {
        let words = ranks.div_ceil(64);
        Places {
            offsets: carver.pool(words * 64),
            borders: carver.pool(words),
            eras: carver.pool(words),
            era: Cell::new(1),
        }
    }

    pub fn forget(&self, rank: u32) {
        self.eras[rank as usize / 64].set(0);
    }

    pub fn forget_all(&self) {
        self.era.update(|era| era + 1);
    }

    /// The offsets and borders of 64 ranks, which hold `instances`. `find` gives an instance's script and offset.
    #[inline]
    pub fn of(&self, word: usize, instances: &[Cell<u32>], find: impl Fn(u32) -> (u32, u32)) -> (&[Cell<u32>], u64) {
        let offsets = &self.offsets[word * 64..][..64];
        if self.eras[word].replace(self.era.get()) != self.era.get() {
            let (mut borders, mut before) = (0, None);
            for (bit, (instance, offset)) in
                instances.iter().zip(offsets).enumerate().filter(|(_, (instance, _))| instance.get() != 0)
            {
                let (script, data) = find(instance.get());
                offset.set(data);
                borders |= u64::from(before.replace(script) != Some(script)) << bit;
            }
            self.borders[word].set(borders);
        }
        (offsets, self.borders[word].get())
    }
}
