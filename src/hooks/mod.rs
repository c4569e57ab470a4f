//! A build that tells a [`Listener`] of each statement, node, call and native as it runs, for the debugger, coverage and
//! the profiler. Its results are those of any other build.
//!
//! [`Hooked::compile`] gives the program to load and its [`Table`]. A [`Sign::Mark`] is an index into the table's marks, whose
//! first level has the statement's origin and routine. One statement has a mark for each embed and each wait that copies it.

mod calls;

pub(crate) use calls::{Call, with_calls};

use crate::codegen::Watcher;
use crate::codegen::jit::{MachineCode, assemble_with};
use crate::compile::{Choices, Compiled, Error, compile_with};
use crate::ir::{Hook, Mark};
use crate::source::Sources;
use cuewire_runtime::internal::manifest::Manifest;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Program, Stage};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    /// The last call has just begun. A handler that takes time is several functions, and a call of each.
    Entered,
    Mark(u32),
    /// The native of this number in the manifest is about to be called.
    Native {
        native: u32,
        site: u32,
    },
    /// Or its own body is about to run.
    NativeEnded(u32),
    /// The call after the last has returned, or was cancelled.
    Left,
}

pub(crate) trait Listener: Send + Sync {
    /// `calls` are those in progress, the outermost first. Hooked code that runs meanwhile is not heard.
    fn hear(&self, sign: Sign, table: &Arc<Table>, calls: &[Call], stage: &Stage);
}

pub(crate) struct Table {
    pub sources: Arc<Sources>,
    pub manifest: Manifest,
    pub marks: Vec<Mark>,
}

pub(crate) struct Hooked {
    pub program: Program,
    pub table: Arc<Table>,
}

/// What generated code holds the address of.
struct Station {
    table: Arc<Table>,
    listener: Arc<dyn Listener>,
}

impl Hooked {
    pub fn compile(sources: Arc<Sources>, with_tests: bool, listener: Arc<dyn Listener>) -> Result<Hooked, Error> {
        Hooked::compile_with(sources, with_tests, listener, None)
    }

    /// Another build of a program that was compiled in this process, from the sources that it holds.
    pub fn twin_of(program: &Program, listener: Arc<dyn Listener>) -> Result<Hooked, Error> {
        let texts = Vec::from_iter(supervision::sources(program).iter().map(|(name, text)| (&**name, &**text)));
        if texts.is_empty() {
            return Err(Error("a built library has no hooks; load its scripts instead".into()));
        }
        Hooked::compile_with(Sources::of_texts(&texts).into(), false, listener, Some(program))
    }

    fn compile_with(
        sources: Arc<Sources>,
        with_tests: bool,
        listener: Arc<dyn Listener>,
        twin: Option<&Program>,
    ) -> Result<Hooked, Error> {
        let Compiled(ir) =
            compile_with(&sources, Choices { with_tests, has_hooks: true, ..Choices::default() }).finish()?;
        let mut ir = Arc::into_inner(ir).ok_or_else(|| Error("the compiler has kept its program".into()))?;
        if let Some(twin) = twin {
            // Its sources have the assets that its scripts mention, but no scene.
            ir.manifest.scenes = twin.manifest().scenes.clone();
            ir.sources = supervision::sources(twin).clone();
        }
        let table = Arc::new(Table { sources, manifest: ir.manifest.clone(), marks: std::mem::take(&mut ir.marks) });
        let station = Box::new(Station { table: table.clone(), listener });
        ir.hook = Some(Hook {
            function: (calls::hook as *const ()).expose_provenance(),
            user: std::ptr::from_ref(&*station).expose_provenance(),
        });
        let code = MachineCode::new(&ir, false, Watcher::NONE).map_err(Error)?;
        Ok(Hooked { program: assemble_with(code, station, ir.manifest, ir.sources), table })
    }
}
