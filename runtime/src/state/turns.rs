//! The instances that can wait, in spawn order, and which of them have a turn in step 2 of a frame.

use crate::memory::{Carver, Copier, Pool};
use crate::program::abi::Batch;
use std::cell::Cell;

/// Gaps are closed once they outnumber the instances by this many.
const SLACK: u32 = 64;

pub(crate) const BYTES_PER_INSTANCE: u32 = 2 * size_of::<u32>() as u32;

pub(crate) struct Turns {
    /// By rank; 0 for one that is gone.
    instances: Pool<Cell<u32>>,
    /// By instance.
    ranks: Pool<Cell<u32>>,
    len: Cell<u32>,
    live: Cell<u32>,
    /// Those due in the next step 2 to begin, and those still to come in the one that is running.
    due: [Ranks; 2],
    next: Cell<usize>,
    /// The first of the 64 ranks that are having their turns; outside step 2, past them all.
    first_rank: Cell<u32>,
    pub batch: Batch,
}

/// A bit for each rank, and a bit for each word of those that may have any set.
struct Ranks {
    words: Pool<Cell<u64>>,
    summary: Pool<Cell<u64>>,
    is_used: Cell<bool>,
}

impl Ranks {
    #[inline]
    fn insert(&self, rank: u32) {
        self.insert_all(rank as usize / 64, 1 << (rank % 64));
    }

    #[inline]
    fn insert_all(&self, word: usize, bits: u64) {
        if self.words[word].replace(self.words[word].get() | bits) == 0 && bits != 0 {
            self.summary[word / 64].update(|words| words | 1 << (word % 64));
            self.is_used.set(true);
        }
    }

    fn remove(&self, rank: u32) -> bool {
        let word = &self.words[rank as usize / 64];
        word.replace(word.get() & !(1 << (rank % 64))) != word.get()
    }
}

#[inline]
fn take_lowest(bits: &Cell<u64>) -> Option<usize> {
    let before = bits.get();
    bits.set(before & before.wrapping_sub(1));
    (before != 0).then_some(before.trailing_zeros() as usize)
}

impl Turns {
    pub fn new(carver: &mut Carver, instances: u32) -> Turns {
        let capacity = (2 * instances + SLACK + 1) as usize;
        let ranks = |()| Ranks {
            words: carver.pool(capacity.div_ceil(64)),
            summary: carver.pool(capacity.div_ceil(4096)),
            is_used: Cell::new(false),
        };
        Turns {
            due: [(); 2].map(ranks),
            instances: carver.pool(capacity),
            ranks: carver.pool(instances as usize + 1),
            len: Cell::new(0),
            live: Cell::new(0),
            next: Cell::new(0),
            first_rank: Cell::new(u32::MAX),
            batch: Batch {
                due: Cell::new(0),
                again: Cell::new(0),
                spent_before: Cell::new(0),
                current: Cell::new(0),
                must_stop: Cell::new(0),
                instances: [const { Cell::new(0) }; 64],
            },
        }
    }

    /// Between frames, only those due in the next step 2 are marked.
    pub fn copy(&self, copier: &mut Copier<'_>, instances: u32) {
        let (len, due) = (self.len.get(), self.upcoming());
        copier.prefix(&self.instances, len);
        copier.prefix(&self.ranks, if len == 0 { 0 } else { instances + 1 });
        copier.prefix(&due.words, len.div_ceil(64));
        copier.prefix(&due.summary, len.div_ceil(4096));
        copier.ints(&[&self.len, &self.live]);
        due.is_used.set(due.is_used.get() || copier.is_restoring());
    }

    /// Starts again with these instances, each of which gets a turn.
    pub fn replace_all(&self, instances: impl Iterator<Item = u32>) {
        (0..self.len.take()).for_each(|rank| _ = self.upcoming().remove(rank));
        for instance in instances {
            self.append(instance);
            self.wake(instance);
        }
        self.live.set(self.len.get());
    }

    /// Puts a starting instance last. None starts during step 2's turns, so ranks may change.
    pub fn add(&self, instance: u32) {
        if self.len.get() >= 2 * self.live.get() + SLACK {
            self.close_gaps();
        }
        self.append(instance);
        self.live.update(|live| live + 1);
    }

    pub fn remove(&self, instance: u32) {
        let rank = self.ranks[instance as usize].get();
        self.instances[rank as usize].set(0);
        self.upcoming().remove(rank);
        self.live.update(|live| live - 1);
    }

    /// Gives an instance a turn in the next step 2 to begin.
    #[inline]
    pub fn wake(&self, instance: u32) {
        self.upcoming().insert(self.ranks[instance as usize].get());
    }

    /// Gives it one in the step 2 that is running, unless its place there is past; and else in the next.
    pub fn wake_at_once(&self, instance: u32) {
        match self.ranks[instance as usize].get() {
            rank if rank > self.first_rank.get() | self.batch.current.get() => {
                self.due[(self.next.get() + 1) % 2].insert(rank);
                self.end_batch();
            }
            _ => self.wake(instance),
        }
    }

    /// For when the runtime has something to do after the current turn.
    #[inline]
    pub fn end_batch(&self) {
        self.batch.must_stop.set(1);
    }

    /// `turns` is shown 64 ranks, with a bit for each that is due. It gives the first one or more of those their turns.
    #[inline]
    pub fn take_turns(&self, mut turns: impl FnMut(&[Cell<u32>], u64)) {
        let due = self.upcoming();
        if !due.is_used.get() {
            return;
        }
        self.next.update(|next| (next + 1) % 2);
        for (group, summary) in due.summary[..self.len.get().div_ceil(4096) as usize].iter().enumerate() {
            while let Some(word) = take_lowest(summary).map(|bit| group * 64 + bit) {
                self.first_rank.set(word as u32 * 64);
                while let bits @ 1.. = due.words[word].get() {
                    turns(&self.instances[word * 64..], bits);
                    due.words[word].update(|bits| bits & !1 << self.batch.current.get());
                }
                self.upcoming().insert_all(word, self.batch.again.take());
            }
        }
        due.is_used.set(false);
        self.first_rank.set(u32::MAX);
    }

    pub fn in_order(&self) -> impl Iterator<Item = u32> {
        self.instances[..self.len.get() as usize].iter().map(Cell::get).filter(|&instance| instance != 0)
    }

    pub fn bytes_in_use(&self) -> u64 {
        u64::from(self.live.get() * BYTES_PER_INSTANCE)
    }

    #[inline]
    fn upcoming(&self) -> &Ranks {
        &self.due[self.next.get() % 2]
    }

    fn append(&self, instance: u32) {
        let rank = self.len.replace(self.len.get() + 1);
        self.instances[rank as usize].set(instance);
        self.ranks[instance as usize].set(rank);
    }

    fn close_gaps(&self) {
        for rank in 0..self.len.take() {
            if let instance @ 1.. = self.instances[rank as usize].get() {
                let is_due = self.upcoming().remove(rank);
                self.append(instance);
                is_due.then(|| self.wake(instance));
            }
        }
    }
}
