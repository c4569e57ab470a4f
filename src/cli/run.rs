//! `cuewire run`.

use super::console::Console;
use super::{Backend, Failure, Paths, Play};
use crate::diagnostic::nearest;
use crate::headless::{Headless, MAX_FRAMES, Summary};
use cuewire_runtime::{MemoryUse, Program};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(super) fn run(paths: &Paths, play: &Play, main: &str, stats: bool, console: &Arc<Console>) -> Result<(), Failure> {
    let is_library = |path: &PathBuf| {
        path.extension().is_some_and(|extension| {
            ["so", "dll", "o", "obj"].iter().any(|built| extension.eq_ignore_ascii_case(built))
        })
    };
    let program = match &paths.paths[..] {
        paths
            if paths.iter().any(is_library)
                && (paths.len() > 1 || matches!(play.backend, Some(Backend::Interp | Backend::JitUnoptimised))) =>
        {
            return Err(Failure::Usage("a built library is run on its own, and as the machine code that it is".into()));
        }
        [library] if is_library(library) => Program::open(library)?,
        _ => play.program(&paths.compile(false, console)?)?,
    };
    require_script(&program, main)?;
    let mut headless = Headless::new(&program, play.settings(), console.clone())?;
    headless.spawn_on_main(main)?;
    let mut summary = headless.play()?;
    if summary.gave_up {
        console.error("gave_up", &gave_up(&headless));
    }
    if stats {
        console.note(&statistics(&mut summary, headless.world.memory(), console.is_json()));
    }
    if summary.gave_up || summary.counts.faults > 0 { Err(Failure::Faulted) } else { Ok(()) }
}

pub(super) fn gave_up(headless: &Headless) -> String {
    let (world, mut open) = (&headless.world, BTreeMap::<(String, String), (u32, String, String)>::new());
    world.for_each_wait(|wait| {
        let object = || world.path(wait.object).unwrap_or("none").to_owned();
        open.entry((wait.place.to_string(), wait.script.into()))
            .or_insert_with(|| (0, object(), wait.what.to_string()))
            .0 += 1;
    });
    let mut message = format!("gave up after {MAX_FRAMES} frames; to run a set number of frames, pass `--frames`");
    for ((place, script), (count, object, what)) in open {
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        message += &format!("\n  `{script}` on {object}{others} still waits at {place}, for {what}");
    }
    match world.memory().queued {
        0 => message,
        queued => format!("{message}\n  the queue still holds {queued}"),
    }
}

fn require_script(program: &Program, name: &str) -> Result<(), Failure> {
    if program.scripts().any(|script| script == name) {
        return Ok(());
    }
    let help = match nearest(name, program.scripts()) {
        Some(near) => format!("did you mean `--main {near}`?"),
        None => format!("add `script {name} {{ on Start {{ … }} }}`, or name another with `--main`"),
    };
    Err(Failure::CannotLoad(format!("there is no script named `{name}` to start with; {help}")))
}

fn statistics(summary: &mut Summary, memory: MemoryUse, as_json: bool) -> String {
    let (times, counts) = (&mut summary.frame_times, summary.counts);
    let mean = times.iter().sum::<Duration>() / times.len().max(1) as u32;
    times.sort();
    let percentile =
        |percent: usize| times.get((times.len() * percent).div_ceil(100).max(1) - 1).copied().unwrap_or_default();
    let [mean, median, p99, worst] =
        [mean, percentile(50), percentile(99), percentile(100)].map(|time| time.as_nanos() as f64 / 1000.0);
    let filtered = counts.listeners - counts.handlers_run;
    if as_json {
        return json!({"severity": "note", "code": "stats", "frames": summary.frames,
            "frame_us": {"mean": mean, "median": median, "p99": p99, "worst": worst},
            "events": counts.events, "listeners_filtered_out": filtered, "handlers_run": counts.handlers_run, "faults": counts.faults,
            "instances": memory.instances, "objects": memory.objects, "used_bytes": memory.used_bytes,
            "peak_bytes": summary.peak_bytes, "reserved_bytes": memory.reserved_bytes})
        .to_string();
    }
    let share = 100.0 * filtered as f64 / counts.listeners.max(1) as f64;
    let kib = |bytes: u64| bytes as f64 / 1024.0;
    [
        format!("frames                  {}", summary.frames),
        format!("frame time              mean {mean:.1} µs, median {median:.1} µs, 99th percentile {p99:.1} µs, worst {worst:.1} µs"),
        format!("events                  {}", counts.events),
        format!("listeners filtered out  {filtered} of {} ({share:.1}%)", counts.listeners),
        format!("handlers run            {}", counts.handlers_run),
        format!("faults                  {}", counts.faults),
        format!("memory                  {:.1} KiB in use by {} instances and {} objects", kib(memory.used_bytes), memory.instances, memory.objects),
        format!("                        {:.1} KiB at the end of the fullest frame; {} MiB of address space reserved", kib(summary.peak_bytes), memory.reserved_bytes >> 20),
    ]
    .join("\n")
}
