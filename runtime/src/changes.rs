//! The report of what became of a world's state when scripts or a save game were loaded.

use crate::run::by_name::ByName;
use std::fmt::{self, Write};

/// What became of one variable, state, wait or queued event. `Display` gives it as a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What became of it.
    pub kind: ChangeKind,
    /// Its script; empty for a global or an event.
    pub script: String,
    /// Such as ``the variable `door.open` ``.
    pub subject: String,
    /// Empty if there is nothing to explain.
    pub reason: String,
    /// How many instances, saved entries or events this holds for.
    pub count: u32,
}

/// `Display` gives one word in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is as it was.
    Kept,
    /// It is kept but for a part.
    Cut,
    /// It is new, and has its initial value.
    Added,
    /// It could not be kept, and has its initial value.
    Reset,
    /// It is gone.
    Dropped,
    /// A waiting handler was cancelled under the old code.
    Cancelled,
    /// The same, and it was then run again under the new.
    Restarted,
    /// A saved entry for a script that is not loaded. It goes into the next save.
    Held,
    /// A saved entry that its script has no variable for. It goes into the next save.
    Unknown,
}

/// Those that differ only in their instance are counted as one.
#[derive(Default)]
pub(crate) struct Changes {
    pub list: Vec<Change>,
    positions: ByName<u32>,
    line: String,
}

impl Changes {
    pub fn add(&mut self, kind: ChangeKind, script: &str, subject: fmt::Arguments<'_>, reason: &str, count: u32) {
        self.line.clear();
        _ = write!(self.line, "{kind} {script} {subject} {reason}");
        if let Some(&position) = self.positions.get(&self.line) {
            self.list[position as usize].count += count;
        } else if count > 0 {
            *self.positions.entry(&self.line) = Some(self.list.len() as u32);
            self.list.push(Change {
                kind,
                script: script.into(),
                subject: subject.to_string(),
                reason: reason.into(),
                count,
            });
        }
    }

    /// For one value, from what `unpack` gave. Says whether any of it was kept.
    pub fn add_value(
        &mut self,
        script: &str,
        subject: fmt::Arguments<'_>,
        outcome: &Result<Option<String>, String>,
    ) -> bool {
        let (kind, reason) = match outcome {
            Ok(None) => (ChangeKind::Kept, ""),
            Ok(Some(loss)) => (ChangeKind::Cut, loss.as_str()),
            Err(why) => (ChangeKind::Reset, why.as_str()),
        };
        self.add(kind, script, subject, reason, 1);
        outcome.is_ok()
    }
}

impl ChangeKind {
    pub(crate) fn word(self) -> &'static str {
        ["kept", "cut", "added", "reset", "dropped", "cancelled", "restarted", "held", "unknown"][self as usize]
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.word())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.kind, self.subject)?;
        if !self.script.is_empty() {
            write!(out, " of `{}`", self.script)?;
        }
        if self.count > 1 {
            write!(out, ", {} times", self.count)?;
        }
        if self.reason.is_empty() { Ok(()) } else { write!(out, ": {}", self.reason) }
    }
}
