//! Cuewire's compiler: scripts in, a [`Program`] for [`runtime`] out.
//!
//! ```
//! use cuewire::runtime::{Config, Object, World};
//!
//! let mut sources = cuewire::Sources::new();
//! sources.add("counter.cw", "script Counter { var ticks = 0; on Tick { ticks += 1 } }");
//! let program = cuewire::compile(&sources).finish()?.jit()?;
//!
//! let mut world = World::new(&Config::default(), ())?;
//! world.load(&program)?;
//! let counter = world.spawn("Counter", Object::NONE, &[])?;
//! world.frame(1.0 / 30.0)?;
//! assert_eq!(world.get::<i32>(counter, "ticks")?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs, clippy::unwrap_used, clippy::expect_used)]

mod assets;
mod bindgen;
mod build;
mod check;
#[doc(hidden)]
pub mod cli;
mod codegen;
mod compile;
mod convert;
mod debug;
mod diagnostic;
mod digraph;
mod document;
mod draw;
mod editor;
mod encapsulate;
mod explain;
mod files;
mod format;
#[doc(hidden)]
pub mod fuzz;
mod graph;
mod graph_file;
mod headless;
mod hooks;
mod interp;
mod ir;
mod limits;
mod link;
mod lower;
mod lsp;
#[doc(hidden)]
pub mod measuring;
mod nodes;
mod opt;
mod profile;
mod project;
mod recompile;
mod source;
mod syntax;
mod watch;

pub use build::{BuildOptions, System};
pub use codegen::Cpu;
pub use compile::{Compilation, Compiled, Error, compile};
pub use cuewire_runtime as runtime;
pub use cuewire_runtime::Program;
pub use debug::{DebugAddress, DebugOptions, start_debugging};
pub use diagnostic::{Diagnostic, Severity};
pub use profile::NodeProfiler;
pub use recompile::{Build, Recompiler};
pub use source::Sources;
pub use watch::Watcher;
