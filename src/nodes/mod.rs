//! What nodes there are, and how those of one document are joined.

mod catalogue;
mod homes;
mod kinds;
mod literal;
mod template;
mod wiring;

pub(crate) use catalogue::{catalogue, catalogue_entries};
pub(crate) use homes::{Home, homes};
pub(crate) use kinds::{Kind, Role, Slot, Slots};
pub(crate) use literal::Literal;
pub(crate) use template::{Piece, pieces, sentence_in};
pub(crate) use wiring::{End, Link, Node, Wiring};
