//! What a graph looks like: the size of each node, where the nodes go, and pictures of them.

mod changes;
mod layout;
mod shape;
mod svg;

pub(crate) use changes::draw_changes;
pub(crate) use layout::lay_out;
pub(crate) use shape::Declarations;
pub(crate) use svg::draw;
