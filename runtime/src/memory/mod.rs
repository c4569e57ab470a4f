//! The one block of memory that a world takes, and the ways it is divided.

mod block;
mod copier;
mod heap;
mod slots;

pub(crate) use block::{Block, Carver, Pool, Region, Zeroable, record};
pub(crate) use copier::Copier;
pub(crate) use heap::{GRAIN, Heap};
pub(crate) use slots::Slots;
