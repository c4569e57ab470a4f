//! The instances that can wait, in spawn order, and which of them have a turn in step 2 of a frame.

use super::places::Places;
use crate::memory::{Carver, Copier, Pool};
use std::cell::Cell;

/// Gaps are closed once they outnumber the instances by this many.
const SLACK: u32 = 64;

pub(crate) const BYTES_PER_INSTANCE: u32 = 3 * size_of::<u32>() as u32;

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
    /// The rank whose turn it is, as last noted; outside step 2, past them all.
    current: Cell<u32>,
    places: Places,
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
            places: Places::new(carver, capacity),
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
        if copier.is_restoring() {
            due.is_used.set(true);
            self.forget_places();
        }
    }

    /// Starts again with these instances.
    pub fn replace_all(&self, instances: impl Iterator<Item = u32>) {
        (0..self.len.take()).for_each(|rank| _ = self.upcoming().remove(rank));
        for instance in instances {
            self.append(instance);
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

    pub fn wake_all(&self) {
        self.in_order().for_each(|instance| self.wake(instance));
    }

    /// Gives it one in the step 2 that is running, unless its place there is past; and else in the next.
    pub fn wake_at_once(&self, instance: u32) {
        match self.ranks[instance as usize].get() {
            rank if rank > self.current.get() => self.due[(self.next.get() + 1) % 2].insert(rank),
            _ => self.wake(instance),
        }
    }

    /// In step 2, the lowest bit of `due` is that of the instance whose turn it is.
    #[inline]
    pub fn note_current(&self, due: u64) {
        self.current.update(|rank| if rank == u32::MAX { rank } else { rank / 64 * 64 + due.trailing_zeros() });
    }

    /// For when instances have moved, or their scripts have new numbers.
    pub fn forget_places(&self) {
        self.places.forget_all();
    }

    /// `find` gives an instance's script and heap offset. `turns` is given the next instance that is due, the offsets of
    /// 64, and a bit for that one and for each of its script that follows. It gives the bits of those that have had their
    /// turns, and of those that want another.
    #[inline]
    pub fn take_turns(
        &self,
        find: impl Fn(u32) -> (u32, u32),
        mut turns: impl FnMut(u32, &[Cell<u32>], u64) -> [u64; 2],
    ) {
        let due = self.upcoming();
        if !due.is_used.get() {
            return;
        }
        self.next.update(|next| (next + 1) % 2);
        for (group, summary) in due.summary[..self.len.get().div_ceil(4096) as usize].iter().enumerate() {
            while let Some(word) = take_lowest(summary).map(|bit| group * 64 + bit) {
                self.current.set(word as u32 * 64);
                let instances = &self.instances[word * 64..self.len.get().max(word as u32 * 64) as usize];
                let ((offsets, borders), mut again) = (self.places.of(word, instances, &find), 0);
                while let bits @ 1.. = due.words[word].get() {
                    let (first, later) = (bits.trailing_zeros() as usize, borders & !1 << bits.trailing_zeros());
                    let [done, asking] = turns(instances[first].get(), offsets, bits & !later & later.wrapping_sub(1));
                    due.words[word].update(|bits| bits & !done);
                    again |= asking;
                }
                self.upcoming().insert_all(word, again);
            }
        }
        due.is_used.set(false);
        self.current.set(u32::MAX);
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
        self.places.forget(rank);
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
