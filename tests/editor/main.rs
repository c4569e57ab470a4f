//! The graph editor's server, over HTTP. `editor/test` has the page, in a browser.

#[path = "../common/mod.rs"]
mod common;
mod encapsulating;
mod files;
mod guards;
mod served;
