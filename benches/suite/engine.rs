//! The game that every peer is embedded in: its natives, and the events of its frames. See `workloads/peer.h`.
#![allow(unsafe_code)]

use super::Counts;
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

pub const DAMAGED: i32 = 0;
const ZONE_ENTERED: i32 = 1;
const EVENTS_PER_FRAME: usize = 100;
/// Too many for a branch predictor to learn.
const FRAMES: usize = 512;

#[repr(C)]
pub struct Engine {
    natives: [*const (); 4],
    log: RefCell<Vec<u8>>,
}

// SAFETY: the pointers are to functions.
unsafe impl Send for Engine {}

/// Objects are numbered from 1, in the order that they are spawned.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Event {
    pub kind: i32,
    pub target: i32,
    pub other: i32,
    pub amount: i32,
}

impl Engine {
    pub fn new() -> Engine {
        let natives = [Engine::print_bytes as _, Engine::report as _, Engine::play as _, Engine::add as _];
        Engine { natives, log: RefCell::new(Vec::with_capacity(1 << 20)) }
    }

    #[inline]
    pub fn print(&self, text: &[u8]) {
        let mut log = self.log.borrow_mut();
        log.extend_from_slice(text);
        log.push(b'\n');
    }

    extern "C" fn print_bytes(&self, text: *const u8, len: usize) {
        // SAFETY: the peers pass a string and its length.
        self.print(unsafe { std::slice::from_raw_parts(text, len) });
    }

    pub extern "C" fn report(&self, value: i32) {
        self.log.borrow_mut().extend(value.to_le_bytes());
    }

    pub extern "C" fn play(&self, object: i32, clip: i32) {
        self.report(object * 8 + clip);
    }

    extern "C" fn add(&self, a: i32, b: i32) -> i32 {
        add(a, b)
    }

    pub fn clear_log(&self) {
        self.log.borrow_mut().clear();
    }

    pub fn hash_of_log(&self, earlier: u64) -> u64 {
        let (log, mut hasher) = (self.log.borrow(), DefaultHasher::new());
        assert!(!log.is_empty(), "a step reported nothing");
        (earlier, &*log).hash(&mut hasher);
        hasher.finish()
    }
}

#[inline]
pub fn add(a: i32, b: i32) -> i32 {
    a.wrapping_add(b)
}

pub fn hits(count: u32) -> Vec<Event> {
    (0..count as i32).map(|amount| Event { kind: DAMAGED, target: 0, other: 0, amount }).collect()
}

/// Each event is for one of the instances that it may be aimed at, all equally likely.
pub fn frames(counts: Counts, aimed: Counts) -> Vec<Vec<Event>> {
    let first = |kind: usize| 1 + counts[..kind].iter().sum::<i32>();
    let targets: Vec<i32> = (0..4).flat_map(|kind| first(kind)..first(kind) + aimed[kind]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut event = || {
        let (target, other) = (targets[random.usize(..targets.len())], first(2) + random.i32(0..aimed[2]));
        let amount = if random.u32(..100) < 3 { 1000 } else { random.i32(1..=40) };
        Event { kind: if target < first(3) { DAMAGED } else { ZONE_ENTERED }, target, other, amount }
    };
    (0..FRAMES).map(|_| (0..EVENTS_PER_FRAME).map(|_| event()).collect()).collect()
}
