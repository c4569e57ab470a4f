//! What the benchmarks need in order to set one part of the compiler against another. It is no part of the API.

use crate::codegen::{self, Watcher};
use crate::compile::{Choices, Error, compile_with};
use crate::diagnostic::Report;
use crate::source::Sources;
use cuewire_runtime::Program;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub use crate::opt::filter::Filters;

/// Where the time of one compile went.
pub struct CompileProfile {
    /// From text to a program that can be loaded.
    pub whole: Duration,
    /// From Cranelift's IR to machine code.
    pub cranelift: Duration,
    /// The flow and data nodes that the text parses to.
    pub source_nodes: u64,
}

/// The JIT, with filters tested in one way.
pub fn jit_with(sources: &Sources, filters: Filters) -> Result<Program, Error> {
    compile_with(sources, Choices { filters, ..Choices::default() }).finish()?.jit()
}

/// Compiles for the JIT on one thread, so that wall time is processor time.
pub fn profile_jit(sources: &Sources) -> Result<CompileProfile, Error> {
    let (start, cranelift) = (Instant::now(), Mutex::new(Duration::ZERO));
    let add = |time: Duration| cranelift.lock().into_iter().for_each(|mut total| *total += time);
    let watcher = Watcher { in_cranelift: &add, is_on_one_thread: true, ..Watcher::NONE };
    let program = codegen::jit::load_watched(&crate::compile(sources).finish()?.0, true, watcher).map_err(Error)?;
    let whole = start.elapsed();
    drop(program);
    let source_nodes = crate::compile::parse(sources, &mut Report::default()).node_count();
    Ok(CompileProfile { whole, cranelift: cranelift.into_inner().unwrap_or_default(), source_nodes })
}
