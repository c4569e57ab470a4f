//! Putting any bytes through everything that reads them, for the coverage-guided fuzzer in `fuzz/` and for tests.
//!
//! A panic is a finding, and so is a broken promise, which is made into one.

use super::judge::Court;
use super::trial::{Form, Judge, Route, Subject, Trial};
use crate::compile::{Choices, analyse, compile_with};
use crate::convert::convert;
use crate::document::{self, Document, Side};
use crate::draw::{Declarations, draw, draw_changes, lay_out};
use crate::explain::View;
use crate::nodes::catalogue;
use crate::source::Sources;
use crate::{format, syntax};

pub use super::mutants::mutate;
pub use super::saves::{sample_save, try_save};

/// A program with more state or larger types is compiled, and not run.
const MAX_BYTES_RUN: u64 = 16 << 10;

/// Reads bytes as a text script or as a graph, and says whether they compile.
pub fn try_input(bytes: &[u8], is_graph: bool) -> bool {
    let mut sources = Sources::new();
    sources.add(if is_graph { "input.cwg" } else { "input.cw" }, bytes);
    // What comes after the parser and the checker takes far longer, so only some inputs get it.
    let gets_everything = bytes.iter().map(|&byte| usize::from(byte)).sum::<usize>().is_multiple_of(4);
    if gets_everything {
        try_tools(&sources);
    }
    let compilation = compile_with(&sources, Choices { with_tests: true, ..Choices::default() });
    for diagnostic in compilation.diagnostics().iter().take(3) {
        let shown = diagnostic.render(&sources, false) + &diagnostic.to_json(&sources);
        assert_ne!(diagnostic.code(), "compiler_bug", "{shown}");
    }
    let Some(compiled) = compilation.compiled() else { return false };
    _ = (compiled.c_bindings("input"), compiled.rust_bindings());
    _ = [View::Ir, View::Filters, View::Memory].map(|view| view.explain(&compiled.0, &sources));
    let manifest = &compiled.0.manifest;
    let sizes = manifest.globals.iter().map(|global| manifest.types[global.ty].size);
    let sizes = sizes.chain(manifest.scripts.iter().map(|script| script.size));
    let sizes = sizes.chain(manifest.events.iter().map(|event| manifest.types[event.payload].size));
    if sizes.map(u64::from).sum::<u64>() <= MAX_BYTES_RUN && gets_everything {
        let subject = Subject::Generated {
            text: sources.files[0].text.to_string(),
            form: if is_graph { Form::Json } else { Form::Text },
        };
        let trial = Trial {
            subject,
            seed: 0,
            scenario: None,
            routes: vec![Route::Jit],
            is_as_case: false,
            wants_transcript: false,
        };
        let problem = Court::default().judge(&trial).map(|verdict| verdict.problem.map(|problem| problem.to_string()));
        assert_eq!(problem, Ok(None));
    }
    true
}

fn try_tools(sources: &Sources) {
    let analysis = analyse(sources);
    let declared = Declarations::of(&analysis);
    catalogue(&analysis);
    try_formatter(&sources.files[0].text);
    match &sources.files[0].graph {
        Some(graph) => try_document(graph.document.clone(), &declared),
        None if !analysis.has_errors() => try_document(convert(&analysis, sources, 0).0, &declared),
        None => {}
    }
}

fn try_formatter(text: &str) {
    match format::text(text) {
        Ok(once) => assert_eq!(format::text(&once).as_ref(), Ok(&once), "formatting again changes it"),
        Err(why) => assert!(syntax::pieces(text).is_err(), "{why}"),
    }
}

fn try_document(mut graph: Document, declared: &Declarations) {
    let saved =
        |graph: &Document| document::read(&graph.to_text()).map(|(read, _)| read).map_err(|error| error.message);
    assert_eq!(saved(&graph).as_ref(), Ok(&graph), "a graph changes when it is saved");
    draw(&graph, declared);
    let mut half = graph.clone();
    half.nodes = half.nodes.into_iter().step_by(2).collect();
    draw_changes(&graph, &half, &document::diff(&graph, &half, true));
    let mut merged = document::merge(&half, &graph, &Document::default());
    for (id, side) in
        merged.conflicts.keys().cloned().zip([Side::Ours, Side::Theirs].into_iter().cycle()).collect::<Vec<_>>()
    {
        merged.resolve(&id, side);
    }
    lay_out(&mut graph, declared);
    draw(&graph, declared);
}

/// The generated program of a seed, as text or as a tangled graph.
pub fn generated(seed: u64, is_graph: bool) -> String {
    let form = if is_graph { Form::Tangled } else { Form::Text };
    let sources = super::judge::generated_sources(&super::generate::program(seed, is_graph), form);
    sources.map_or_else(|error| panic!("{error}"), |mut sources| sources.files.remove(0).text.to_string())
}
