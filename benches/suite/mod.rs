//! The workloads, the peers that run them, and the timing of one step. `docs/performance.md` gives the method.

pub mod compiling;
mod engine;
mod foreign;
pub mod scans;
mod scripts;
mod tools;

use engine::{Engine, Event};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    C,
    Jit,
    Aot,
    Interpreter,
    Lua52,
    Lua54,
    LuaJit,
    Luau,
}

/// Each with its name in a table, and on the command line.
pub const PEERS: [(Peer, &str, &str); 8] = [
    (Peer::C, "C", "c"),
    (Peer::Jit, "JIT", "jit"),
    (Peer::Aot, "AOT", "aot"),
    (Peer::Interpreter, "Interpreter", "interp"),
    (Peer::Lua52, "Lua 5.2", "lua52"),
    (Peer::Lua54, "Lua 5.4", "lua54"),
    (Peer::LuaJit, "LuaJIT", "luajit"),
    (Peer::Luau, "Luau", "luau"),
];

/// Pots, barrels, creatures and triggers.
pub type Counts = [i32; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Kernel,
    /// A step makes `NATIVE_CALLS`.
    Native,
    /// A step makes `ROUND_TRIPS`.
    RoundTrip,
    /// A step is a frame, in which this many of `WAITING` instances are resumed on average.
    Resume(u32),
    /// A step is a frame, in which each creature's tree is ticked.
    Trees,
    /// A step is a frame, whose events are aimed at the first `aimed` of each kind of instance.
    Level {
        counts: Counts,
        aimed: Counts,
        is_routed: bool,
    },
    /// A step starts the instances.
    Load(Counts),
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub title: &'static str,
    /// The stem of its files in `workloads`.
    pub stem: &'static str,
    pub kind: Kind,
}

/// Only LuaJIT does anything different in it.
const BATCHED: &str = "Level, routed in one call";
pub const NATIVE_CALLS: u32 = 10_000;
pub const ROUND_TRIPS: u32 = 1000;
pub const WAITING: u32 = 10_000;
const SLEEPERS: u32 = 100_000;
/// Each script in `sleepers.cw`, and its column.
pub const SLEEPS: [(Option<&str>, &str); 5] = [
    (None, "None"),
    (Some("OnTimer"), "On timers"),
    (Some("OnAction"), "On actions"),
    (Some("OnEvent"), "On events"),
    (Some("InState"), "In a state with no `Tick`"),
];
const LEVEL: Counts = [600, 200, 125, 175];
const TEN_LEVELS: Counts = [6000, 2000, 1250, 1750];
const HUNDRED_LEVELS: Counts = [60_000, 20_000, 12_500, 17_500];
/// A hundred times the 925 listeners on `== self`, and no more tickers.
const CROWDED_LEVEL: Counts = [69_300, 23_075, 125, 175];

pub const WORKLOADS: [Workload; 25] = [
    kernel("Hello world ×1000", "hello"),
    kernel("Sieve to 100,000", "sieve"),
    kernel("Mandelbrot 800×800", "mandelbrot"),
    kernel("N-body on vec3", "nbody"),
    kernel("Grid pathfinding", "pathfinding"),
    kernel("Sorting structs", "sorting"),
    kernel("Recursion", "recursion"),
    kernel("State machine", "machine"),
    kernel("List churn", "churn"),
    kernel("String formatting", "formatting"),
    kernel("Influence map", "influence"),
    Workload { title: "Native call", stem: "native", kind: Kind::Native },
    Workload { title: "Post to handler", stem: "round_trip", kind: Kind::RoundTrip },
    Workload { title: "Resuming in every frame", stem: "resume", kind: Kind::Resume(WAITING) },
    Workload { title: "Resuming from timers", stem: "timers", kind: Kind::Resume(WAITING / 8) },
    Workload { title: "1,000 creatures on a 100-node tree", stem: "creatures", kind: Kind::Trees },
    level("Level", LEVEL, LEVEL, false),
    level("Level, routed", LEVEL, LEVEL, true),
    level(BATCHED, LEVEL, LEVEL, true),
    level("Level ×10", TEN_LEVELS, TEN_LEVELS, false),
    level("Level ×10, routed", TEN_LEVELS, TEN_LEVELS, true),
    level("Level ×100", HUNDRED_LEVELS, HUNDRED_LEVELS, false),
    level("Level ×100, routed", HUNDRED_LEVELS, HUNDRED_LEVELS, true),
    level("Listeners ×100, routed", CROWDED_LEVEL, LEVEL, true),
    Workload { title: "Starting 1,000 instances", stem: "level", kind: Kind::Load([550, 180, 115, 154]) },
];

/// Only its memory is measured.
pub const STANDING: Workload = Workload { title: "Standing", stem: "standing", kind: Kind::Resume(0) };

const fn kernel(title: &'static str, stem: &'static str) -> Workload {
    Workload { title, stem, kind: Kind::Kernel }
}

const fn level(title: &'static str, counts: Counts, aimed: Counts, is_routed: bool) -> Workload {
    Workload { title, stem: "level", kind: Kind::Level { counts, aimed, is_routed } }
}

/// One peer's version of a workload.
trait Runner {
    fn setup(&mut self, counts: Counts);
    /// Delivers the events, then does the work or ticks.
    fn run(&mut self, events: &[Event]);
    /// Undoes `setup`, where that does not do so itself.
    fn clear(&mut self) {}
    /// The memory in use, with these events about to be delivered.
    fn bytes(&mut self, events: &[Event]) -> Option<u64>;
    fn engine(&self) -> &Engine;
}

/// A workload on a peer, ready to be timed.
pub struct Trial {
    runner: Box<dyn Runner>,
    kind: Kind,
    frames: Vec<Vec<Event>>,
    steps: usize,
}

impl Trial {
    pub fn new(workload: &Workload, peer: Peer) -> Trial {
        let mut runner: Box<dyn Runner> = match peer {
            Peer::Jit | Peer::Aot | Peer::Interpreter => Box::new(scripts::Scripts::new(workload, peer, "")),
            Peer::C => Box::new(foreign::Foreign::c(workload)),
            _ => Box::new(foreign::Foreign::lua(peer, &tools::lua_source(workload, peer))),
        };
        let frames = match workload.kind {
            Kind::Kernel | Kind::Native | Kind::Resume(_) | Kind::Trees => vec![Vec::new()],
            Kind::RoundTrip => vec![engine::hits(ROUND_TRIPS)],
            Kind::Level { counts, aimed, .. } => engine::frames(counts, aimed),
            Kind::Load(counts) => engine::frames(counts, counts),
        };
        runner.setup(if let Kind::Level { counts, .. } | Kind::Load(counts) = workload.kind { counts } else { [0; 4] });
        Trial { runner, kind: workload.kind, frames, steps: 0 }
    }

    /// The level on a back end of Cuewire, with `SLEEPERS` more instances of a script.
    pub fn with_sleepers(peer: Peer, script: Option<&str>) -> Trial {
        let workload = level("", LEVEL, LEVEL, true);
        let mut scripts = scripts::Scripts::new(&workload, peer, &tools::read("sleepers.cw"));
        scripts.setup(LEVEL);
        script.inspect(|script| scripts.add(script, SLEEPERS));
        Trial { runner: Box::new(scripts), kind: workload.kind, frames: engine::frames(LEVEL, LEVEL), steps: 0 }
    }

    pub fn step(&mut self) -> Duration {
        let events = &self.frames[self.steps % self.frames.len()];
        self.steps += 1;
        self.runner.engine().clear_log();
        if let Kind::Load(counts) = self.kind {
            self.runner.clear();
            let time = timed(|| self.runner.setup(counts)).0;
            self.runner.run(events);
            return time;
        }
        timed(|| self.runner.run(events)).0
    }

    /// Takes the first steps. Gives a hash of all that they told the engine, and the time of the last.
    pub fn checksum(&mut self) -> (u64, Duration) {
        let steps = match self.kind {
            Kind::Level { counts, .. } => (LEVEL[0] * 200 / counts[0]).max(3),
            Kind::Resume(_) => 40,
            // Enough to reach every leaf, and for the creatures to spread over the branches.
            Kind::Trees => 1000,
            _ => 1,
        };
        (0..steps).fold((0, Duration::ZERO), |(hash, _), _| {
            let time = self.step();
            (self.runner.engine().hash_of_log(hash), time)
        })
    }

    /// Takes a step that is not timed, and gives the memory in use at its start.
    pub fn bytes(&mut self) -> Option<u64> {
        self.steps += 1;
        self.runner.engine().clear_log();
        self.runner.bytes(&self.frames[self.steps % self.frames.len()])
    }
}

pub fn timed<R>(work: impl FnOnce() -> R) -> (Duration, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}
