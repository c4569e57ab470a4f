//! A loaded program while a client is attached: its own build, and the hooked one that runs in its place.

use super::files::File;
use crate::compile::parse;
use crate::diagnostic::Report;
use crate::graph::Graph;
use crate::hooks::{Hooked, Listener, Table};
use crate::limits::with_stack;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Program, Stage};
use std::sync::Arc;

pub(super) struct Library {
    pub number: u64,
    pub own: Program,
    pub debugged: Option<Debugged>,
}

pub(super) struct Debugged {
    hooked: Hooked,
    pub files: Vec<File>,
    /// For the values of its constants.
    pub graph: Graph,
}

impl Library {
    /// Swaps a hooked build in, or says why not.
    pub fn hook(
        &mut self,
        stage: &Stage,
        listener: Arc<dyn Listener>,
        texts: &mut Vec<Arc<str>>,
    ) -> Result<(), String> {
        let hooked = Hooked::twin_of(&self.own, listener).map_err(|error| error.0)?;
        supervision::swap(stage, self.number, &hooked.program).map_err(|error| error.to_string())?;
        let sources = &hooked.table.sources;
        let (files, graph) = (
            sources.files.iter().map(|file| File::new(file, texts)).collect(),
            with_stack(|| parse(sources, &mut Report::default())),
        );
        self.debugged = Some(Debugged { hooked, files, graph });
        Ok(())
    }

    /// False once the host has reloaded it.
    pub fn is(&self, number: u64, loaded: &Program) -> bool {
        let running = self.debugged.as_ref().map_or(&self.own, |debugged| &debugged.hooked.program);
        self.number == number && std::ptr::eq(running.manifest(), loaded.manifest())
    }
}

impl Debugged {
    pub fn table(&self) -> &Arc<Table> {
        &self.hooked.table
    }

    pub fn all(libraries: &[Library]) -> impl Iterator<Item = &Debugged> {
        libraries.iter().filter_map(|library| library.debugged.as_ref())
    }

    pub fn of<'a>(libraries: &'a [Library], table: &Arc<Table>) -> Option<&'a Debugged> {
        Debugged::all(libraries).find(|debugged| Arc::ptr_eq(debugged.table(), table))
    }
}
