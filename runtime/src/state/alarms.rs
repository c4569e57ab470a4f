//! The earliest deadline of each instance on one clock. A sleeper costs nothing until then.

use super::wheel::{Moment, Wheel};
use crate::memory::{Carver, Copier, Pool, record};
use std::cell::Cell;
use std::hint::select_unpredictable;

/// The children of one parent fill a cache line.
const BRANCHES: usize = 4;

record! {
    struct Alarm {
        key: u64,
        instance: u32,
    }
}

pub(crate) const BYTES_PER_ALARM: u32 = (size_of::<Alarm>() + size_of::<u32>()) as u32;

/// What the wheel does not take goes in a heap with room for every instance, so that setting an alarm never fails.
pub(crate) struct Alarms {
    wheel: Wheel,
    heap: Pool<Alarm>,
    len: Cell<usize>,
    /// By instance: one more than its position in the heap, or 0.
    places: Pool<Cell<u32>>,
}

impl Alarms {
    pub fn new(carver: &mut Carver, instances: u32) -> Alarms {
        Alarms {
            wheel: Wheel::new(carver, instances),
            heap: carver.pool(instances as usize),
            len: Cell::new(0),
            places: carver.pool(instances as usize + 1),
        }
    }

    pub fn copy(&self, copier: &mut Copier<'_>, instances: u32) {
        let len = Cell::new(self.len.get() as u32);
        self.wheel.copy(copier, instances);
        copier.prefix(&self.heap, len.get());
        copier.prefix(&self.places, if len.get() == 0 { 0 } else { instances + 1 });
        copier.ints(&[&len]);
        self.len.set(len.get() as usize);
    }

    /// Makes an instance's alarm ring at a moment, unless it rings earlier.
    #[inline]
    pub fn set(&self, instance: u32, at: Moment) {
        if !self.wheel.try_set(instance, at) {
            self.set_in_heap(instance, at.key);
        }
    }

    /// Takes each alarm that is due.
    #[inline]
    pub fn ring(&self, now: Moment, wake: impl Fn(u32)) {
        self.wheel.ring(now, &wake);
        while let Some(first) = self.heap[..self.len.get()].first().filter(|first| first.key.get() <= now.key) {
            wake(first.instance.get());
            self.take_from_heap(first.instance.get());
        }
    }

    pub fn clear(&self, instance: u32) {
        self.wheel.clear(instance);
        self.take_from_heap(instance);
    }

    fn set_in_heap(&self, instance: u32, key: u64) {
        match self.position(instance) {
            Some(position) if self.heap[position].key.get() <= key => {}
            Some(position) => self.rise(position, key, instance),
            None => self.rise(self.len.replace(self.len.get() + 1), key, instance),
        }
    }

    fn take_from_heap(&self, instance: u32) {
        let Some(hole) = self.position(instance) else { return };
        self.places[instance as usize].set(0);
        self.len.update(|len| len - 1);
        let (rest, last) = (&self.heap[..self.len.get()], &self.heap[self.len.get()]);
        if hole == rest.len() {
            return;
        }
        // The last alarm is most likely a late one, so its place is sought from the bottom of the path of earliest children.
        let (mut position, mut moving) = (hole, (last.key.get(), last.instance.get()));
        while let Some(first) = Some(position * BRANCHES + 1).filter(|&first| first < rest.len()) {
            let child = |number: usize| (first + number).min(rest.len() - 1);
            let [a, b, c, d]: [_; BRANCHES] =
                std::array::from_fn(|number| (rest[child(number)].key.get(), child(number)));
            let earlier = |a: (u64, usize), b: (u64, usize)| select_unpredictable(b.0 < a.0, b, a);
            position = earlier(earlier(a, b), earlier(c, d)).1;
        }
        while position != hole && rest[position].key.get() > moving.0 {
            position = (position - 1) / BRANCHES;
        }
        while position != hole {
            let displaced = (rest[position].key.get(), rest[position].instance.get());
            self.put(position, moving.0, moving.1);
            (position, moving) = ((position - 1) / BRANCHES, displaced);
        }
        self.rise(hole, moving.0, moving.1);
    }

    pub fn bytes_in_use(&self) -> u64 {
        self.wheel.bytes_in_use() + self.len.get() as u64 * u64::from(BYTES_PER_ALARM)
    }

    fn position(&self, instance: u32) -> Option<usize> {
        (self.places[instance as usize].get() as usize).checked_sub(1)
    }

    fn rise(&self, mut hole: usize, key: u64, instance: u32) {
        while let Some(parent) = hole.checked_sub(1).map(|before| before / BRANCHES)
            && self.heap[parent].key.get() > key
        {
            self.put(hole, self.heap[parent].key.get(), self.heap[parent].instance.get());
            hole = parent;
        }
        self.put(hole, key, instance);
    }

    fn put(&self, position: usize, key: u64, instance: u32) {
        self.heap[position].key.set(key);
        self.heap[position].instance.set(instance);
        self.places[instance as usize].set(position as u32 + 1);
    }
}
