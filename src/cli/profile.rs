//! `cuewire run --profile`.

use super::Failure;
use super::console::Console;
use crate::files;
use crate::headless::{Headless, Output};
use crate::profile::NodeProfiler;
use clap::{Args, ValueEnum};
use cuewire_runtime::{Fault, Profile, ProfileOptions, ProfileRow, Program, World};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// For each of a trace's two tracks. Together they are about 35 MB of JSON.
const TRACE_SPANS: u32 = 100_000;
/// No frame with hooks begins after this long.
const PATIENCE: Duration = Duration::from_secs(10);

/// The second run would only say everything again.
pub(super) struct Silence;

impl Output for Silence {
    fn print(&self, _: &str, _: bool) {}
    fn fault(&self, _: &Fault<'_>, _: i32) {}
}

#[derive(Args)]
#[group(conflicts_with = "debug")]
pub(super) struct Profiling {
    /// Afterwards, write where the time went to standard error
    #[arg(long, value_enum, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    profile: Option<Mode>,
    /// Profile, and write a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub profile_trace: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// As `handlers`, and then play the same frames again with hooks, to time nodes and subtrees
    All,
    /// Time handlers and natives in every frame
    Handlers,
    /// Time them in one frame out of 16
    Sampled,
}

impl Profiling {
    pub fn is_on(&self) -> bool {
        self.profile.is_some() || self.profile_trace.is_some()
    }

    pub fn start(&self, world: &mut World) -> Result<(), Failure> {
        let mut options = ProfileOptions::default();
        options.trace_spans = self.trace_spans();
        if self.profile != Some(Mode::Sampled) {
            options.one_frame_in = 1;
        }
        if self.is_on() {
            world.start_profiling(options)?;
        }
        Ok(())
    }

    /// Plays the frames again, in a world that `start` makes as the first was made.
    pub fn time_nodes(
        &self,
        frames: u64,
        console: &Console,
        start: impl FnOnce(&Program) -> Result<Headless, Failure>,
    ) -> Result<Option<NodeProfiler>, Failure> {
        if !self.is_on() || self.profile.is_some_and(|mode| mode != Mode::All) {
            return Ok(None);
        }
        let profiler = NodeProfiler::new(console.sources(), self.trace_spans())?;
        let (mut headless, began) = (start(profiler.program())?, Instant::now());
        let played = headless.play(&mut |_, played| played < frames && began.elapsed() < PATIENCE)?.frames;
        if played < frames {
            let message =
                format!("hooks are slow, so nodes and subtrees were timed for {played} of the {frames} frames");
            console.changes("profile_cut", &message, &[]);
        }
        Ok(Some(profiler))
    }

    pub fn report(&self, world: &World, nodes: Option<NodeProfiler>, console: &Console) -> Result<(), Failure> {
        if !self.is_on() {
            return Ok(());
        }
        let mut profile = world.profile()?;
        nodes.iter().for_each(|nodes| nodes.add_to(&mut profile));
        console.note(&if console.is_json() { as_json(&profile) } else { profile.to_string() });
        if let Some(path) = &self.profile_trace {
            files::write_atomically(path, profile.trace().to_string().as_bytes(), false)?;
            if profile.dropped_spans > 0 && !console.is_json() {
                let dropped = profile.dropped_spans;
                console.note(&format!("\nthe trace has the last {TRACE_SPANS} calls, and not the {dropped} before"));
            }
        }
        Ok(())
    }

    fn trace_spans(&self) -> u32 {
        if self.profile_trace.is_some() { TRACE_SPANS } else { 0 }
    }
}

fn as_json(profile: &Profile) -> String {
    let row = |row: &ProfileRow| {
        json!({"kind": row.kind.word(), "name": row.name, "script": row.script, "ns": row.time.as_nanos() as u64,
            "calls": row.calls, "tested": row.tested, "passed": row.passed,
            "worst_ns": row.worst_time.as_nanos() as u64, "worst_frame": row.worst_frame})
    };
    json!({"severity": "note", "code": "profile", "frames": profile.frames, "timed_frames": profile.timed_frames,
        "ns": profile.time.as_nanos() as u64, "worst_ns": profile.worst_time.as_nanos() as u64,
        "worst_frame": profile.worst_frame, "dropped_spans": profile.dropped_spans,
        "rows": Vec::from_iter(profile.rows.iter().map(row)),
        "advice": Vec::from_iter(profile.advice().into_iter().map(|advice| advice.text))})
    .to_string()
}
