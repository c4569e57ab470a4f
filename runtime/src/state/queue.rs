//! The first-in, first-out queue, and the chains that its entries belong to.

use crate::config::Config;
use crate::memory::{Carver, Copier, Heap, Region, Slots, record};
use std::cell::Cell;

/// A payload up to this size has room beside its entry.
pub(crate) const SMALL_PAYLOAD: u32 = 56;

record! {
    struct Entry {
        /// An object or an instance, as `kind` says.
        target: u64,
        /// The instance that queued it, its script and the site, for a fault to blame.
        source: u64,
        source_script: u32,
        site: u32,
        /// An event, or a script to despawn.
        subject: u32,
        next: u32,
        /// 0 for an entry that begins a chain.
        chain: u32,
        depth: u32,
        payload_size: u32,
        large_payload: u32,
        kind: u8,
        /// Set on a despawn that a storm must not drop.
        certain: u8,
    }
}

// The kinds of entry.
pub(crate) const BROADCAST: u8 = 0;
pub(crate) const TO_OBJECT: u8 = 1;
pub(crate) const TO_INSTANCE: u8 = 2;
pub(crate) const SPAWN: u8 = 3;
pub(crate) const SPAWN_NOT_URGENT: u8 = 4;
pub(crate) const DESPAWN_ON_OBJECT: u8 = 5;
pub(crate) const DESPAWN_INSTANCE: u8 = 6;

record! {
    /// What one post, `Tick` or spawn from the host has caused in this frame.
    struct Chain {
        spent: u64,
        /// What it has cost that no budget counts.
        work: u64,
        queued: u32,
        /// Entries that name it, and one more while it is running.
        holders: u32,
        reported: u8,
    }
}

/// Entries linked in order.
#[derive(Default)]
pub(crate) struct Line {
    first: Cell<u32>,
    last: Cell<u32>,
}

impl Line {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first.get() == 0
    }
}

/// The entry being delivered, which whatever is queued now descends from.
#[derive(Clone, Copy, Default)]
struct Cause {
    chain: u32,
    /// 0 while nothing is being delivered.
    next_depth: u32,
}

/// An entry that is in no line.
#[derive(Clone, Copy)]
pub(crate) struct Taken<'a> {
    index: u32,
    entry: &'a Entry,
}

impl std::ops::Deref for Taken<'_> {
    type Target = Entry;

    #[inline]
    fn deref(&self) -> &Entry {
        self.entry
    }
}

pub(crate) struct Queue {
    pub entries: Slots<Entry>,
    pub chains: Slots<Chain>,
    pub large: Heap,
    small: Region,
    pub now: Line,
    pub next_frame: Line,
    len: Cell<u32>,
    limit: u32,
    cause: Cell<Cause>,
}

impl Queue {
    pub fn new(carver: &mut Carver, config: &Config) -> Queue {
        // Past the limit there is one despawn for each instance, and the entry being delivered.
        let room = config.queue_entries + config.max_instances + 1;
        Queue {
            entries: Slots::new(carver, room),
            chains: Slots::new(carver, room + 1),
            large: Heap::new(carver, config.large_event_bytes),
            small: carver.region((room as usize + 1) * SMALL_PAYLOAD as usize),
            now: Line::default(),
            next_frame: Line::default(),
            len: Cell::new(0),
            limit: config.queue_entries,
            cause: Cell::default(),
        }
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        copier.stretches(self.small, &mut std::iter::once(0..(self.entries.ever_used() + 1) * SMALL_PAYLOAD));
        self.entries.copy(copier);
        self.chains.copy(copier);
        self.large.copy(copier);
        copier.ints(&[&self.now.first, &self.now.last, &self.next_frame.first, &self.next_frame.last, &self.len]);
    }

    /// Between runs, so that one long queue does not make every later snapshot large.
    #[inline]
    pub fn start_afresh_if_empty(&self) {
        if self.len.get() == 0 {
            self.entries.start_afresh();
            self.chains.start_afresh();
        }
    }

    /// In the order of their turns in the next frame.
    pub fn waiting(&self) -> impl Iterator<Item = Taken<'_>> {
        let at = |index: u32| (index != 0).then(|| self.taken(index));
        let all = move |line: &Line| std::iter::successors(at(line.first.get()), move |entry| at(entry.next.get()));
        all(&self.next_frame).chain(all(&self.now))
    }

    /// Gives an entry other fields, unless there is no room for them.
    pub fn refill(&self, entry: Taken<'_>, fields: &[u8]) -> bool {
        let (before, size) = (entry.payload_size.replace(0), fields.len() as u32);
        if before > SMALL_PAYLOAD {
            self.large.free(entry.large_payload.get(), before);
        }
        let Some(block) = (if size > SMALL_PAYLOAD { self.large.allocate(size) } else { Some(0) }) else {
            return false;
        };
        entry.large_payload.set(block);
        entry.payload_size.set(size);
        self.payload(entry, size).write(0, fields);
        true
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.len.get()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.len.get() >= self.limit
    }

    pub fn bytes_in_use(&self) -> u64 {
        let small = u64::from(self.entries.in_use() * SMALL_PAYLOAD);
        self.entries.bytes_in_use() + small + self.chains.bytes_in_use() + u64::from(self.large.used())
    }

    /// A new entry, whether or not the queue is at its limit.
    #[inline(always)]
    pub fn prepare(&self, kind: u8, subject: u32, target: u64, payload_size: u32) -> Option<Taken<'_>> {
        let entry = self.taken(self.entries.take()?);
        if payload_size > SMALL_PAYLOAD {
            let Some(block) = self.large.allocate(payload_size) else {
                self.entries.free(entry.index);
                return None;
            };
            entry.large_payload.set(block);
        }
        entry.kind.set(kind);
        entry.subject.set(subject);
        entry.target.set(target);
        entry.payload_size.set(payload_size);
        entry.certain.set(0);
        entry.chain.set(0);
        entry.depth.set(0);
        Some(entry)
    }

    /// An entry's payload, which has that size.
    #[inline]
    pub fn payload(&self, entry: Taken<'_>, size: u32) -> Region {
        if size > SMALL_PAYLOAD {
            self.large.bytes.part(entry.large_payload.get(), size)
        } else {
            self.small.part(entry.index * SMALL_PAYLOAD, size)
        }
    }

    /// Queues a prepared entry, one deeper than its cause if it has one.
    #[inline]
    pub fn submit(&self, entry: Taken<'_>) {
        if self.cause.get().next_depth != 0 {
            self.join_chain(&entry);
        }
        self.push(&self.now, entry);
    }

    fn join_chain(&self, entry: &Entry) {
        let mut cause = self.cause.get();
        if cause.chain == 0 {
            cause.chain = self.new_chain();
            self.cause.set(cause);
        }
        let chain = &self.chains[cause.chain];
        chain.queued.update(|queued| queued.saturating_add(1));
        chain.holders.update(|holders| holders + 1);
        entry.chain.set(cause.chain);
        entry.depth.set(cause.next_depth);
    }

    #[inline]
    pub fn push(&self, line: &Line, entry: Taken<'_>) {
        entry.next.set(0);
        let last = line.last.replace(entry.index);
        if line.first.get() == 0 { &line.first } else { &self.entries[last].next }.set(entry.index);
        self.len.update(|len| len + 1);
    }

    #[inline]
    pub fn pop(&self, line: &Line) -> Option<Taken<'_>> {
        let entry = self.taken(Some(line.first.get()).filter(|&index| index != 0)?);
        line.first.set(entry.next.get());
        self.len.update(|len| len - 1);
        Some(entry)
    }

    #[inline(always)]
    pub fn discard(&self, entry: Taken<'_>) {
        if entry.payload_size.get() > SMALL_PAYLOAD {
            self.large.free(entry.large_payload.get(), entry.payload_size.get());
        }
        self.release(entry.chain.get());
        self.entries.free(entry.index);
    }

    /// The payload of a small broadcast that begins a chain.
    #[inline(always)]
    pub fn hosts_broadcast(&self, entry: Taken<'_>) -> Option<Region> {
        let is_one =
            entry.kind.get() == BROADCAST && entry.chain.get() == 0 && entry.payload_size.get() <= SMALL_PAYLOAD;
        is_one.then(|| self.payload(entry, SMALL_PAYLOAD))
    }

    /// Such an entry holds nothing but its slot.
    #[inline(always)]
    pub fn discard_hosts_broadcast(&self, entry: Taken<'_>) {
        self.entries.free(entry.index);
    }

    /// Keeps, in order, the entries of a line that `keep` accepts, and discards the rest.
    pub fn retain(&self, line: &Line, keep: &mut dyn FnMut(Taken<'_>) -> bool) {
        let all = Line { first: line.first.take().into(), last: line.last.take().into() };
        while let Some(entry) = self.pop(&all) {
            if keep(entry) { self.push(line, entry) } else { self.discard(entry) }
        }
    }

    pub fn retain_all(&self, keep: &mut dyn FnMut(Taken<'_>) -> bool) {
        [&self.next_frame, &self.now].into_iter().for_each(|line| self.retain(line, keep));
    }

    /// Puts what waited for this frame ahead of newer entries, with its depth and its chain's counts at 0.
    pub fn start_frame(&self) {
        let Line { first, last } = &self.next_frame;
        if first.get() == 0 {
            return;
        }
        self.retain(&self.next_frame, &mut |entry| {
            entry.depth.set(0);
            self.chains[entry.chain.get()].queued.set(0);
            self.chains[entry.chain.get()].spent.set(0);
            self.chains[entry.chain.get()].work.set(0);
            true
        });
        if self.now.first.get() == 0 {
            self.now.last.set(last.get());
        }
        self.entries[last.get()].next.set(self.now.first.replace(first.take()));
    }

    /// Runs `deliver` as the cause of whatever it queues. `totals` gives the budget spent so far, and the work.
    #[inline(always)]
    pub fn caused_by(&self, chain: u32, depth: u32, totals: impl Fn() -> [u64; 2], deliver: impl FnOnce()) {
        self.cause.set(Cause { chain, next_depth: depth.saturating_add(1) });
        let [spent, work] = totals();
        deliver();
        if let ended @ 1.. = self.cause.take().chain {
            let [spent_now, work_now] = totals();
            self.charge(ended, spent_now.wrapping_sub(spent), work_now - work, chain == 0);
        }
    }

    #[inline(never)]
    fn charge(&self, chain: u32, spent: u64, work: u64, has_begun_now: bool) {
        self.chains[chain].spent.update(|total| total.saturating_add(spent));
        self.chains[chain].work.update(|total| total + work);
        if has_begun_now {
            self.release(chain);
        }
    }

    #[inline]
    fn taken(&self, index: u32) -> Taken<'_> {
        Taken { index, entry: &self.entries[index] }
    }

    fn new_chain(&self) -> u32 {
        let Some(index) = self.chains.take() else { unreachable!("there is room for a chain for each entry") };
        let chain = &self.chains[index];
        chain.spent.set(0);
        chain.work.set(0);
        chain.queued.set(0);
        chain.holders.set(1);
        chain.reported.set(0);
        index
    }

    #[inline]
    fn release(&self, index: u32) {
        if index != 0 {
            self.chains[index].holders.update(|holders| holders - 1);
            if self.chains[index].holders.get() == 0 {
                self.chains.free(index);
            }
        }
    }
}
