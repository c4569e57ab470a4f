//! Putting any bytes through everything that reads them, for the coverage-guided fuzzer in `fuzz/` and for tests.
//!
//! A panic is a finding, and so is a broken promise, which is made into one.

use super::dice::Dice;
use super::judge::Court;
use super::trial::{Form, Judge, Route, Subject, Trial};
use crate::compile::{Choices, analyse, compile_with};
use crate::convert::convert;
use crate::document::{self, Document, Side};
use crate::draw::{Declarations, draw, draw_changes, lay_out};
use crate::explain::View;
use crate::nodes::catalogue;
use crate::source::Sources;
use std::ops::Range;

/// A program with more state or larger types is compiled, and not run.
const MAX_BYTES_RUN: u64 = 16 << 10;
#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "0", "-1", "1", "2147483647", "2147483648", "9223372036854775807", "0.0", "1e39", "1000000", "\"\"", "none", "null",
    "true", "self", "[]", "{}", "ref ", "int", "long", "string<1>", "list<int, 1>", "\n", "\u{A0}", "é",
];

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
            text: sources.files[0].text.clone(),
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
    let (analysis, mut orders) = (analyse(sources), Declarations::default());
    orders.add(&analysis.graph.items);
    catalogue(&analysis);
    match &sources.files[0].graph {
        Some(graph) => try_document(graph.document.clone(), &orders),
        None if !analysis.has_errors() => try_document(convert(&analysis, sources, 0), &orders),
        None => {}
    }
}

fn try_document(mut graph: Document, orders: &Declarations) {
    let saved =
        |graph: &Document| document::read(&graph.to_text()).map(|(read, _)| read).map_err(|error| error.message);
    assert_eq!(saved(&graph).as_ref(), Ok(&graph), "a graph changes when it is saved");
    draw(&graph, orders);
    let mut half = graph.clone();
    half.nodes = half.nodes.into_iter().step_by(2).collect();
    draw_changes(&graph, &half, &document::diff(&graph, &half, true));
    let mut merged = document::merge(&half, &graph, &Document::default());
    for (id, side) in
        merged.conflicts.keys().cloned().zip([Side::Ours, Side::Theirs].into_iter().cycle()).collect::<Vec<_>>()
    {
        merged.resolve(&id, side);
    }
    lay_out(&mut graph, orders);
    draw(&graph, orders);
}

/// Changes whole words or lines of a text or a graph, which gets far deeper into the compiler than changing bytes.
pub fn mutate(text: &str, seed: u64) -> String {
    let (mut dice, mut text) = (Dice::new(seed), text.to_owned());
    for _ in 0..dice.one_of([1, 1, 1, 2, 4]) {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let by_lines = dice.percent(30);
        let parts = ranges(
            &text,
            |before, after| if by_lines { before != '\n' } else { is_in_word(before) && is_in_word(after) },
        );
        let Some(part) = dice.pick(parts.iter().filter(|part| !text[(*part).clone()].trim().is_empty())) else { break };
        // A word for a word, a number for a number and a symbol for a symbol is the likeliest to be read.
        let class = |part: &Range<usize>| {
            text[part.clone()]
                .chars()
                .next()
                .map(|first| (first.is_alphabetic(), first.is_numeric(), first.is_whitespace()))
        };
        let other = dice
            .pick(parts.iter().filter(|other| class(other) == class(part)))
            .map_or("", |other| &text[other.clone()]);
        let new = match dice.within(..10) {
            0 | 1 => String::new(),
            2 => format!("{other}{}", &text[part.clone()]),
            3 if !by_lines => dice.one_of(WORDS).into(),
            _ => other.into(),
        };
        text.replace_range(part.clone(), &new);
    }
    text
}

/// The runs of characters of which each is joined to the one before.
fn ranges(text: &str, are_joined: impl Fn(char, char) -> bool) -> Vec<Range<usize>> {
    let letters: Vec<(usize, char)> = text.char_indices().collect();
    let runs = letters.chunk_by(|before, after| are_joined(before.1, after.1));
    runs.map(|run| run[0].0..run[0].0 + run.iter().map(|(_, letter)| letter.len_utf8()).sum::<usize>()).collect()
}

/// The generated program of a seed, as text or as a tangled graph.
pub fn generated(seed: u64, is_graph: bool) -> String {
    let form = if is_graph { Form::Tangled } else { Form::Text };
    let sources = super::judge::generated_sources(&super::generate::program(seed, is_graph), form);
    sources.map_or_else(|error| panic!("{error}"), |mut sources| sources.files.remove(0).text)
}
