//! The way through the compiler. It does no I/O: sources in, a program and diagnostics out.

use crate::check::{Findings, TypeTable};
use crate::diagnostic::{Diagnostic, Report, Severity, point_out_pasted_characters};
use crate::graph::Graph;
use crate::limits::with_stack;
use crate::opt::filter::Filters;
use crate::source::{Origin, Sources};
use crate::{check, codegen, interp, ir, link, lower, syntax};
use cuewire_runtime::Program;
use std::fmt;
use std::sync::Arc;

/// What came of compiling: the errors and warnings, and the checked scripts if there were no errors.
pub struct Compilation<'a> {
    sources: &'a Sources,
    diagnostics: Vec<Diagnostic>,
    compiled: Option<Compiled>,
}

/// Checked scripts, ready for any back end.
#[derive(Clone)]
pub struct Compiled(pub(crate) Arc<ir::Program>);

/// Why scripts could not be read, compiled or built. Its text is ready to show.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) String);

/// Checks the scripts, leaving their `test` blocks out of the program.
pub fn compile(sources: &Sources) -> Compilation<'_> {
    compile_with(sources, Choices::default())
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Choices {
    pub with_tests: bool,
    pub filters: Filters,
    /// Long stretches of code cost no budget. Only the fuzzer asks for this.
    pub waives_tolls: bool,
    /// It has an `Action::Hook` at each statement and node.
    pub has_hooks: bool,
}

pub(crate) fn compile_with(sources: &Sources, choices: Choices) -> Compilation<'_> {
    if !sources.problems.is_empty() {
        return Compilation { sources, diagnostics: sources.problems.clone(), compiled: None };
    }
    let mut report = Report::default();
    let program = with_stack(|| check_and_link(parse(sources, &mut report), sources, choices, &|_| None, &mut report));
    Compilation { sources, diagnostics: finish(report, sources), compiled: program.map(Arc::new).map(Compiled) }
}

/// `None` after an error.
pub(crate) fn check_and_link(
    mut graph: Graph,
    sources: &Sources,
    choices: Choices,
    known_size: &dyn Fn(&str) -> Option<u32>,
    report: &mut Report,
) -> Option<ir::Program> {
    graph.is_marked = choices.has_hooks;
    let checked = check::check(&graph, sources, report, None);
    drop(graph);
    let program = (report.errors() == 0).then(|| link::link(checked, choices, sources, known_size, report))??;
    let bug = |problem: String| {
        _ = report.error("compiler_bug", Origin::default(), format!("this is a bug in Cuewire: {problem}"))
    };
    program.verify().map_err(bug).ok().map(|()| program)
}

/// What the checker makes of some sources, for the tools that describe or convert them.
pub(crate) struct Analysis {
    pub graph: Graph,
    pub findings: Findings,
    pub types: TypeTable,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn analyse(sources: &Sources) -> Analysis {
    let (mut report, mut findings) = (Report::default(), Findings::default());
    with_stack(|| {
        let graph = if sources.problems.is_empty() { parse(sources, &mut report) } else { Graph::default() };
        let types = check::check(&graph, sources, &mut report, Some(&mut findings)).types;
        Analysis { graph, findings, types, diagnostics: [sources.problems.clone(), finish(report, sources)].concat() }
    })
}

impl Analysis {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }
}

pub(crate) fn finish(report: Report, sources: &Sources) -> Vec<Diagnostic> {
    let mut diagnostics = report.finish();
    point_out_pasted_characters(&mut diagnostics, sources);
    diagnostics
}

pub(crate) fn parse(sources: &Sources, report: &mut Report) -> Graph {
    let mut graph = Graph::default();
    let scenes = sources.files.iter().filter_map(|file| file.graph.as_deref()).flat_map(lower::scene_names).collect();
    for (file, number) in sources.files.iter().zip(0..) {
        match &file.graph {
            Some(nodes) => lower::lower(nodes, number, &scenes, &mut graph, report),
            None => syntax::parse(&file.text, 0, number, &mut graph, report),
        }
    }
    parse_placements(sources, &mut graph, report);
    graph
}

pub(crate) fn parse_placements(sources: &Sources, graph: &mut Graph, report: &mut Report) {
    for (file, text, placed) in sources.placed() {
        syntax::parse_placements(text, file, placed, graph, report);
    }
}

impl Compilation<'_> {
    /// Every error and warning, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The checked scripts, or every error rendered as text.
    pub fn finish(self) -> Result<Compiled, Error> {
        self.compiled.ok_or_else(|| {
            let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
            Error(errors.map(|error| error.render(self.sources, false)).collect::<Vec<_>>().join("\n\n"))
        })
    }

    pub(crate) fn compiled(&self) -> Option<&Compiled> {
        self.compiled.as_ref()
    }
}

impl Compiled {
    /// Generates machine code in this process. It is freed with the program.
    pub fn jit(&self) -> Result<Program, Error> {
        codegen::jit::load(&self.0, true).map_err(Error)
    }

    /// A program that the reference interpreter runs: slow, and the measure of what is right.
    pub fn interpreted(&self) -> Program {
        interp::into_program(self.0.clone())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The same as `Display`, so that an error returned from `main` or a build script is readable.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
