//! The sizes and limits a host chooses for a world.

use crate::error::{Error, ErrorKind};

/// Sizes and limits of a [`World`](crate::World). Start from [`Config::default`] and change fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Bytes for instances, filter keys, globals, saved variables and object paths. At most 2 GiB.
    pub heap_bytes: u32,
    /// How many instances can exist at once. At most 16,777,216.
    pub max_instances: u32,
    /// How many objects can exist at once. At most 16,777,216.
    pub max_objects: u32,
    /// How many entries the queue holds. At most 16,777,216.
    pub queue_entries: u32,
    /// Bytes for the fields of queued events that are larger than 56 bytes. At most 2 GiB.
    pub large_event_bytes: u32,
    /// Bytes for events posted from other threads that have not joined the queue yet. Rounded up to a power of two; at most 1 GiB.
    pub inbox_bytes: u32,
    /// The work a handler may do each time it starts; 0 for no limit.
    pub budget: u64,
    /// The depth past which a queue entry waits for the next frame.
    pub max_depth: u32,
    /// How many entries one chain may queue in a frame.
    pub storm_entries: u32,
    /// How many budgets one chain may spend in a frame.
    pub storm_budgets: u32,
    /// How many spawns that are not urgent start in one frame; 0 for no limit.
    pub starts_per_frame: u32,
    /// The seed of `random()` and `random_int()`.
    pub seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            heap_bytes: 16 << 20,
            max_instances: 65_536,
            max_objects: 65_535,
            queue_entries: 65_536,
            large_event_bytes: 4 << 20,
            inbox_bytes: 2 << 20,
            budget: 10_000_000,
            max_depth: 64,
            storm_entries: 1_000_000,
            storm_budgets: 10,
            starts_per_frame: 0,
            seed: 0,
        }
    }
}

impl Config {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let ranges: [(&str, u32, u32, u32); 8] = [
            ("heap_bytes", self.heap_bytes, 1024, 1 << 31),
            ("max_instances", self.max_instances, 1, 1 << 24),
            ("max_objects", self.max_objects, 1, 1 << 24),
            ("queue_entries", self.queue_entries, 1, 1 << 24),
            ("large_event_bytes", self.large_event_bytes, 1024, 1 << 31),
            ("inbox_bytes", self.inbox_bytes, 64, 1 << 30),
            ("storm_entries", self.storm_entries, 1, u32::MAX),
            ("storm_budgets", self.storm_budgets, 1, u32::MAX),
        ];
        match ranges.into_iter().find(|&(_, value, low, high)| value < low || value > high) {
            Some((name, value, low, high)) => Err(Error::new(
                ErrorKind::InvalidArgument,
                format!("the config's {name} is {value}; it must be from {low} to {high}"),
            )),
            None => Ok(()),
        }
    }
}
