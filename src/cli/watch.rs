//! `cuewire run --watch`: frames in real time, and a reload between two of them after each change.

use super::console::Console;
use super::run::{IS_INTERRUPTED, main_script};
use super::{Backend, Failure};
use crate::diagnostic::Severity;
use crate::headless::Headless;
use crate::recompile::Build;
use crate::source::Sources;
use crate::watch::Watcher;
use cuewire_runtime::Program;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// How soon Ctrl-C is noticed during a long frame's wait.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

pub(super) struct Watch<'a> {
    watcher: Watcher,
    main: Option<&'a str>,
    console: &'a Console,
    frame_time: Duration,
    next_frame: Instant,
}

impl<'a> Watch<'a> {
    pub fn new(
        paths: &[PathBuf],
        backend: Backend,
        main: Option<&'a str>,
        dt: f64,
        console: &'a Console,
    ) -> Result<Watch<'a>, Failure> {
        let whole = move |sources: Sources| Build::whole(sources.into(), &|compiled| backend.program(compiled));
        let watcher =
            if backend == Backend::Jit { Watcher::new(paths) } else { Watcher::with(paths, Box::new(whole)) }?;
        Ok(Watch { watcher, main, console, frame_time: Duration::from_secs_f64(dt), next_frame: Instant::now() })
    }

    /// It waits for errors to be mended.
    pub fn first_program(&mut self) -> Program {
        loop {
            let build = self.watcher.wait();
            if let Some(program) = self.reported(&build) {
                self.console.keep(build.sources.clone());
                return program.clone();
            }
            self.console.changes("waiting", "waiting for a change", &[]);
        }
    }

    pub fn before_frame(&mut self, headless: &mut Headless, frames: u64) {
        self.console.flush();
        while let Some(left) =
            self.next_frame.checked_duration_since(Instant::now()).filter(|_| !IS_INTERRUPTED.load(Ordering::Relaxed))
        {
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
        // After a pause it does not hurry to catch up.
        let now = Instant::now();
        self.next_frame = if now > self.next_frame + self.frame_time { now } else { self.next_frame } + self.frame_time;
        while let Some(build) = self.watcher.take() {
            if self.reload(headless, &build, frames).is_none() {
                self.console.changes("not_reloaded", "the old scripts go on", &[]);
            }
        }
    }

    fn reload(&self, headless: &mut Headless, build: &Build, frames: u64) -> Option<()> {
        let (program, old_sources) = (self.reported(build)?, self.console.keep(build.sources.clone()));
        headless.level.use_assets(build.sources.assets.clone(), &headless.world);
        let changes = headless.reload(program).map_err(|error| {
            self.console.keep(old_sources);
            self.console.error("cannot_load", &error.to_string());
        });
        let compiled = match build.sources.files.is_empty() {
            true => String::new(),
            false => format!(", with {} of {} scripts compiled", build.scripts_compiled(), program.scripts().count()),
        };
        self.console.changes(
            "reloaded",
            &format!("reloaded after frame {frames}{compiled}"),
            &Vec::from_iter(changes.ok()?),
        );
        Some(())
    }

    /// Shows what compiling said, and gives the program if it can be run.
    fn reported<'b>(&self, build: &'b Build) -> Option<&'b Program> {
        self.console.diagnostics(build.diagnostics(), build.sources());
        if build.diagnostics().iter().any(|diagnostic| diagnostic.severity() == Severity::Error) {
            return None;
        }
        let program = build
            .program()
            .map_err(|error| error.0)
            .and_then(|program| main_script(program, self.main).map(|_| program));
        program.map_err(|message| self.console.error("cannot_load", &message)).ok()
    }
}
