//! `cuewire run`.

use super::console::Console;
use super::profile::{Profiling, Silence};
use super::trees::TreeTrace;
use super::watch::Watch;
use super::{Backend, Failure, Paths, Play};
use crate::diagnostic::nearest;
use crate::files::{self, Draft};
use crate::headless::{Headless, MAX_FRAMES, Output, Settings, Summary};
use crate::project::Project;
use crate::source::Sources;
use clap::Args;
use cuewire_runtime::{ChangeKind, MemoryUse, Program};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// By Ctrl-C, or a request to terminate.
pub(super) static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    play: Play,
    /// The script to spawn on `@main` [default: the project's, or `Main`]
    #[arg(long, value_name = "SCRIPT")]
    main: Option<String>,
    /// Spawn this script on `@main` too; may be given again
    #[arg(long, value_name = "SCRIPT")]
    spawn: Vec<String>,
    /// Start only what this scene places; may be given again [default: every scene]
    #[arg(long, value_name = "FILE")]
    scene: Vec<String>,
    /// Afterwards, write frame times, event counts and memory to standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    profiling: Profiling,
    /// After each frame, write the behaviour trees that have changed to standard error
    #[arg(long)]
    trace_trees: bool,
    /// Run in real time until Ctrl-C, and reload the scripts whenever they change
    #[arg(long)]
    watch: bool,
    /// Wait for a debugger to attach, and then run
    #[arg(long)]
    debug: bool,
    /// Start from this save game
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a save game at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Record the run, for `cuewire replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Run {
    pub fn execute(&self, console: &Arc<Console>) -> Result<(), Failure> {
        let (paths, backend) = (&self.paths.get()?, self.play.backend.unwrap_or_default());
        self.check_usage(paths, backend)?;
        let main = self.main.clone().or(Project::among(paths)?.and_then(|project| project.main));
        let mut watch =
            self.watch.then(|| Watch::new(paths, backend, main.as_deref(), self.play.dt, console)).transpose()?;
        let program = match &mut watch {
            Some(watch) => watch.first_program(),
            None if files::is_built(&paths[0]) => Program::open(&paths[0])?,
            None => self.play.program(&self.paths.compile(false, console)?)?,
        };
        let main = main_script(&program, main.as_deref()).map_err(Failure::CannotLoad)?;
        // A path that cannot be written is refused before the run, and not after it.
        self.save.iter().chain(&self.profiling.profile_trace).try_for_each(|path| Draft::new(path, false).map(drop))?;
        let mut headless = self.start(&program, main, console, true)?;
        if self.watch || self.save.is_some() || self.record.is_some() || self.profiling.is_on() {
            _ = ctrlc::set_handler(interrupt);
        }
        self.profiling.start(&mut headless.world)?;
        self.debug.then(|| super::debug::start(&mut headless.world, console)).transpose()?;
        headless.world.trace_trees(self.trace_trees);
        let mut trace = self.trace_trees.then(TreeTrace::default);
        let mut summary = headless.play(&mut |headless, frames| {
            trace.iter_mut().for_each(|trace| trace.after_frame(&headless.world, frames, console));
            watch.iter_mut().for_each(|watch| watch.before_frame(headless, frames));
            !IS_INTERRUPTED.load(Ordering::Relaxed)
        })?;
        trace.iter_mut().for_each(|trace| trace.after_frame(&headless.world, summary.frames, console));
        // Before the save game that it starts from is replaced.
        let nodes = match self.watch || files::is_built(&paths[0]) {
            true => None,
            false => {
                self.profiling.time_nodes(summary.frames, console, |hooked| self.start(hooked, main, console, false))?
            }
        };
        self.save.iter().try_for_each(|path| files::write_atomically(path, &headless.world.save(), false))?;
        headless.world.stop_recording()?;
        if summary.gave_up {
            console.error("gave_up", &gave_up(&headless));
        }
        if self.stats {
            console.note(&statistics(&mut summary, headless.world.memory(), console.is_json()));
        }
        self.profiling.report(&headless.world, nodes, console)?;
        if summary.gave_up || summary.counts.faults > 0 { Err(Failure::Faulted) } else { Ok(()) }
    }

    fn check_usage(&self, paths: &[PathBuf], backend: Backend) -> Result<(), Failure> {
        let refuse = |message: String| Err(Failure::Usage(message));
        if paths.iter().any(|path| files::is_built(path)) && (paths.len() > 1 || backend != Backend::Jit) {
            return refuse("a built library is run on its own, and as the machine code that it is".into());
        }
        if self.trace_trees && files::is_built(&paths[0]) {
            return refuse("a built library has nothing for `--trace-trees` to show; run the scripts instead".into());
        }
        if self.debug && (files::is_built(&paths[0]) || backend != Backend::Jit) {
            return refuse(
                "`--debug` compiles scripts with hooks, so it takes no built library and no `--backend`".into(),
            );
        }
        if self.watch && !(self.play.dt > 0.0 && self.play.dt <= 3600.0) {
            return refuse("`--watch` runs in real time, so its `--dt` must be over 0, and an hour at most".into());
        }
        let inputs = || Vec::from_iter(files::find(paths).iter().flat_map(|found| found.inputs().cloned()));
        let is_input = |output: &&PathBuf| {
            files::is_script(output) || inputs().iter().any(|path| files::is_same_file(path, output))
        };
        if let Some(output) = self.save.iter().chain(&self.record).chain(&self.profiling.profile_trace).find(is_input) {
            return refuse(format!(
                "`{}` is the name of a script or another input, so nothing is written there",
                output.display()
            ));
        }
        let mut others = self.save.iter().chain(&self.load).chain(&self.record);
        if let Some(trace) = &self.profiling.profile_trace
            && others.any(|other| files::is_same_file(other, trace))
        {
            return refuse(format!("`{}` cannot be both the trace and a save game or recording", trace.display()));
        }
        match &self.record {
            Some(record) if self.save.iter().chain(&self.load).any(|save| files::is_same_file(save, record)) => {
                refuse(format!("`{}` cannot be both the save game and the recording", record.display()))
            }
            _ => Ok(()),
        }
    }

    /// Only the first run is heard and recorded.
    fn start(
        &self,
        program: &Program,
        main: Option<&str>,
        console: &Arc<Console>,
        is_first: bool,
    ) -> Result<Headless, Failure> {
        let settings = Settings { frames: self.play.frames.or(self.watch.then_some(u64::MAX)), ..self.play.settings() };
        let output: Arc<dyn Output> = if is_first { console.clone() } else { Arc::new(Silence) };
        let mut headless = Headless::with_room_for(program, settings, output)?;
        let recording = self.record.as_ref().filter(|_| is_first).map(|path| Draft::new(path, false)).transpose()?;
        if let Some(draft) = &recording {
            headless.world.record(draft.writer()?)?;
        }
        let scenes = Vec::from_iter(self.scene.iter().map(|given| scene_name(given, &console.sources())));
        headless.level.use_assets(console.sources().assets.clone(), &headless.world);
        headless.level.choose_scenes(scenes.clone());
        headless.load(program)?;
        self.load.iter().try_for_each(|path| load_save(&mut headless, path, is_first.then_some(console)))?;
        // From here on it is a recording however the run ends.
        recording.map(Draft::publish).transpose()?;
        if self.scene.is_empty() && (self.watch || program.scenes().next().is_some()) {
            headless.start_scene(None)?;
        }
        scenes.iter().try_for_each(|scene| headless.start_scene(Some(scene)))?;
        if let Some(path) = headless.level.take_clash().filter(|_| is_first) {
            let message = format!(
                "two scenes have different objects at `{path}`, so one goes without a path; choose with `--scene`"
            );
            console.changes("same_path", &message, &[]);
        }
        for script in main.into_iter().chain(self.spawn.iter().map(String::as_str)) {
            headless.spawn_on_main(script)?;
        }
        Ok(headless)
    }
}

/// A scene may be given as a path from the working folder too.
fn scene_name(given: &str, sources: &Sources) -> String {
    let mut scenes = sources.assets.iter().flat_map(|assets| &assets.scenes).zip(&sources.scenes);
    let found = scenes.find(|(_, file)| files::is_same_file(file.name.as_ref(), given.as_ref()));
    found.map_or(given, |(scene, _)| &scene.name).into()
}

/// A second one is for a frame that does not end.
fn interrupt() {
    if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
        std::process::exit(130);
    }
}

fn load_save(headless: &mut Headless, path: &Path, console: Option<&Console>) -> Result<(), Failure> {
    let changes = headless.world.load_save(&files::read_stored(path)?).map_err(|error| in_file(path, &error))?;
    let changes: Vec<_> = changes.iter().filter(|change| change.kind != ChangeKind::Kept).collect();
    if let Some(console) = console.filter(|_| !changes.is_empty()) {
        console.changes("loaded", &format!("not all of `{}` fits these scripts", path.display()), &changes);
    }
    Ok(())
}

pub(super) fn in_file(save: &Path, error: &cuewire_runtime::Error) -> Failure {
    Failure::CannotLoad(format!("`{}`: {error}", save.display()))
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

/// A level whose scenes place scripts needs none.
pub(super) fn main_script<'a>(program: &Program, chosen: Option<&'a str>) -> Result<Option<&'a str>, String> {
    let name = chosen.unwrap_or("Main");
    let is_there = program.scripts().any(|script| script == name);
    if is_there || chosen.is_none() && program.manifest().scenes().iter().any(|scene| !scene.placements.is_empty()) {
        return Ok(is_there.then_some(name));
    }
    let help = match nearest(name, program.scripts()) {
        Some(near) => format!("did you mean `--main {near}`?"),
        None => format!("add `script {name} {{ on Start {{ … }} }}`, or name another with `--main`"),
    };
    Err(format!("there is no script named `{name}` to start with; {help}"))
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
