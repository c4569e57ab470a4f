//! Ahead-of-time builds: an object file to link into a game, or a shared library for it to load.

pub(crate) mod depfile;
mod linker;
pub(crate) mod names;
mod object;

use crate::codegen::{Cpu, Progress, Target};
use crate::compile::{Compiled, Error};
use crate::files::write_atomically;
use cuewire_runtime::internal::library::{SYMBOL, seal};
use std::path::{Path, PathBuf};

/// The system that a build is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum System {
    /// `x86_64-unknown-linux-gnu`: ELF, with the System V calling convention.
    Linux,
    /// `x86_64-pc-windows-msvc`: a DLL or COFF object, with the Windows calling convention.
    Windows,
}

/// How to build. Start from [`BuildOptions::default`] and change fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The instructions that the code may use.
    pub cpu: Cpu,
    /// With none: Windows for a `.dll` or `.obj`, Linux for a `.so`, and for a `.o` the system that is building.
    pub system: Option<System>,
    /// What an object file exports. With none, `cuewire_` and the file's stem.
    pub symbol: Option<String>,
    /// What links a shared library. With none, the first that is found.
    pub linker: Option<PathBuf>,
}

/// What an output path and the options come to.
pub(crate) struct Plan<'a> {
    output: &'a Path,
    options: &'a BuildOptions,
    system: System,
    is_shared: bool,
    symbol: String,
}

impl Compiled {
    /// Builds a shared library (`.so`, `.dll`) or an object file (`.o`, `.obj`), as the path's extension says.
    ///
    /// The file appears whole or not at all, and the same scripts give the same bytes.
    ///
    /// ```no_run
    /// // In build.rs; the game then has `cuewire_runtime::linked_program!(cuewire_level)`.
    /// let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    /// let sources = cuewire::Sources::read(&["scripts"])?;
    /// let compiled = cuewire::compile(&sources).finish()?;
    /// compiled.build(out.join("level.o"), &Default::default())?;
    /// std::fs::write(out.join("level.rs"), compiled.rust_bindings()?)?;
    /// println!("cargo:rustc-link-arg={}", out.join("level.o").display());
    /// println!("cargo:rerun-if-changed=scripts");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn build(&self, output: impl AsRef<Path>, options: &BuildOptions) -> Result<(), Error> {
        Plan::new(output.as_ref(), options).and_then(|plan| plan.build(self, &|_, _| {}))
    }
}

impl<'a> Plan<'a> {
    pub fn new(output: &'a Path, options: &'a BuildOptions) -> Result<Plan<'a>, Error> {
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (is_shared, implied) = match extension.as_str() {
            "so" => (true, Some(System::Linux)),
            "dll" => (true, Some(System::Windows)),
            "obj" => (false, Some(System::Windows)),
            "o" => (false, None),
            _ => {
                return Err(Error(format!(
                    "`{}` must end in .so or .dll for a shared library, or .o or .obj for an object file",
                    output.display()
                )));
            }
        };
        if options.system.zip(implied).is_some_and(|(asked, implied)| asked != implied) {
            return Err(Error(format!(
                "a .{extension} file is not for that target: Windows has .dll and .obj, and Linux .so and .o"
            )));
        }
        let system = options.system.or(implied).unwrap_or(if cfg!(windows) { System::Windows } else { System::Linux });
        let symbol = match &options.symbol {
            Some(_) if is_shared => {
                return Err(Error(format!(
                    "a shared library always exports `{SYMBOL}`; a symbol is for an object file"
                )));
            }
            Some(symbol) if !crate::bindgen::is_identifier(symbol) => {
                return Err(Error(format!("the symbol `{symbol}` is not a C identifier")));
            }
            Some(symbol) => symbol.clone(),
            None if is_shared => SYMBOL.into(),
            None => format!("cuewire_{}", crate::bindgen::stem_of(output)),
        };
        Ok(Plan { output, options, system, is_shared, symbol })
    }

    pub fn build(&self, compiled: &Compiled, progress: Progress<'_>) -> Result<(), Error> {
        write_atomically(self.output, &self.bytes(compiled, progress)?, self.is_shared)
    }

    pub fn linker(&self) -> Result<Option<linker::Linker>, Error> {
        self.is_shared.then(|| linker::find(self.system, self.options.linker.as_deref())).transpose().map_err(Error)
    }

    pub fn bytes(&self, compiled: &Compiled, progress: Progress<'_>) -> Result<Vec<u8>, Error> {
        // Found first, so that a long compile does not end in a missing linker.
        let linker = self.linker()?;
        let triple = match self.system {
            System::Linux => target_lexicon::triple!("x86_64-unknown-linux-gnu"),
            System::Windows => target_lexicon::triple!("x86_64-pc-windows-msvc"),
        };
        let target = Target { triple, features: self.options.cpu.features(), is_pic: true, optimises: true };
        let mut bytes = object::emit(&compiled.0, &target, &self.symbol, progress).map_err(Error)?;
        if let Some(linker) = linker {
            bytes = linker.link(&bytes).map_err(Error)?;
            seal(&mut bytes)
                .map_err(|problem| Error(format!("the linker made a library that cannot be loaded: {problem}")))?;
        }
        Ok(bytes)
    }
}
