//! Posting events, from the world's thread or any other.

use crate::error::Error;
use crate::program::types::{Type, TypeInfo, Types};
use crate::run::mailbox::Mailbox;
use crate::stage::Stage;
use crate::state::queue;
use crate::value::{Argument, Name, Object, Value, expect_type, validated};
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

/// A Rust struct that stands for a script's event. `cuewire bindgen` writes these.
pub trait Event: Value {
    /// The event's name in the scripts.
    const NAME: &'static str;
}

/// An event of one world, from [`World::event`](crate::World::event).
pub struct EventId<T>(u32, u64, PhantomData<fn(&T)>);

/// How many checked ids a world remembers.
pub(crate) const TRUSTED_STAMPS: usize = 256;

impl<T: Event> EventId<T> {
    /// Its stamp is a hash, never 0, of all that a post is checked for. An id of another world may be posted too.
    pub(crate) fn new(number: u32, signature: &str) -> EventId<T> {
        let sizes = [number, T::SIZE as u32].map(u32::to_le_bytes);
        let stamp = sizes.as_flattened().iter().fold(Name::new(signature), |hash, &byte| hash.followed_by(byte));
        EventId(number, stamp.0.max(1), PhantomData)
    }
}

impl<T> Clone for EventId<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for EventId<T> {}

impl<T: Event> std::fmt::Debug for EventId<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "EventId({})", T::NAME)
    }
}

/// Posts to a world from any thread, with no lock. The posts join the queue when it next runs.
#[derive(Clone)]
pub struct Poster(pub(crate) Arc<Mailbox>);

impl Poster {
    /// Posts an event to every instance. If the inbox is full, the error's kind is `QueueFull`.
    pub fn post<T: Event>(&self, event: EventId<T>, fields: &T) -> Result<(), Error> {
        self.0.post(event.0, None, fields)
    }

    /// Posts an event to the instances on one object.
    pub fn post_to<T: Event>(&self, to: Object, event: EventId<T>, fields: &T) -> Result<(), Error> {
        self.0.post(event.0, Some(to), fields)
    }
}

impl Stage {
    /// Queues an event for every instance. From inside a native, it is one deeper in the same chain.
    #[inline(always)]
    pub fn post<T: Event>(&self, event: EventId<T>, fields: &T) -> Result<(), Error> {
        self.post_typed(event, None, fields)
    }

    /// Queues an event for the instances on one object.
    #[inline]
    pub fn post_to<T: Event>(&self, to: Object, event: EventId<T>, fields: &T) -> Result<(), Error> {
        self.post_typed(event, Some(to), fields)
    }

    /// A handle that other threads can post with.
    pub fn poster(&self) -> Poster {
        Poster(self.mailbox.clone())
    }

    /// An id is checked in full on its first post. After that its stamp is enough, unless its values need checking too.
    /// Nothing out of line is given the fields, so they can go from registers straight into the queue.
    #[inline(always)]
    fn post_typed<T: Event>(&self, event: EventId<T>, to: Option<Object>, fields: &T) -> Result<(), Error> {
        let EventId(number, stamp, _) = event;
        let is_trusted =
            self.trusted_stamp(number).get() == stamp && to.is_none_or(|to| self.objects.live(to).is_some());
        let to_validate = if is_trusted { None } else { self.check_post(number, stamp, to, expect_type::<T>)? };
        self.queue_event(
            entry_for(number, to),
            T::SIZE as u32,
            self.blame_host(),
            #[inline(always)]
            |room| {
                fields.write(room);
                match to_validate {
                    Some((types, payload)) => self.admit_post(number, to, types, payload, room),
                    None => Ok(()),
                }
            },
        )
    }

    #[inline]
    fn trusted_stamp(&self, event: u32) -> &Cell<u64> {
        &self.trusted_stamps[event as usize % TRUSTED_STAMPS]
    }

    /// Gives the type of the event's fields if they need validating, or recording.
    #[inline(never)]
    fn check_post(
        &self,
        number: u32,
        stamp: u64,
        to: Option<Object>,
        expect_type: fn(&TypeInfo) -> Result<(), Error>,
    ) -> Result<Option<(&Types, Type)>, Error> {
        let (types, payload) = self.mailbox.postable(number, to)?;
        expect_type(&types[payload])?;
        if types[payload].needs_validation || self.is_tapped.get() {
            return Ok(Some((types, payload)));
        }
        self.trusted_stamp(number).set(stamp);
        Ok(None)
    }

    #[inline(never)]
    fn admit_post(
        &self,
        number: u32,
        to: Option<Object>,
        types: &Types,
        payload: Type,
        room: &mut [u8],
    ) -> Result<(), Error> {
        validated(types, payload, room)?;
        self.is_tapped.get().then(|| self.note_post(number, to.unwrap_or_default(), room));
        Ok(())
    }

    pub(crate) fn post_fields(&self, number: u32, to: Option<Object>, fields: &dyn Argument) -> Result<(), Error> {
        let (types, payload) = self.mailbox.postable(number, to)?;
        let fill = |room: &mut [u8]| {
            fields.fill(&types[payload], room).and_then(|()| self.admit_post(number, to, types, payload, room))
        };
        self.queue_event(entry_for(number, to), types[payload].size, self.blame_host(), fill)
    }
}

#[inline]
fn entry_for(event: u32, to: Option<Object>) -> (u8, u32, u64) {
    (if to.is_some() { queue::TO_OBJECT } else { queue::BROADCAST }, event, to.unwrap_or_default().0)
}
