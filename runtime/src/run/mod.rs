//! Running programs against the state: loading, delivering events, starting and stopping instances.

pub(crate) mod actions;
pub(crate) mod audience;
pub(crate) mod by_name;
pub(crate) mod context;
mod dispatch;
mod enqueue;
mod finishes;
pub(crate) mod float_mode;
pub(crate) mod library;
mod lifecycle;
mod load;
pub(crate) mod mailbox;
mod members;
pub mod probe;
mod references;
pub(crate) mod report;
pub(crate) mod services;
pub(crate) mod storms;
pub mod supervision;
mod text;
pub(crate) mod waits;

pub(crate) use enqueue::Blame;
