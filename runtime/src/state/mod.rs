//! The state of a world. It lives in the world's block, and holds offsets and indexes but no address.

pub(crate) mod actions;
pub(crate) mod alarms;
pub(crate) mod attached;
pub(crate) mod instances;
pub(crate) mod key_index;
pub(crate) mod objects;
pub(crate) mod paths;
mod places;
pub(crate) mod queue;
pub(crate) mod roster;
pub(crate) mod turns;
pub(crate) mod wheel;

/// A handle: the generation of a slot in the high half, its index in the low half.
pub(crate) fn handle(generation: u32, index: u32) -> u64 {
    u64::from(generation) << 32 | u64::from(index)
}
