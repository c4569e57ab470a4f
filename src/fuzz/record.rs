//! What one run of a scenario did, in order.

use super::trial::Route;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// Past this many records, the rest are only counted.
const MAX_RECORDS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    /// The host took the step at this position.
    Step(usize),
    /// The world refused what the host asked.
    Refusal(String),
    Print(String),
    /// A native was called, with these arguments.
    Call(String),
    Fault {
        kind: String,
        line: u32,
        place: String,
        message: String,
    },
    /// After a frame. A global has no script.
    Variable {
        script: String,
        object: String,
        name: String,
        value: String,
    },
    /// After a frame: a state that an instance is in, or something that it waits for.
    Standing(String),
    /// After a frame: the budget spent so far, and the other counts.
    Totals {
        spent: u64,
        events: u64,
        others: String,
    },
    /// After a frame: the world's own hash of its state; or the hash of a save game.
    Hash(u64),
    /// A line of a reload's report, or its refusal.
    Change(String),
    /// How many records there was no room for.
    Rest(u64),
}

#[derive(Default)]
pub(super) struct Transcript(pub Vec<Record>);

impl Transcript {
    pub fn add(&mut self, record: impl FnOnce() -> Record) {
        match (self.0.len(), self.0.last_mut()) {
            (_, Some(Record::Rest(count))) => *count += 1,
            (MAX_RECORDS, _) => self.0.push(Record::Rest(1)),
            _ => self.0.push(record()),
        }
    }
}

impl Record {
    /// The line that `cuewire run` writes to standard output for it.
    pub fn output(&self) -> Option<String> {
        match self {
            Record::Print(line) => Some(line.clone()),
            Record::Call(call) => Some(format!("[host] {call}")),
            _ => None,
        }
    }

    pub fn fault_line(&self) -> Option<(u32, &str)> {
        if let Record::Fault { kind, line, .. } = self { Some((*line, kind)) } else { None }
    }

    /// Without what is rightly different on a route.
    pub fn compared_on(self, route: Route) -> Record {
        match (self, route) {
            (Record::Fault { kind, message, .. }, Route::Text) => {
                Record::Fault { kind, line: 0, place: String::new(), message }
            }
            // A graph keeps other locals across a wait.
            (Record::Hash(_), Route::Text) => Record::Hash(0),
            // Giving a new variable its value counts as an event.
            (Record::Totals { spent, others, .. }, Route::Reloads) => Record::Totals { spent, events: 0, others },
            (other, _) => other,
        }
    }
}

/// The kind of fault on each line; `None` if a line has two, since a case can mark only one.
pub(super) fn fault_marks(records: &[Record]) -> Option<BTreeMap<u32, &str>> {
    let faults = || records.iter().filter_map(Record::fault_line);
    let marks: BTreeMap<u32, &str> = faults().collect();
    faults().all(|(line, kind)| marks[&line] == kind).then_some(marks)
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Record::Step(_) => out.write_str("goes on to the host's next step"),
            Record::Refusal(error) => write!(out, "refuses the host: {error}"),
            Record::Print(line) => write!(out, "prints `{line}`"),
            Record::Call(call) => write!(out, "calls `{call}`"),
            Record::Fault { kind, place, message, .. } => write!(out, "faults `{kind}` at {place}: {message}"),
            Record::Variable { script, name, value, .. } if script.is_empty() => write!(out, "has `{name}` = {value}"),
            Record::Variable { script, object, name, value } => {
                write!(out, "has `{name}` = {value} in `{script}` on {object}")
            }
            Record::Standing(standing) => write!(out, "has {standing}"),
            Record::Totals { spent, events, others } => {
                write!(out, "ends the frame with budget spent: {spent}, events: {events}, {others}")
            }
            Record::Hash(hash) => write!(out, "has the hash {hash:016x}"),
            Record::Change(change) => write!(out, "reports `{change}`"),
            Record::Rest(count) => write!(out, "does {count} more things"),
        }
    }
}
