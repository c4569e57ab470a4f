//! `cuewire build` and `cuewire bindgen`.

use super::console::Console;
use super::{Failure, Paths, compile_and_report};
use crate::bindgen::{check_prefix, stem_of};
use crate::build::names::{CPUS, TARGETS, cpu_named, system_named};
use crate::build::{BuildOptions, Plan, System, depfile};
use crate::codegen::Cpu;
use crate::files::{self, Found, is_same_file, write_atomically};
use crate::project::{BuildSettings, Project};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A build shorter than this says nothing, and a longer one reports this often.
const PROGRESS_EVERY: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(super) struct Build {
    #[command(flatten)]
    paths: Paths,
    /// A shared library (.so, .dll), or an object file to link into the game (.o, .obj) [default: the project's]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The instructions that the code may use [default: jaguar]
    #[arg(long, value_parser = cpus())]
    cpu: Option<Cpu>,
    /// The system to build for [default: by the output's extension]
    #[arg(long, value_name = "TRIPLE", value_parser = systems())]
    target: Option<System>,
    /// What an object file exports [default: cuewire_ and the output's stem]
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// What links a shared library [default: the first one found]
    #[arg(long, value_name = "PROGRAM")]
    linker: Option<PathBuf>,
    /// Also write the build's inputs here, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Bindgen {
    #[command(flatten)]
    paths: Paths,
    /// A header for C and C++ (.h, .hpp), or a Rust module (.rs); may be given twice [default: the project's]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// What each name in a header starts with [default: the output's stem]
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// Also write the first output's inputs here, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

fn cpus() -> impl TypedValueParser<Value = Cpu> {
    let names = CPUS.map(|(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|name| cpu_named(&name))
}

fn systems() -> impl TypedValueParser<Value = System> {
    PossibleValuesParser::new(TARGETS).try_map(|name| system_named(&name))
}

impl Build {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let paths = self.paths.get()?;
        let BuildSettings { output, cpu, target, symbol, depfile } =
            Project::among(&paths)?.map(|project| project.build).unwrap_or_default();
        // The rest of the project's settings are for its own output.
        let (target, symbol, depfile) =
            if self.output.is_none() { (target, symbol, depfile) } else { (None, None, None) };
        let output = self.output.or(output).ok_or_else(|| no_output("`output` under `[build]`"))?;
        let cpu = self.cpu.or(cpu).unwrap_or(Cpu::Jaguar);
        let options =
            BuildOptions { cpu, system: self.target.or(target), symbol: self.symbol.or(symbol), linker: self.linker };
        let plan = Plan::new(&output, &options).map_err(|error| Failure::Usage(error.0))?;
        let (found, last_report, depfile) =
            (files::find(&paths)?, Mutex::new(Instant::now()), self.depfile.or(depfile));
        refuse_to_overwrite(depfile.as_deref(), std::slice::from_ref(&output), &found)?;
        let compiled = compile_and_report(found.read()?, false, console)?;
        let built = plan.build(&compiled, &|done, total| {
            let mut last_report = last_report.lock().unwrap_or_else(PoisonError::into_inner);
            if last_report.elapsed() >= PROGRESS_EVERY {
                *last_report = Instant::now();
                console.progress(done, total);
            }
        });
        console.end_progress();
        built?;
        write_depfile(depfile.as_deref(), &output, &found)
    }
}

impl Bindgen {
    pub fn execute(mut self, console: &Console) -> Result<(), Failure> {
        let paths = self.paths.get()?;
        if self.output.is_empty() {
            let settings =
                Project::among(&paths)?.map(|project| project.bindgen).filter(|settings| !settings.outputs.is_empty());
            let settings = settings.ok_or_else(|| no_output("`outputs` under `[bindgen]`"))?;
            (self.output, self.prefix) = (settings.outputs, self.prefix.or(settings.prefix));
        }
        let is_rust = |output: &PathBuf| match output.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => Ok(true),
            Some("h" | "hpp" | "hh") => Ok(false),
            _ => Err(Failure::Usage(format!(
                "`{}` must end in .h or .hpp for a header, or .rs for a Rust module",
                output.display()
            ))),
        };
        let languages: Vec<bool> = self.output.iter().map(is_rust).collect::<Result<_, _>>()?;
        let found = files::find(&paths)?;
        refuse_to_overwrite(self.depfile.as_deref(), &self.output, &found)?;
        let compiled = compile_and_report(found.read()?, false, console)?;
        for (output, is_rust) in self.output.iter().zip(languages) {
            let text = if is_rust { compiled.rust_bindings() } else { compiled.c_bindings(&self.prefix_for(output)?) };
            write_atomically(output, text?.as_bytes(), false)?;
        }
        write_depfile(self.depfile.as_deref(), &self.output[0], &found)
    }

    /// The file's stem is checked even beside `--prefix`: a `cuewire.h` would include itself.
    fn prefix_for(&self, header: &Path) -> Result<String, Failure> {
        let mut stem = stem_of(header);
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert_str(0, "scripts_");
        }
        let prefix = self.prefix.as_ref().unwrap_or(&stem);
        check_prefix(&stem).and_then(|()| check_prefix(prefix)).map_err(|error| Failure::Usage(error.0))?;
        Ok(prefix.clone())
    }
}

fn no_output(setting: &str) -> Failure {
    Failure::Usage(format!("name the file to write with `-o FILE`, or with {setting} in `cuewire.toml`"))
}

fn write_depfile(path: Option<&Path>, output: &Path, found: &Found) -> Result<(), Failure> {
    Ok(path.map_or(Ok(()), |path| {
        depfile::write(path, output, &Vec::from_iter(found.inputs().cloned()), &found.folders)
    })?)
}

fn refuse_to_overwrite(depfile: Option<&Path>, outputs: &[PathBuf], found: &Found) -> Result<(), Failure> {
    let is_script = |path: &&Path| files::is_script(path) || found.inputs().any(|file| is_same_file(path, file));
    let clash = outputs.iter().map(PathBuf::as_path).chain(depfile).find(is_script);
    match clash.or(depfile.filter(|depfile| outputs.iter().any(|output| is_same_file(depfile, output)))) {
        Some(path) => {
            Err(Failure::Usage(format!("writing `{}` would overwrite a script or another output", path.display())))
        }
        None => Ok(()),
    }
}
