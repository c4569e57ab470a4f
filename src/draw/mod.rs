//! What a graph looks like: the size of each node, where the nodes go, and pictures of them.

mod changes;
mod declared;
mod downward;
mod layout;
mod ports;
mod shape;
mod svg;
mod words;

pub(crate) use changes::draw_changes;
pub(crate) use declared::Declarations;
pub(crate) use layout::{areas, lay_out, lay_out_part};
pub(crate) use ports::Port;
pub(crate) use shape::{Area, Shape, shapes};
pub(crate) use svg::draw;
