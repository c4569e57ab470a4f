//! Saved variables: their records in the heap, fitting those to new scripts, and save games.

mod adoption;
pub mod file;
mod games;
pub(crate) mod records;
mod variables;

pub(crate) use adoption::{AdoptOnLoad, Rename};
pub(crate) use variables::SavedMember;
