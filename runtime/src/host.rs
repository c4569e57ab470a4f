//! What a world tells and asks its host.

use crate::fault::Fault;
use crate::stage::Stage;
use std::any::Any;

/// The game's side of a world. Every method has a default, and `()` is a host with only those.
pub trait Host: Any + Send {
    /// Text from `print`. A line of over 16 KiB comes in pieces, with `line_ends` set on the last.
    fn print(&self, text: &str, line_ends: bool) {
        print!("{text}{}", if line_ends { "\n" } else { "" });
    }

    /// A script did something wrong, and went on.
    fn fault(&self, fault: &Fault<'_>) {
        eprintln!("{}: fault[{}]: {fault}", fault.place, fault.kind);
    }

    /// The host's own id for the object at a path that the world does not know yet, if there is one.
    fn resolve(&self, _path: &str) -> Option<u64> {
        None
    }

    /// In place of [`resolve`](Self::resolve), for a host whose objects have GUIDs. Where both are given the GUID decides,
    /// since the object may have moved; either may be empty.
    ///
    /// An id makes the object known with this path and GUID. To give it the ones that it really has, call
    /// [`Stage::add_object_with_guid`] instead.
    fn resolve_with_guid(&self, _stage: &Stage, path: &str, _guid: &str) -> Option<u64> {
        self.resolve(Some(path).filter(|path| !path.is_empty())?)
    }

    /// A frame has ended. The counts cover everything since the frame before it ended.
    fn frame_ended(&self, _counts: &Counts) {}
}

impl Host for () {}

/// How much work a world has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct Counts {
    /// Events delivered, `Start`, `Stop` and `Tick` among them.
    pub events: u64,
    /// Times that an event reached a handler and an instance.
    pub listeners: u64,
    /// How many of those passed the `where` and ran.
    pub handlers_run: u64,
    /// Faults reported.
    pub faults: u64,
    /// Units of budget that handlers have used.
    pub budget_spent: u64,
}

impl Counts {
    pub(crate) fn since(self, earlier: Counts) -> Counts {
        Counts {
            events: self.events - earlier.events,
            listeners: self.listeners - earlier.listeners,
            handlers_run: self.handlers_run - earlier.handlers_run,
            faults: self.faults - earlier.faults,
            budget_spent: self.budget_spent.wrapping_sub(earlier.budget_spent),
        }
    }
}

/// How much of a world's memory holds something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Bytes taken when the world was made.
    pub reserved_bytes: u64,
    /// Bytes that hold instances, objects, globals, saved variables and queue entries now.
    pub used_bytes: u64,
    /// Instances that exist, started or not.
    pub instances: u64,
    /// Objects that exist.
    pub objects: u64,
    /// Entries in the queue.
    pub queued: u64,
}
