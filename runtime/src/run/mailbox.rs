//! What other threads share with a world: the types of its events, and a ring that they post into.
#![allow(unsafe_code)]

use super::finishes::Finishes;
use crate::error::{Error, ErrorKind};
use crate::memory::{Block, Region};
use crate::program::types::{Type, Types};
use crate::state::objects::ObjectSlot;
use crate::value::{Argument, Object, admit};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

// A record is a header, a target, then a payload padded to 8 bytes. The header is zero until the record is complete.
// Then it holds the record's size in its high half and its event in its low half.
const TARGET: u64 = 8;
const PAYLOAD: u64 = 16;
/// The event of a record that only fills room.
const NO_EVENT: u32 = u32::MAX;
/// How often the world yields to a poster that is in the middle of a record, before leaving it for the next run.
const PATIENCE: u32 = 1000;

pub(crate) struct EventType {
    pub name: String,
    pub signature: String,
    /// The hash of its signature, which has its name in it.
    pub key: u64,
    /// Known once a library has declared the event; the host may have done so first.
    pub payload: OnceLock<(Arc<Types>, Type)>,
}

/// Keeps the ring's two ends on different cache lines.
#[derive(Default)]
#[repr(align(64))]
struct Position(AtomicU64);

pub(crate) struct Mailbox {
    /// Event `n` is at `n - 1`: number 0 is `Tick`, which cannot be posted.
    events: boxcar::Vec<EventType>,
    ring: Region,
    objects: *const [ObjectSlot],
    reserved: Position,
    consumed: Position,
    pub finishes: Finishes,
    /// The world's whole block, kept here because a poster may outlive the world.
    pub block: Block,
}

// SAFETY: other threads touch only the atomic handles of objects, and the ring, where each byte has one owner at a time (see `post`).
unsafe impl Send for Mailbox {}
// SAFETY: as above.
unsafe impl Sync for Mailbox {}

impl Mailbox {
    pub fn new(block: Block, ring: Region, objects: *const [ObjectSlot]) -> Mailbox {
        Mailbox {
            events: boxcar::Vec::new(),
            ring,
            objects,
            reserved: Position::default(),
            consumed: Position::default(),
            finishes: Finishes::new(),
            block,
        }
    }

    pub fn declare(&self, event: EventType) -> u32 {
        self.events.push(event) as u32 + 1
    }

    pub fn event_count(&self) -> usize {
        self.events.count() + 1
    }

    #[inline]
    pub fn event(&self, number: u32) -> Result<&EventType, Error> {
        let event = number.checked_sub(1).and_then(|index| self.events.get(index as usize));
        event.ok_or(Error::fixed(ErrorKind::NotFound, "that is not an event of this world"))
    }

    /// The type of an event's fields, if it can be posted to that target.
    #[inline]
    pub fn postable(&self, number: u32, to: Option<Object>) -> Result<(&Types, Type), Error> {
        let event = self.event(number)?;
        let undeclared =
            || Error::new(ErrorKind::NotFound, format!("no script so far has declared the event `{}`", event.name));
        let (types, payload) = event.payload.get().ok_or_else(undeclared)?;
        // SAFETY: the table's length is a power of two, it is in the block, and only an atomic field is touched.
        let live = |to: Object| unsafe {
            &(*self.objects.cast::<ObjectSlot>().add(to.0 as u32 as usize & (self.objects.len() - 1))).live_handle
        };
        if to.is_some_and(|to| live(to).load(Ordering::Relaxed) != to.0) {
            Err(Error::STALE_OBJECT)
        } else {
            Ok((types, *payload))
        }
    }

    /// Posts without a lock. Moving `reserved` makes a record's bytes this thread's alone; writing its header
    /// hands them to the world, which zeroes them and hands them back by moving `consumed`.
    pub fn post(&self, number: u32, to: Option<Object>, fields: &dyn Argument) -> Result<(), Error> {
        let (types, payload) = self.postable(number, to)?;
        let (capacity, size) = (self.ring.len() as u64, PAYLOAD + u64::from(types[payload].size).next_multiple_of(8));
        if size > capacity / 2 {
            return Err(Error::fixed(
                ErrorKind::QueueFull,
                "the event is larger than half of the config's inbox_bytes",
            ));
        }
        let padding =
            |start: u64| Some(capacity - u64::from(self.offset(start))).filter(|&rest| rest < size).unwrap_or(0);
        let reserve = |start: u64| {
            let end = start + padding(start) + size;
            (end <= self.consumed.0.load(Ordering::Acquire) + capacity).then_some(end)
        };
        let start =
            self.reserved.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).or(Err(Error::QUEUE_FULL))?;
        if padding(start) > 0 {
            drop(Record { mailbox: self, start, size: padding(start), event: NO_EVENT });
        }
        let mut record = Record { mailbox: self, start: start + padding(start), size, event: NO_EVENT };
        self.ring.set_u64(self.offset(record.start + TARGET), to.unwrap_or_default().0);
        self.ring.edit(self.offset(record.start + PAYLOAD), types[payload].size, |room| {
            admit(fields, types, payload, room)
        })?;
        record.event = number;
        Ok(())
    }

    /// Marks the posts made so far.
    #[inline]
    pub fn end(&self) -> u64 {
        self.reserved.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn is_drained_to(&self, end: u64) -> bool {
        self.consumed.0.load(Ordering::Relaxed) >= end
    }

    /// Offers the posts up to `end` to `accept`, in order, until it refuses one. For the world's thread alone.
    #[inline]
    pub fn drain(&self, end: u64, mut accept: impl FnMut(u32, Object, &[u8]) -> bool) {
        let mut start = self.consumed.0.load(Ordering::Relaxed);
        let mut patience = PATIENCE;
        while start < end && patience > 0 {
            let header = self.header(start).load(Ordering::Acquire);
            let (size, event) = ((header >> 32) as u32, header as u32);
            if header == 0 {
                patience -= 1;
                std::thread::yield_now();
                continue;
            }
            let [target, payload] = [TARGET, PAYLOAD].map(|field| self.offset(start) + field as u32);
            if event != NO_EVENT
                && !accept(event, Object(self.ring.u64(target)), self.ring.view(payload, size - PAYLOAD as u32))
            {
                break;
            }
            self.ring.edit(self.offset(start), size, |record| record.fill(0));
            start += u64::from(size);
            self.consumed.0.store(start, Ordering::Release);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.consumed.0.load(Ordering::Relaxed) == self.reserved.0.load(Ordering::Relaxed)
    }

    /// The ring's length is a power of two.
    #[inline]
    fn offset(&self, position: u64) -> u32 {
        position as u32 & (self.ring.len() as u32 - 1)
    }

    fn header(&self, position: u64) -> &AtomicU64 {
        // SAFETY: records start on 8 bytes, and a header is only touched atomically until the world owns it.
        unsafe { AtomicU64::from_ptr(self.ring.address(self.offset(position), 8).cast()) }
    }
}

/// Reserved room. Dropping it completes it, so that an error or a panic cannot block the ring.
struct Record<'a> {
    mailbox: &'a Mailbox,
    start: u64,
    size: u64,
    event: u32,
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        self.mailbox.header(self.start).store(self.size << 32 | u64::from(self.event), Ordering::Release);
    }
}
