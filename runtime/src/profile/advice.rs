//! Pointing at handlers that do work for instances that have nothing to do. It goes by counts, so runs agree on it.

use super::report::{Profile, ProfileRow, RowKind};

/// For fewer instances at a time, no change is worth making.
const CROWD: u64 = 16;
const POOR_PASS_RATE: f64 = 0.25;

/// A handler that is worth a look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Advice<'a> {
    /// What is wrong with it.
    pub kind: AdviceKind,
    /// The handler.
    pub row: &'a ProfileRow,
    /// A sentence or two, which name it.
    pub text: String,
}

/// Why a handler is worth a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AdviceKind {
    /// It runs on every frame.
    Tick,
    /// Its `where` is tested on many instances in turn, and turns most away.
    PoorFilter,
    /// Each event runs it for many instances, and none is turned away.
    NoFilter,
}

impl Profile {
    /// The `Tick` handlers and the poor filters, the slowest first.
    pub fn advice(&self) -> Vec<Advice<'_>> {
        self.rows.iter().filter(|row| row.kind == RowKind::Handler).filter_map(|row| self.advice_on(row)).collect()
    }

    fn advice_on<'a>(&self, row: &'a ProfileRow) -> Option<Advice<'a>> {
        let (crowd, rate) = (row.tested / row.batches, row.pass_rate()?);
        let is_poor = row.has_guards && crowd >= CROWD && rate < POOR_PASS_RATE;
        let (kind, problem) = if row.is_tick && (row.calls > 0 || is_poor) {
            let [tests, runs] = [row.tested, row.calls].map(|count| count as f64 / self.timed_frames.max(1) as f64);
            let problem = format!(
                "is tested {tests:.1} times in a frame, and runs {runs:.1} times. \
                 Use an event or a `wait`, or keep it to a state that idle instances leave."
            );
            (AdviceKind::Tick, problem)
        } else if is_poor {
            let problem = format!(
                "tests {crowd} instances for each event, and {:.1}% pass. \
                 Compare a field with `self` or a param; `cuewire explain --filters` shows what is not batched.",
                100.0 * rate
            );
            (AdviceKind::PoorFilter, problem)
        } else if crowd >= CROWD && row.passed == row.tested && row.ends_waits {
            let problem = format!(
                "looks at all {crowd} instances on each event. Only a `where` on `self`, a param or a `let` skips any."
            );
            (AdviceKind::PoorFilter, problem)
        } else if crowd >= CROWD && row.passed == row.tested {
            let problem =
                format!("runs for all {crowd} instances on each event. If few need it, say which in a `where`.");
            (AdviceKind::NoFilter, problem)
        } else {
            return None;
        };
        let text = format!("`{}` ({:.0}% of script time) {problem}", row.name, 100.0 * self.share(row));
        Some(Advice { kind, row, text })
    }
}
