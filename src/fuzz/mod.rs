//! Differential fuzzing: one program and one scenario on every back end, and everything that they do compared.
//!
//! A trial is plain data, and is judged in a worker process. So wrong machine code cannot take the fuzzer down, and
//! a crash or a hang shrinks like any other difference. What is public here is for the tests and `fuzz/`, and is no part of the API.
#![allow(private_interfaces)]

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
mod inputs;
mod judge;
mod mutants;
mod onlooker;
mod player;
mod record;
mod revisions;
mod saves;
mod scenario;
mod scenes;
mod shrink;
mod standalone;
mod steps;
mod tangle;
mod trial;
mod variables;
mod worker;

pub use campaign::{Campaign, Finding, Stop};
pub use case::case_files;
pub(crate) use case::replay_test;
pub use coverage::Coverage;
pub use dice::Dice;
pub use inputs::{generated, mutate, sample_save, try_input, try_save};
pub use judge::Court;
pub(crate) use record::Record;
pub(crate) use shrink::shrink_fault;
pub use shrink::shrink_problem;
pub use trial::{Form, Judge, Problem, Route, Subject, Trial, Verdict};
pub(crate) use worker::{Worker, serve};
