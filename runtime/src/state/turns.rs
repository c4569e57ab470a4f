//! The instances that can wait, in spawn order, and which of them have a turn in step 2 of a frame.

use crate::memory::{Carver, Copier, Pool};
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
    /// The rank whose turn it is; outside step 2, past them all.
    current: Cell<u32>,
    /// The instance at that rank, or 0; and whether it wants a turn in the next step 2 too. Most do, and noting it here
    /// spares the next instance from waiting for a chain of loads.
    running: Cell<u32>,
    wants_another: Cell<bool>,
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
            current: Cell::new(u32::MAX),
            running: Cell::new(0),
            wants_another: Cell::new(false),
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
        if instance == self.running.get() {
            return self.wants_another.set(true);
        }
        self.upcoming().insert(self.ranks[instance as usize].get());
    }

    /// Gives it one in the step 2 that is running, unless its place there is past; and else in the next.
    pub fn wake_at_once(&self, instance: u32) {
        match self.ranks[instance as usize].get() {
            rank if rank > self.current.get() => self.due[(self.next.get() + 1) % 2].insert(rank),
            _ => self.wake(instance),
        }
    }

    #[inline]
    pub fn take_turns(&self, mut turn: impl FnMut(u32)) {
        let due = self.upcoming();
        if !due.is_used.get() {
            return;
        }
        self.next.update(|next| (next + 1) % 2);
        for (group, summary) in due.summary[..self.len.get().div_ceil(4096) as usize].iter().enumerate() {
            while let Some(word) = take_lowest(summary).map(|bit| group * 64 + bit) {
                let (bits, instances, mut again) = (&due.words[word], &self.instances[word * 64..], 0);
                while let Some(bit) = take_lowest(bits) {
                    self.current.set((word * 64 + bit) as u32);
                    self.running.set(instances[bit].get());
                    turn(instances[bit].get());
                    again |= u64::from(self.wants_another.take()) << bit;
                }
                self.upcoming().insert_all(word, again);
            }
        }
        due.is_used.set(false);
        self.current.set(u32::MAX);
        self.running.set(0);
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
