//! What one check of some sources tells an editor.

use super::declarations::Declarations;
use crate::check::{self, AssetUse, Findings, Offer, Symbols, Use};
use crate::compile::{self, Choices};
use crate::diagnostic::{Diagnostic, Report, Severity};
use crate::graph::Word;
use crate::limits::with_stack;
use crate::source::{Origin, Sources};
use std::collections::HashSet;

pub(super) struct Index {
    /// Those of `cuewire check`.
    pub diagnostics: Vec<Diagnostic>,
    pub declarations: Declarations,
    /// In source order, each once, and each of one of the declarations.
    pub uses: Vec<Use>,
    pub assets: Vec<(Origin, AssetUse)>,
    pub offers: Option<Vec<Offer>>,
    /// The file and start of each graph node that was compiled. One that no flow reaches is not.
    pub compiled_nodes: HashSet<(u32, u32)>,
}

impl Index {
    pub fn of(sources: &Sources) -> Index {
        with_stack(|| {
            let mut report = Report::default();
            let mut findings = Findings { symbols: Some(Symbols::default()), ..Findings::default() };
            let graph = compile::parse(sources, &mut report);
            let checked = check::check(&graph, sources, &mut report, Some(&mut findings));
            let symbols = findings.symbols.take().unwrap_or_default();
            let declarations = Declarations::of(&graph, sources, &findings, &symbols, &checked.types);
            let Symbols { mut uses, offers, .. } = symbols;
            uses.retain(|used| declarations.position(&used.declaration).is_some());
            uses.sort_unstable();
            uses.dedup();
            let origins = graph.origins().chain(declarations.all.iter().map(|declaration| declaration.name.origin));
            let in_graphs = origins.filter(|&origin| sources.file(origin).graph.is_some());
            let compiled_nodes = in_graphs.map(|origin| (origin.file, origin.start)).collect();
            if report.errors() == 0 && sources.problems.is_empty() {
                let choices = Choices { with_tests: true, ..Choices::default() };
                crate::link::link(checked, choices, sources, &|_| None, &mut report);
            }
            // Other errors would only follow from a file that cannot be read.
            let diagnostics =
                if sources.problems.is_empty() { compile::finish(report, sources) } else { sources.problems.clone() };
            Index { diagnostics, declarations, uses, assets: findings.assets, offers, compiled_nodes }
        })
    }

    pub fn uses_of<'a>(&'a self, declaration: &'a Word) -> impl Iterator<Item = &'a Use> {
        self.uses.iter().filter(move |used| used.declaration == *declaration)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error)
    }
}
