//! Alarms that ring soon, in a list for each tick of their clock, which is faster than a heap.

use crate::memory::{Carver, Copier, Pool, record};
use std::cell::Cell;

const TICKS: u64 = 256;
/// An alarm cannot leave its list early, so one that is cleared stays there with this key.
const CLEARED: u64 = u64::MAX;

record! {
    struct Link {
        /// 0 if it is in no list.
        key: u64,
        next: u32,
    }
}

/// A moment on a clock. A later key never has an earlier tick.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub key: u64,
    pub tick: u64,
}

pub(crate) struct Wheel {
    firsts: Pool<Cell<u32>>,
    /// By instance.
    links: Pool<Link>,
    /// No list is for an earlier tick.
    tick: Cell<u64>,
    /// Those that will ring, and those with the cleared ones.
    live: Cell<u32>,
    listed: Cell<u32>,
}

impl Wheel {
    pub fn new(carver: &mut Carver, instances: u32) -> Wheel {
        let (firsts, links) = (carver.pool(TICKS as usize), carver.pool(instances as usize + 1));
        Wheel { firsts, links, tick: Cell::new(0), live: Cell::new(0), listed: Cell::new(0) }
    }

    pub fn copy(&self, copier: &mut Copier<'_>, instances: u32) {
        let is_used = u32::from(self.listed.get() > 0);
        copier.prefix(&self.firsts, is_used * TICKS as u32);
        copier.prefix(&self.links, is_used * (instances + 1));
        copier.longs(&[&self.tick]);
        copier.ints(&[&self.live, &self.listed]);
    }

    /// Says whether the instance's alarm here now rings by then.
    #[inline]
    pub fn try_set(&self, instance: u32, at: Moment) -> bool {
        let link = &self.links[instance as usize];
        if link.key.get() != 0 {
            return link.key.get() <= at.key;
        }
        let fits = at.key != 0 && at.tick.wrapping_sub(self.tick.get()) < TICKS;
        if fits {
            link.key.set(at.key);
            link.next.set(self.first(at.tick).replace(instance));
            [&self.live, &self.listed].into_iter().for_each(|count| count.update(|count| count + 1));
        }
        fits
    }

    pub fn clear(&self, instance: u32) {
        let key = &self.links[instance as usize].key;
        if !matches!(key.get(), 0 | CLEARED) {
            key.set(CLEARED);
            self.live.update(|live| live - 1);
        }
    }

    #[inline]
    pub fn ring(&self, now: Moment, wake: impl Fn(u32)) {
        let since = self.tick.replace(now.tick);
        for tick in (since..=now.tick).take(TICKS as usize).take_while(|_| self.listed.get() > 0) {
            let mut next = self.first(tick).take();
            while let instance @ 1.. = next {
                let link = &self.links[instance as usize];
                next = link.next.get();
                match link.key.get() {
                    CLEARED => {}
                    key if key > now.key => {
                        link.next.set(self.first(tick).replace(instance));
                        continue;
                    }
                    _ => {
                        self.live.update(|live| live - 1);
                        wake(instance);
                    }
                }
                link.key.set(0);
                self.listed.update(|listed| listed - 1);
            }
        }
    }

    pub fn bytes_in_use(&self) -> u64 {
        u64::from(self.live.get()) * size_of::<Link>() as u64
    }

    fn first(&self, tick: u64) -> &Cell<u32> {
        &self.firsts[(tick % TICKS) as usize]
    }
}
