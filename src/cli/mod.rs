//! The command line: its arguments, and a thin shell around the compiler and the headless host.

mod assets;
mod build;
mod console;
mod dap;
mod debug;
mod edit;
mod format;
mod fuzz;
mod graph;
mod new;
mod print_save;
mod profile;
mod replay;
mod run;
mod test;
mod trees;
mod versions;
mod watch;

use crate::compile::{Choices, Compiled, Error, compile_with};
use crate::explain::View;
use crate::headless::Settings;
use crate::project::Project;
use crate::source::Sources;
use clap::{Args, Parser, Subcommand, ValueEnum};
use console::Console;
use cuewire_runtime::Program;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

const EXIT_STATUS: &str =
    "Exit status: 0 success; 1 the program does not compile or load; 2 wrong usage; 3 it ran with faults, or gave up.";

/// Event-driven game scripts that run as native code.
#[derive(Parser)]
#[command(name = "cuewire", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How errors, warnings and faults are written to standard error
    #[arg(long, global = true, value_enum, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Make a project that runs, with a script and a scene
    New {
        /// Its folder, which may be there already
        folder: PathBuf,
    },
    /// Open a project in the graph editor, in a browser
    Edit(edit::Edit),
    /// Compile scripts and play them with no engine
    ///
    /// Starts what a project's scenes place, spawns the script `Main` on the object `@main`, and runs frames as fast as
    /// it can, until a frame leaves nothing to do. Every path names an object, and a native without a body prints its call.
    /// PATH may also be one library that `cuewire build` made.
    #[command(after_help = EXIT_STATUS)]
    Run(run::Run),
    /// Play a recording back with no engine, or name the first thing that is not as it was
    #[command(after_help = "Exit status: 0 it is as recorded; 1 it cannot be played; 2 wrong usage; 3 it diverges.")]
    Replay(replay::Replay),
    /// Be a debug adapter for an editor, on standard input and output: launch scripts, or attach to a game
    Dap,
    /// Print a save game as JSON
    PrintSave {
        /// The save game
        file: PathBuf,
    },
    /// Report errors and warnings, and run nothing
    Check {
        #[command(flatten)]
        paths: Paths,
    },
    /// Tidy the indentation and spacing of scripts, and put graphs in their canonical form
    #[command(
        after_help = "Exit status: 0 success; 1 a file cannot be formatted; 2 wrong usage; 3 `--check` found files that would change."
    )]
    Fmt(format::Format),
    /// Run each `test "title" { … }` block in a fresh world; any fault fails it
    #[command(after_help = EXIT_STATUS)]
    Test {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        play: Play,
        /// List the states and nodes that no test reaches, and write an LCOV file [default: lcov.info]
        #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "lcov.info")]
        #[arg(conflicts_with = "backend")]
        coverage: Option<PathBuf>,
    },
    /// Compile scripts ahead of time, to a shared library or an object file that a game ships with
    Build(build::Build),
    /// Write the scripts' events and natives as a C header or a Rust module, for the host's compiler to check
    Bindgen(build::Bindgen),
    /// List a project's assets and their uses, and mend the references to objects that have moved
    #[command(subcommand)]
    Assets(assets::Command),
    /// Show what the compiler made of the scripts; with no option, the filters and the memory
    Explain {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        views: Views,
    },
    /// Convert a text script to a node graph, draw either as a picture, or save a graph in its canonical form
    Graph(graph::Graph),
    /// Print, as JSON, every node that a graph in this program can have
    Nodes {
        #[command(flatten)]
        paths: Paths,
    },
    /// List what differs between two graphs, by node, pin and wire
    Diff(versions::Diff),
    /// Merge two versions of a graph; the exit status is 1 if the result holds conflicts
    Merge(versions::Merge),
    /// List the conflicts in a merged graph, or take a side in them
    Resolve(versions::Resolve),
    /// Check that every back end does the same, on random programs or on your scripts
    ///
    /// With no PATH it generates programs, and shrinks any that shows a difference to a conformance case. With paths it
    /// sends random events at those scripts, and also reports each fault with a way to replay it.
    #[command(
        after_help = "Exit status: 0 nothing was found; 1 the scripts do not compile; 2 wrong usage; 3 something was found."
    )]
    Fuzz(fuzz::Fuzz),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// The process in which `fuzz` holds its trials
    #[command(hide = true)]
    FuzzWorker,
}

#[derive(Args)]
struct Paths {
    /// Script files, folders to search for `.cw` and `.cwg` files, or a project [default: the one in this folder, or above it]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
struct Play {
    /// What runs the scripts [default: jit]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
    /// The length of a frame, as a number or a fraction
    #[arg(long, value_name = "SECONDS", default_value = "1/30", value_parser = seconds, allow_hyphen_values = true)]
    dt: f64,
    /// The work a handler may do before it is cancelled; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = cuewire_runtime::Config::default().budget)]
    budget: u64,
    /// The seed of `random()` and `random_int()`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run exactly this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
}

#[derive(Args)]
#[group(multiple = false)]
struct Views {
    /// The checked IR, with embeds expanded
    #[arg(long)]
    ir: bool,
    /// What is handed to Cranelift
    #[arg(long)]
    clif: bool,
    /// The machine code, for Jaguar
    #[arg(long)]
    asm: bool,
    /// Which conditions of each `where` are batched, and why the others are not
    #[arg(long)]
    filters: bool,
    /// Every byte of an instance of each script
    #[arg(long)]
    memory: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum MessageFormat {
    /// With source lines
    Human,
    /// One JSON object a line
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Backend {
    /// Native code, generated now
    #[default]
    Jit,
    /// Native code, generated now with no optimisation
    JitUnoptimised,
    /// The reference interpreter
    Interp,
}

/// Why a command did not succeed.
enum Failure {
    /// The errors have been shown.
    DoesNotCompile,
    CannotLoad(String),
    Usage(String),
    Faulted,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::CannotLoad(error.0)
    }
}

impl From<cuewire_runtime::Error> for Failure {
    fn from(error: cuewire_runtime::Error) -> Failure {
        Failure::CannotLoad(error.to_string())
    }
}

/// Runs the `cuewire` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Arc::new(Console::new(cli.message_format));
    let status = match execute(cli.command, &console) {
        Ok(()) => 0,
        Err(Failure::DoesNotCompile) => 1,
        Err(Failure::CannotLoad(message)) => {
            console.error("cannot_load", &message);
            1
        }
        Err(Failure::Usage(message)) => {
            console.error("usage", &message);
            2
        }
        Err(Failure::Faulted) => 3,
    };
    console.flush();
    ExitCode::from(status)
}

fn execute(command: Command, console: &Arc<Console>) -> Result<(), Failure> {
    match command {
        Command::New { folder } => new::create(&folder, console),
        Command::Assets(assets) => assets.execute(console),
        Command::Edit(edit) => edit.execute(console),
        Command::Run(run) => run.execute(console),
        Command::Replay(replay) => replay.execute(console),
        Command::Dap => dap::serve(),
        Command::PrintSave { file } => print_save::print(&file, console),
        Command::Check { paths } => {
            paths.compile(true, console)?;
            if let Some(project) = paths.project_left_out().filter(|_| !console.is_json()) {
                console.note(&format!(
                    "this was checked without its project's assets; for those, check `{}`",
                    project.display()
                ));
            }
            Ok(())
        }
        Command::Test { paths, play, coverage } => test::test(&paths, &play, coverage.as_deref(), console),
        Command::Fmt(format) => format.execute(console),
        Command::Build(build) => build.execute(console),
        Command::Bindgen(bindgen) => bindgen.execute(console),
        Command::Graph(graph) => graph.execute(console),
        Command::Nodes { paths } => graph::nodes(&paths, console),
        Command::Diff(diff) => diff.execute(console),
        Command::Merge(merge) => merge.execute(console),
        Command::Resolve(resolve) => resolve.execute(console),
        Command::Fuzz(fuzz) => fuzz.execute(console),
        Command::Lsp { .. } => crate::lsp::serve().map_err(Failure::CannotLoad),
        Command::FuzzWorker => {
            crate::fuzz::serve();
            Ok(())
        }
        Command::Explain { paths, views } => {
            let compiled = paths.compile(false, console)?;
            for view in views.chosen() {
                console.write(&view.explain(&compiled.0, &console.sources()).map_err(Failure::CannotLoad)?);
            }
            Ok(())
        }
    }
}

fn nearest_project() -> Result<PathBuf, Failure> {
    let help = "give the path of a script, a folder or a project, or make a project with `cuewire new FOLDER`";
    Project::around(".".as_ref())
        .ok_or_else(|| Failure::Usage(format!("there is no `cuewire.toml` in this folder or above it; {help}")))
}

impl Paths {
    /// One with scenes that the first path is in, though no path names it.
    fn project_left_out(&self) -> Option<PathBuf> {
        let first = self.paths.first().filter(|_| self.paths.iter().all(|path| Project::file_at(path).is_none()))?;
        let project = Project::read(&Project::around(crate::files::folder_of(first))?).ok()?;
        (!project.scenes.is_empty()).then_some(project.file)
    }

    fn get(&self) -> Result<Vec<PathBuf>, Failure> {
        Ok(if self.paths.is_empty() { vec![nearest_project()?] } else { self.paths.clone() })
    }

    fn compile(&self, with_tests: bool, console: &Console) -> Result<Compiled, Failure> {
        compile_and_report(Sources::read(&self.get()?)?, with_tests, console)
    }
}

fn compile_and_report(sources: Sources, with_tests: bool, console: &Console) -> Result<Compiled, Failure> {
    let sources = Arc::new(sources);
    console.keep(sources.clone());
    let compilation = compile_with(&sources, Choices { with_tests, ..Choices::default() });
    console.diagnostics(compilation.diagnostics(), &sources);
    compilation.compiled().cloned().ok_or(Failure::DoesNotCompile)
}

impl Play {
    fn settings(&self) -> Settings {
        Settings { dt: self.dt, budget: self.budget, seed: self.seed, frames: self.frames }
    }

    fn program(&self, compiled: &Compiled) -> Result<Program, Error> {
        self.backend.unwrap_or_default().program(compiled)
    }
}

impl Backend {
    fn program(self, compiled: &Compiled) -> Result<Program, Error> {
        match self {
            Backend::Jit => compiled.jit(),
            Backend::JitUnoptimised => crate::codegen::jit::load(&compiled.0, false).map_err(Error),
            Backend::Interp => Ok(compiled.interpreted()),
        }
    }
}

impl Views {
    fn chosen(&self) -> Vec<View> {
        let all = [
            (self.ir, View::Ir),
            (self.clif, View::Clif),
            (self.asm, View::Asm),
            (self.filters, View::Filters),
            (self.memory, View::Memory),
        ];
        all.into_iter()
            .find(|(is_chosen, _)| *is_chosen)
            .map_or(vec![View::Filters, View::Memory], |(_, view)| vec![view])
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let value = top.trim().parse::<f64>().ok().zip(bottom.trim().parse::<f64>().ok()).map(|(top, bottom)| top / bottom);
    value
        .filter(|value| value.is_finite() && *value >= 0.0)
        .ok_or("expected a number of seconds that is not negative, such as 0.02 or 1/60")
}
