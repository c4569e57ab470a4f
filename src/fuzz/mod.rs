//! Differential fuzzing: one program and one scenario on every back end, and everything that they do compared.
//!
//! A trial is plain data, and is judged in a worker process. So wrong machine code cannot take the fuzzer down, and
//! a crash or a hang shrinks like any other difference.

mod campaign;
mod case;
mod changes;
mod compare;
mod coverage;
mod datum;
mod dice;
mod edits;
mod game;
mod generate;
#[cfg(any(test, feature = "fuzzing"))]
pub mod inputs;
mod judge;
mod mutants;
mod player;
mod record;
mod revisions;
#[cfg(any(test, feature = "fuzzing"))]
mod saves;
mod scenario;
mod scenes;
mod shrink;
mod standalone;
mod steps;
mod tangle;
#[cfg(test)]
mod tests;
mod trial;
mod variables;
mod worker;

pub(crate) use campaign::{Campaign, Finding, Stop};
pub(crate) use case::{case_files, replay_test};
pub(crate) use coverage::Coverage;
pub(crate) use record::Record;
pub(crate) use shrink::{shrink_fault, shrink_problem};
pub(crate) use trial::{Judge, Problem, Route, Subject, Trial};
pub(crate) use worker::{Worker, serve};
