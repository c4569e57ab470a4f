//! Changing a running game: reloads, save games, snapshots and recordings.

#[path = "../common/mod.rs"]
mod common;
mod coverage;
mod game;
mod profiling;
mod recompiling;
mod reloads;
mod replays;
mod saves;
mod snapshots;
mod trees;
mod waits;
mod watching;
