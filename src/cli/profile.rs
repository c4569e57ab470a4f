//! `cuewire run --profile`.

use super::Failure;
use super::console::Console;
use crate::files;
use clap::{Args, ValueEnum};
use cuewire_runtime::{Profile, ProfileOptions, ProfileRow, World};
use serde_json::json;
use std::path::PathBuf;

/// About 35 MB of JSON.
const TRACE_SPANS: u32 = 250_000;

#[derive(Args)]
pub(super) struct Profiling {
    /// Afterwards, write where the time went to standard error
    #[arg(long, value_enum, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "exact")]
    profile: Option<Mode>,
    /// Profile, and write a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub profile_trace: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// Time handlers and natives in every frame
    Exact,
    /// Time them in one frame out of 16
    Sampled,
}

impl Profiling {
    pub fn is_on(&self) -> bool {
        self.profile.is_some() || self.profile_trace.is_some()
    }

    pub fn start(&self, world: &mut World) -> Result<(), Failure> {
        let mut options = ProfileOptions::default();
        options.trace_spans = if self.profile_trace.is_some() { TRACE_SPANS } else { 0 };
        if self.profile != Some(Mode::Sampled) {
            options.one_frame_in = 1;
        }
        if self.is_on() {
            world.start_profiling(options)?;
        }
        Ok(())
    }

    pub fn report(&self, world: &World, console: &Console) -> Result<(), Failure> {
        if !self.is_on() {
            return Ok(());
        }
        let profile = world.profile()?;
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
