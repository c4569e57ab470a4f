//! Things that take time: the host's side of actions, the rules of tracks and states, scenes, and the examples.

#[path = "../common/mod.rs"]
mod common;

mod examples;
mod hosts;
mod model;
mod plot;
mod rules;
mod scenes;
mod trees;
