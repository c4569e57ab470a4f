//! The breakpoints that a client has set, and what comes of passing one.

use super::files::{Counting, Wanted};
use super::library::Library;
use super::targets::{Target, Trap};
use super::terms::Terms;
use super::view::View;
use serde_json::{Value, json};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Breakpoints {
    all: Vec<Breakpoint>,
    made: u64,
    /// Positions in `all`.
    traps: HashMap<Trap, Vec<usize>>,
}

struct Breakpoint {
    id: u64,
    target: Target,
    /// Or what is wrong with them.
    terms: Result<Terms, String>,
    hits: u64,
    /// What the client was last told of it.
    report: Value,
}

/// What comes of the breakpoints at one place.
#[derive(Default)]
pub(super) struct Outcome {
    pub stopping: Vec<u64>,
    pub is_by_name: bool,
    pub lines: Vec<String>,
}

impl Breakpoints {
    /// Replaces those of a file, or with `None` those by name, and gives the report of each.
    pub fn set(
        &mut self,
        file: Option<Wanted>,
        given: &[Value],
        libraries: &[Library],
        counting: Counting,
    ) -> Vec<Value> {
        self.all.retain(|old| match &old.target {
            Target::Line(its, _) => file.as_ref() != Some(its),
            Target::Name(_) => file.is_some(),
        });
        let kept = self.all.len();
        for given in given {
            let number = |name: &str| given[name].as_u64().unwrap_or(0).min(u32::MAX.into()) as u32;
            let by_name = || Target::Name(given["name"].as_str().unwrap_or_default().trim().into());
            let target =
                file.clone().map_or_else(by_name, |file| Target::Line(file, (number("line"), number("column"))));
            self.made += 1;
            self.all.push(Breakpoint { id: self.made, target, terms: Terms::of(given), hits: 0, report: Value::Null });
        }
        self.place(libraries, counting);
        self.all[kept..].iter().map(|new| new.report.clone()).collect()
    }

    /// Finds them all in the programs as they are now, and gives the reports that have changed.
    pub fn place(&mut self, libraries: &[Library], counting: Counting) -> Vec<Value> {
        let mut changed = Vec::new();
        self.traps.clear();
        for (position, breakpoint) in self.all.iter_mut().enumerate() {
            let found = breakpoint
                .terms
                .as_ref()
                .map_err(String::clone)
                .and_then(|_| breakpoint.target.find(libraries, counting));
            let mut report = match found {
                Ok((traps, report)) => {
                    traps.into_iter().for_each(|trap| self.traps.entry(trap).or_default().push(position));
                    report
                }
                Err(why) => json!({"verified": false, "message": why}),
            };
            report["id"] = breakpoint.id.into();
            changed.extend((report != breakpoint.report).then(|| report.clone()));
            breakpoint.report = report;
        }
        changed
    }

    pub fn is_set(&self, trap: &Trap) -> bool {
        self.traps.contains_key(trap)
    }

    /// A condition that cannot be worked out stops, and says why.
    pub fn pass(&mut self, trap: &Trap, view: &View<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        for &position in self.traps.get(trap).into_iter().flatten() {
            let Breakpoint { id, target, terms: Ok(terms), hits, .. } = &mut self.all[position] else { continue };
            match terms.condition.as_ref().map_or(Ok(true), |condition| condition.holds(view)) {
                Ok(false) => continue,
                Ok(true) => *hits += 1,
                Err(why) => {
                    outcome.lines.push(format!("in the breakpoint's condition, {why}"));
                    outcome.stopping.push(*id);
                    continue;
                }
            }
            match &terms.log {
                _ if terms.count.is_some_and(|(test, count)| !test(hits, &count)) => {}
                Some(log) => {
                    outcome.lines.push(log.text(view).unwrap_or_else(|why| format!("in the log message, {why}")))
                }
                None => {
                    outcome.stopping.push(*id);
                    outcome.is_by_name = matches!(target, Target::Name(_));
                }
            }
        }
        outcome
    }
}
