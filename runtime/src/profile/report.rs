//! What the profiler has measured, as data.

use super::ledger::FRAME_ROW;
use std::cmp::Reverse;
use std::time::Duration;

/// What [`World::profile`](crate::World::profile) gives. `Display` gives it as a table, with advice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The frames since the profiler started.
    pub frames: u64,
    /// How many of those the rows cover.
    pub timed_frames: u64,
    /// The time of all frames, with what the profiler added.
    pub time: Duration,
    /// The time of the longest, timed or not.
    pub worst_time: Duration,
    /// Its number.
    pub worst_frame: u64,
    /// All that has run in the timed frames, the slowest first.
    pub rows: Vec<ProfileRow>,
    /// The calls that were too early for the trace to keep.
    pub dropped_spans: u64,
    /// By the ids that spans have.
    pub(super) names: Vec<(RowKind, String)>,
    pub(super) spans: Vec<Span>,
}

/// The totals of one script, handler or native over the timed frames.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileRow {
    /// What it is.
    pub kind: RowKind,
    /// Such as `Door`, `Door: on Used in Shut` or `play`.
    pub name: String,
    /// The script that it is a part of; else empty.
    pub script: String,
    /// With its filter, and all that it calls.
    pub time: Duration,
    /// How often it ran, counting each instance.
    pub calls: u64,
    /// The instances that its filter was tested on. Those that a lookup skips are not among them.
    pub tested: u64,
    /// How many of those passed.
    pub passed: u64,
    /// Its most time in one frame.
    pub worst_time: Duration,
    /// The number of that frame.
    pub worst_frame: u64,
    /// How often the runtime called into it, for any number of instances.
    pub(super) batches: u64,
    pub(super) is_tick: bool,
    pub(super) has_guards: bool,
    pub(super) ends_waits: bool,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RowKind {
    /// A whole frame. Only traces and hooks have it.
    Frame,
    /// The sum of a script's handlers, turns and upkeep.
    Script,
    /// A handler as an event runs it, up to its next wait.
    Handler,
    /// A handler going on after a wait, which is also how a tree is ticked.
    Turns,
    /// Initial values and filter keys.
    Upkeep,
    /// A function of the host's.
    Native,
    /// A `tree`, with all below it, in all its uses. This and the next come from the compiler's `NodeProfiler`.
    Subtree,
    /// A statement, or a node of a graph or tree, with the natives that it calls.
    Node,
}

/// One call, in nanoseconds since the profiler started.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub row: u32,
    pub frame: u32,
    /// Its calls, and the instances tested.
    pub counts: [u32; 2],
    pub start: u64,
    pub length: u64,
}

impl Profile {
    /// The rows are by id.
    pub(super) fn of(mut rows: Vec<ProfileRow>, spans: Vec<Span>) -> Profile {
        let names = rows.iter().map(|row| (row.kind, row.name.clone())).collect();
        let timed_frames = rows[FRAME_ROW as usize].calls;
        rows.retain(|row| row.batches > 0 && row.kind != RowKind::Frame);
        rows.sort_by_key(|row| Reverse(row.time));
        Profile { timed_frames, rows, names, spans, ..Profile::default() }
    }

    /// A span's row is a position among these.
    #[doc(hidden)]
    pub fn add_nodes(&mut self, rows: Vec<ProfileRow>, spans: impl Iterator<Item = Span>) {
        self.spans.extend(spans.map(|span| Span { row: span.row + self.names.len() as u32, ..span }));
        self.names.extend(rows.iter().map(|row| (row.kind, row.name.clone())));
        self.rows.extend(rows.into_iter().filter(|row| row.calls > 0 || !row.time.is_zero()));
        self.rows.sort_by_key(|row| Reverse(row.time));
    }

    /// A row's part of the time of all scripts, from 0 to 1; for a node or subtree, of all nodes.
    pub fn share(&self, row: &ProfileRow) -> f64 {
        let kind = if row.kind.needs_hooks() { RowKind::Node } else { RowKind::Script };
        let whole: Duration = self.rows.iter().filter(|row| row.kind == kind).map(|row| row.time).sum();
        (row.time.as_nanos() as f64 / whole.as_nanos().max(1) as f64).min(1.0)
    }
}

impl ProfileRow {
    #[doc(hidden)]
    pub fn new(kind: RowKind, name: &str, script: &str) -> ProfileRow {
        ProfileRow {
            kind,
            name: name.into(),
            script: script.into(),
            time: Duration::ZERO,
            calls: 0,
            tested: 0,
            passed: 0,
            worst_time: Duration::ZERO,
            worst_frame: 0,
            batches: 0,
            is_tick: false,
            has_guards: false,
            ends_waits: false,
        }
    }

    /// The part of the instances tested that passed, from 0 to 1, if any was tested.
    pub fn pass_rate(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.passed as f64 / self.tested as f64)
    }
}

impl RowKind {
    pub(super) fn needs_hooks(self) -> bool {
        matches!(self, RowKind::Subtree | RowKind::Node)
    }

    /// Its name in lower case.
    pub fn word(self) -> &'static str {
        ["frame", "script", "handler", "turns", "upkeep", "native", "subtree", "node"][self as usize]
    }
}
