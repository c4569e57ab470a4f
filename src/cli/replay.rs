//! `cuewire replay`.

use super::console::Console;
use super::{Backend, Failure, compile_and_report};
use crate::compile::Compiled;
use crate::files;
use crate::headless::Output;
use crate::recompile::{Build, Recompiler};
use crate::source::Sources;
use clap::Args;
use cuewire_runtime::internal::recording::Recording;
use cuewire_runtime::internal::replay::{Ending, Viewer, replay};
use cuewire_runtime::{Fault, Program, World};
use serde_json::json;
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Args)]
pub(super) struct Replay {
    /// The recording
    file: PathBuf,
    /// Scripts or built libraries to play it with, in place of the scripts that it holds
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What runs the scripts
    #[arg(long, value_enum, default_value = "jit")]
    backend: Backend,
    /// Do not write prints and the calls of natives
    #[arg(long)]
    quiet: bool,
    /// Let prints, faults and variables differ, so that the scripts can be given more of them
    #[arg(long)]
    calls_only: bool,
    /// Wait for a debugger to attach, and then play
    #[arg(long)]
    debug: bool,
}

struct Screen {
    console: Arc<Console>,
    backend: Backend,
    is_quiet: bool,
    compares_only_calls: bool,
    is_debugged: bool,
    /// Those of the paths, each with the hash of the recorded program that it stands for.
    given: Vec<(u64, Program, Arc<Sources>)>,
    programs_recorded: usize,
    recompiler: RefCell<Recompiler>,
    /// The kind and place of each fault so far.
    reported: RefCell<HashSet<String>>,
}

impl Replay {
    pub fn execute(&self, console: &Arc<Console>) -> Result<(), Failure> {
        let cannot_play = |why: String| Failure::CannotLoad(format!("cannot replay `{}`: {why}", self.file.display()));
        let bytes = files::read_stored(&self.file)?;
        let recording = Recording::read(&bytes).map_err(cannot_play)?;
        let (given, (recompiler, reported)) = (self.given_programs(&recording, console)?, Default::default());
        let screen = Screen {
            console: console.clone(),
            backend: self.backend,
            is_quiet: self.quiet,
            compares_only_calls: self.calls_only,
            is_debugged: self.debug,
            given,
            programs_recorded: recording.programs().len(),
            recompiler,
            reported,
        };
        let summary = replay(&recording, Rc::new(screen));
        let (frames, is_cut_short) = (summary.frames, summary.ending == Ending::CutShort);
        match summary.ending {
            Ending::CannotPlay(why) => return Err(cannot_play(why)),
            Ending::Diverges(frame, how) => {
                console.error("diverges", &format!("the replay diverges in frame {frame}: {how}"));
                return Err(Failure::Faulted);
            }
            Ending::Whole | Ending::CutShort => {}
        }
        let rest = if is_cut_short { "; the recording is cut short there" } else { "" };
        let how = if self.calls_only { "with the recorded calls" } else { "as recorded" };
        let message = format!("{frames} frame{} played {how}{rest}", if frames == 1 { "" } else { "s" });
        let note = json!({"severity": "note", "code": "replayed", "message": message, "frames": frames,
            "faults": summary.faults, "is_cut_short": is_cut_short});
        console.note(&if console.is_json() { note.to_string() } else { message });
        Ok(())
    }

    /// Each library is a program, and all the scripts together are one more.
    fn given_programs(
        &self,
        recording: &Recording<'_>,
        console: &Console,
    ) -> Result<Vec<(u64, Program, Arc<Sources>)>, Failure> {
        let (libraries, scripts): (Vec<&PathBuf>, Vec<&PathBuf>) =
            self.paths.iter().partition(|path| files::is_built(path));
        if !libraries.is_empty() && self.backend != Backend::Jit {
            return Err(Failure::Usage("a built library is run as the machine code that it is".into()));
        }
        let mut programs = Vec::new();
        libraries
            .into_iter()
            .try_for_each(|path| Program::open(path).map(|program| programs.push((path, program, Arc::default()))))?;
        if let Some(&first) = scripts.first() {
            let compiled = compile_and_report(Sources::read(&scripts)?, false, console)?;
            programs.push((first, self.backend.program(&compiled)?, console.sources()));
        }
        let (recorded, count) = (recording.programs(), programs.len());
        let with_hash = |(path, program, sources): (&PathBuf, Program, Arc<Sources>)| {
            let only = recorded.first().filter(|_| recorded.len() == 1 && count == 1);
            let Some(&hash) = recorded.get(&program.manifest().source_hash).or(only) else {
                let why = "changed scripts can stand in only where a recording has one program";
                return Err(Failure::CannotLoad(format!(
                    "`{}` is none of the recording's {} programs, and {why}",
                    path.display(),
                    recorded.len()
                )));
            };
            Ok((hash, program, sources))
        };
        programs.into_iter().map(with_hash).collect()
    }
}

impl Viewer for Screen {
    fn program(&self, source_hash: u64, files: &[(&str, &str)]) -> Result<Program, String> {
        self.reported.take();
        if let Some((_, program, sources)) = self.given.iter().find(|(hash, ..)| *hash == source_hash) {
            self.console.keep(sources.clone());
            return Ok(program.clone());
        }
        if files.is_empty() {
            return Err(match self.given.len() {
                0 => "it was made with a built library, so give that library or its scripts after the recording's name"
                    .into(),
                given => format!(
                    "it loads {} built libraries or versions of one, and needs more than the {given} given",
                    self.programs_recorded
                ),
            });
        }
        let sources = Sources::of_texts(files);
        let build = match self.backend {
            Backend::Jit => self.recompiler.borrow_mut().compile(sources),
            backend => Build::whole(sources.into(), &|compiled: &Compiled| backend.program(compiled)),
        };
        self.console.keep(build.sources.clone());
        build.program().cloned().map_err(|errors| format!("its scripts do not compile:\n{errors}"))
    }

    fn prepare(&self, world: &mut World) -> Result<(), String> {
        if self.is_debugged { super::debug::start(world, &self.console).map_err(|error| error.0) } else { Ok(()) }
    }

    fn print(&self, text: &str, line_ends: bool) {
        (!self.is_quiet).then(|| self.console.print(text, line_ends));
    }

    fn fault(&self, fault: &Fault<'_>, frame: i32) {
        if self.reported.borrow_mut().insert(format!("{} {} {}", fault.kind, fault.place, fault.place.length)) {
            self.console.fault(fault, frame);
        }
    }

    fn call(&self, call: &dyn std::fmt::Display) {
        (!self.is_quiet).then(|| self.console.print(&format!("[host] {call}"), true));
    }

    fn compares_only_calls(&self) -> bool {
        self.compares_only_calls
    }
}
