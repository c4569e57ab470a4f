//! What is put to a judge, and what comes back.

use super::player::Shown;
use super::record::Record;
use super::steps::Scenario;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub subject: Subject,
    /// Gives the scenario, if there is none yet.
    pub seed: u64,
    pub scenario: Option<Scenario>,
    /// What is compared with the interpreter.
    pub routes: Vec<Route>,
    /// Compare only what a conformance case does: the output, and the kinds and lines of faults.
    pub is_as_case: bool,
    pub wants_transcript: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Generated {
        text: String,
        form: Form,
    },
    /// The user's scripts, with text to add to them as one more file.
    Scripts {
        paths: Vec<PathBuf>,
        budget: u64,
        added: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Text,
    Converted,
    Tangled,
    /// The text is a graph's own.
    Json,
}

/// A way from source to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Route {
    /// No back end: all that comes before them.
    Checker,
    Interpreter,
    Jit,
    UnoptimisedJit,
    /// With hooks, at which every name is read.
    Hooked,
    Library,
    LibraryForV2,
    /// The text that a graph was converted from, on the interpreter.
    Text,
    /// Around each frame, the world goes into a snapshot and on to another back end.
    Snapshots,
    /// Around each frame, the same scripts are reloaded, or those with one more variable each.
    Reloads,
    /// The run is recorded, and replayed on another back end.
    Recording,
    /// Random edits are recompiled and reloaded. The interpreter has each compiled whole.
    Edits,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// Unless the program did not compile.
    pub scenario: Option<Scenario>,
    pub problem: Option<Problem>,
    /// A back end refused the program for a stated limit, so it was not compared.
    pub limit: Option<String>,
    pub covered: BTreeSet<String>,
    /// In the user's scripts, by place and kind.
    pub faults: BTreeMap<String, Shown>,
    pub handlers_run: u64,
    /// The interpreter's, if it was asked for.
    pub transcript: Vec<Record>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub route: Route,
    pub symptom: Symptom,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Symptom {
    /// The first record in which the interpreter and the route differ.
    Differs {
        expected: Option<Record>,
        got: Option<Record>,
    },
    Refuses(String),
    /// A promise that is not about agreeing with the interpreter.
    Breaks(String),
    Crashes(String),
    Hangs,
}

pub trait Judge {
    /// An error means that the trial could not be held at all.
    fn judge(&mut self, trial: &Trial) -> Result<Verdict, String>;
}

impl Route {
    pub const CHANGES: [Route; 4] = [Route::Snapshots, Route::Reloads, Route::Recording, Route::Edits];
}

impl Symptom {
    fn is_in_output(&self) -> bool {
        matches!(self, Symptom::Differs { expected, got } if expected.iter().chain(got).all(|record| record.output().is_some()))
    }
}

impl Problem {
    /// Whether shrinking has kept the same bug, as far as can be told.
    pub fn is_like(&self, other: &Problem) -> bool {
        let code = |message: &str| message.split(':').next().map(String::from);
        self.route == other.route
            && match (&self.symptom, &other.symptom) {
                (Symptom::Refuses(one), Symptom::Refuses(other)) => code(one) == code(other),
                (Symptom::Refuses(_), _) | (_, Symptom::Refuses(_)) => false,
                (own, other @ Symptom::Differs { .. }) if own.is_in_output() => other.is_in_output(),
                (Symptom::Hangs, other) => matches!(other, Symptom::Hangs | Symptom::Differs { .. }),
                // A stray write that crashed one program may only change a value in a smaller one.
                (_, other) => !matches!(other, Symptom::Hangs),
            }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Route::Checker => "the compiler",
            Route::Interpreter => "the interpreter",
            Route::Jit => "the JIT",
            Route::UnoptimisedJit => "the unoptimised JIT",
            Route::Hooked => "the build with hooks",
            Route::Library => "the built library",
            Route::LibraryForV2 => "the library built for x86-64-v2",
            Route::Text => "the text that the graph was converted from",
            Route::Snapshots => "a run that goes through snapshots",
            Route::Reloads => "a run that reloads the same scripts",
            Route::Recording => "a run that is recorded",
            Route::Edits => "a run that recompiles edits",
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (route, deed) =
            (self.route, |record: &Option<Record>| record.as_ref().map_or("does not".into(), Record::to_string));
        match &self.symptom {
            Symptom::Differs { expected, got } => {
                write!(out, "the interpreter {}\nbut {route} {}", deed(expected), deed(got))
            }
            Symptom::Refuses(error) => write!(out, "{route} refuses a program that should compile: {error}"),
            Symptom::Breaks(how) => write!(out, "{route} goes wrong: {how}"),
            Symptom::Crashes(how) => write!(out, "{route} crashes: {how}"),
            Symptom::Hangs => write!(out, "{route} does not finish"),
        }
    }
}
