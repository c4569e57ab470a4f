//! The one block of memory that a world takes, and the ways it is divided.

mod block;
mod copier;
mod heap;
mod slots;

pub(crate) use block::{Block, Carver, Pool, Region, Zeroable, record};
pub(crate) use copier::Copier;
pub(crate) use heap::{GRAIN, Heap};
pub(crate) use slots::Slots;

/// For an `Index`, which would otherwise put the place of each of its callers in a game, in case of a panic.
#[inline(always)]
pub(crate) fn item<T>(items: &[T], index: u32) -> &T {
    &items[index as usize]
}
