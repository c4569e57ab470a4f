//! Posting events, from the world's thread or any other.

use crate::error::Error;
use crate::run::mailbox::Mailbox;
use crate::stage::Stage;
use crate::state::queue;
use crate::value::{Argument, Name, Object, Value, admit};
use std::marker::PhantomData;
use std::sync::Arc;

/// A Rust struct that stands for a script's event. `cuewire bindgen` writes these.
pub trait Event: Value {
    /// The event's name in the scripts.
    const NAME: &'static str;
}

/// An event of one world, from [`World::event`](crate::World::event).
pub struct EventId<T>(pub(crate) u32, pub(crate) Name, pub(crate) PhantomData<fn(&T)>);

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
    #[inline]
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

    /// The id holds the hash of the signature that it was checked against, so most posts need no other check.
    #[inline]
    fn post_typed<T: Event>(&self, event: EventId<T>, to: Option<Object>, fields: &T) -> Result<(), Error> {
        let (EventId(number, signature_hash, _), size) = (event, T::SIZE as u32);
        let plain =
            self.catalog.try_borrow().ok().and_then(|catalog| catalog.audiences.get(number as usize)?.plain_payload);
        let is_plain = plain == Some((signature_hash, size));
        if !is_plain || to.is_some_and(|to| self.objects.live(to).is_none()) {
            return self.post_fields(number, to, fields);
        }
        self.queue_event(entry_for(number, to), size, self.blame_host(), |room| {
            fields.write(room);
            Ok(())
        })
    }

    #[inline(never)]
    pub(crate) fn post_fields(&self, number: u32, to: Option<Object>, fields: &dyn Argument) -> Result<(), Error> {
        let (types, payload) = self.mailbox.postable(number, to)?;
        let fill = |room: &mut [u8]| admit(fields, types, payload, room);
        self.queue_event(entry_for(number, to), types[payload].size, self.blame_host(), fill)
    }
}

#[inline]
fn entry_for(event: u32, to: Option<Object>) -> (u8, u32, u64) {
    (if to.is_some() { queue::TO_OBJECT } else { queue::BROADCAST }, event, to.unwrap_or_default().0)
}
