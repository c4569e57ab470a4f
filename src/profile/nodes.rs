//! Timing each statement, node and subtree of a hooked build. The time from one hook to the next is that of the latest mark.

use super::{Spot, label, place, spot};
use crate::compile::Error;
use crate::hooks::{Call, Hooked, Listener, Sign, Table};
use crate::ir::{Level, Occasion};
use crate::source::Sources;
use cuewire_runtime::internal::Span;
use cuewire_runtime::{Profile, ProfileRow, Program, RowKind, Stage};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A build that times each statement, node and subtree, for one world at a time. It gives the same results as any other,
/// but is unoptimised and far slower, so its times are for ranking.
///
/// ```
/// use cuewire::runtime::{Config, Object, Profile, World};
///
/// let mut sources = cuewire::Sources::new();
/// sources.add("counter.cw", "script Counter { var ticks = 0; on Tick { ticks += 1 } }");
/// let profiler = cuewire::NodeProfiler::new(sources, 0)?;
///
/// let mut world = World::new(&Config::default(), ())?;
/// world.load(profiler.program())?;
/// world.spawn("Counter", Object::NONE, &[])?;
/// world.frame(1.0 / 30.0)?;
/// let mut profile = Profile::default();
/// profiler.add_to(&mut profile);
/// assert!(profile.rows.iter().any(|row| row.name.contains("ticks += 1") && row.calls == 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct NodeProfiler {
    program: Program,
    stopwatch: Arc<Stopwatch>,
}

#[derive(Default)]
pub(crate) struct Stopwatch(Mutex<Laps>);

#[derive(Default)]
struct Laps {
    accounts: Vec<Account>,
    /// By mark.
    owners: Vec<Owners>,
    /// For each call in progress: its latest mark, and the latest of a handler's, which says what trees it is in.
    calls: Vec<Option<[u32; 2]>>,
    lap_began: Option<Instant>,
    /// It is taken for what a hook costs.
    shortest_lap: u64,
    /// The sum of all laps, which is the trace's clock.
    clock: u64,
    /// The subtrees that are running, from the outermost, and then the node.
    open: Vec<Span>,
    spans: VecDeque<Span>,
    max_spans: usize,
}

/// Accounts, by position.
#[derive(Default)]
struct Owners {
    node: Option<u32>,
    /// The outermost first.
    trees: Vec<u32>,
    /// The one that the mark counts as a call of.
    begins: Option<u32>,
    is_in_handler: bool,
}

struct Account {
    spot: Spot,
    row: ProfileRow,
    total: Time,
    worst: Time,
    latest: (u64, Time),
}

#[derive(Clone, Copy, Default)]
struct Time {
    nanoseconds: u64,
    laps: u64,
}

impl NodeProfiler {
    /// Compiles the sources. It keeps that many of the latest nodes and subtrees to run, for [`Profile::trace`].
    pub fn new(sources: impl Into<Arc<Sources>>, trace_spans: u32) -> Result<NodeProfiler, Error> {
        let stopwatch = Arc::<Stopwatch>::default();
        let Hooked { program, table } = Hooked::compile(sources.into(), false, stopwatch.clone())?;
        *stopwatch.laps() = Laps { max_spans: trace_spans as usize, ..Laps::new(&table) };
        Ok(NodeProfiler { program, stopwatch })
    }

    /// What to load, or to reload a running world with.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Adds a row for each node and subtree that has run so far.
    pub fn add_to(&self, profile: &mut Profile) {
        let laps = self.stopwatch.laps();
        let row = |account: &Account| {
            let mut row = account.row.clone();
            [row.time, row.worst_time] = [account.total, account.worst].map(|time| time.net(laps.shortest_lap));
            row
        };
        profile.add_nodes(laps.accounts.iter().map(row).collect(), laps.spans.iter().copied());
    }
}

impl Stopwatch {
    pub fn new(table: &Table) -> Stopwatch {
        Stopwatch(Laps::new(table).into())
    }

    pub fn restart_lap(&self) {
        self.laps().lap_began.iter_mut().for_each(|began| *began = Instant::now());
    }

    pub fn node_times(&self) -> HashMap<Spot, Duration> {
        let laps = self.laps();
        let nodes = laps.accounts.iter().filter(|account| account.row.kind == RowKind::Node);
        nodes.map(|account| (account.spot, account.total.net(laps.shortest_lap))).collect()
    }

    fn laps(&self) -> MutexGuard<'_, Laps> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Stopwatch {
    fn hear(&self, sign: Sign, _: &Arc<Table>, calls: &[Call], stage: &Stage) {
        let (now, frame, laps) = (Instant::now(), stage.frame_number() as u32, &mut *self.laps());
        if let Some(began) = laps.lap_began {
            laps.charge((now - began).as_nanos() as u64, frame.into());
        }
        // A call is its caller's node until it has a mark of its own.
        laps.calls.resize(calls.len(), laps.calls.last().copied().flatten());
        if let (Sign::Mark(mark), Some(call)) = (sign, laps.calls.last_mut()) {
            let owners = &laps.owners[mark as usize];
            *call = Some([mark, call.filter(|_| !owners.is_in_handler).map_or(mark, |[_, outer]| outer)]);
            owners.begins.iter().for_each(|&account| laps.accounts[account as usize].row.calls += 1);
        }
        laps.reopen(frame);
        laps.lap_began = (!calls.is_empty()).then(Instant::now);
    }
}

impl Laps {
    fn new(table: &Table) -> Laps {
        let (sources, mut accounts, mut known) = (&*table.sources, Vec::new(), HashMap::new());
        let mut account = |kind: RowKind, level: &Level| {
            let origin = if kind == RowKind::Subtree { level.routine.origin } else { level.origin };
            *known.entry((kind as u8, spot(origin))).or_insert_with(|| {
                let name = match kind {
                    RowKind::Subtree => level.routine.name.to_string(),
                    _ => format!("{}  {}", place(sources, origin), label(sources, origin)),
                };
                let (total, worst, latest) = Default::default();
                accounts.push(Account {
                    spot: spot(origin),
                    row: ProfileRow::new(kind, &name, ""),
                    total,
                    worst,
                    latest,
                });
                accounts.len() as u32 - 1
            })
        };
        let owners = table.marks.iter().map(|mark| {
            let Some(own) = mark.levels.first().filter(|_| mark.occasion != Occasion::NewState) else {
                return Owners { is_in_handler: true, ..Owners::default() };
            };
            let trees = mark.levels.iter().rev().filter(|level| level.routine.is_tree);
            let trees = Vec::from_iter(trees.map(|level| account(RowKind::Subtree, level)));
            let node = (mark.occasion != Occasion::Start).then(|| account(RowKind::Node, own));
            let begins = match mark.occasion {
                Occasion::Start if own.routine.is_tree => trees.last().copied(),
                Occasion::Statement => node,
                _ => None,
            };
            Owners { node, trees, begins, is_in_handler: mark.levels.iter().any(|level| level.routine.is_handler) }
        });
        let owners = owners.collect();
        Laps { accounts, owners, shortest_lap: u64::MAX, ..Laps::default() }
    }

    fn charge(&mut self, nanoseconds: u64, frame: u64) {
        self.shortest_lap = self.shortest_lap.min(nanoseconds);
        self.clock += nanoseconds;
        for span in &self.open {
            let account = &mut self.accounts[span.row as usize];
            let in_frame = if account.latest.0 == frame { account.latest.1 } else { Time::default() }.plus(nanoseconds);
            (account.total, account.latest) = (account.total.plus(nanoseconds), (frame, in_frame));
            if in_frame.net(self.shortest_lap) >= account.worst.net(self.shortest_lap) {
                (account.worst, account.row.worst_frame) = (in_frame, frame);
            }
        }
    }

    /// Ends the spans that the latest call has left, and begins those that it has entered.
    fn reopen(&mut self, frame: u32) {
        let marks = self.calls.last().copied().flatten().map(|marks| marks.map(|mark| &self.owners[mark as usize]));
        let rows = marks.into_iter().flat_map(|[own, outer]| outer.trees.iter().copied().chain(own.node));
        let kept = self.open.iter().zip(rows.clone()).take_while(|(span, row)| span.row == *row).count();
        for span in self.open.drain(kept..).rev().filter(|_| self.max_spans > 0) {
            if self.spans.len() == self.max_spans {
                self.spans.pop_front();
            }
            self.spans.push_back(Span { length: self.clock - span.start, ..span });
        }
        self.open.extend(rows.skip(kept).map(|row| Span { row, frame, counts: [1, 0], start: self.clock, length: 0 }));
    }
}

impl Time {
    fn plus(self, nanoseconds: u64) -> Time {
        Time { nanoseconds: self.nanoseconds + nanoseconds, laps: self.laps + 1 }
    }

    fn net(self, cost_of_a_lap: u64) -> Duration {
        Duration::from_nanos(self.nanoseconds.saturating_sub(self.laps.saturating_mul(cost_of_a_lap)))
    }
}
