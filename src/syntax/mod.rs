//! Text to graph. Parsing never fails: it gives a graph, with `Broken` nodes where it reported errors.

mod comments;
mod expressions;
mod fragments;
mod items;
mod lexer;
mod parser;
mod pieces;
mod placements;
mod recovery;
mod spelling;
mod statements;
mod strings;
mod time;
mod trees;

pub(crate) use comments::{Comment, comments};
pub(crate) use fragments::{parse_expression, parse_statement, parse_type};
pub(crate) use pieces::{Piece, Role, pieces};
pub(crate) use spelling::{quoted, references, written_reference};

use crate::assets::Placed;
use crate::diagnostic::Report;
use crate::graph::Graph;
use parser::Parser;
use unicode_normalization::UnicodeNormalization;

/// Parses the declarations from the byte `start` on.
pub(crate) fn parse(text: &str, start: usize, file: u32, graph: &mut Graph, report: &mut Report) {
    let tokens = lexer::tokens(text, start, file, report);
    Parser::new(text, tokens, graph, report).file();
}

/// Parses the scripts of one object, in the text of its scene.
pub(crate) fn parse_placements(text: &str, file: u32, placed: &Placed, graph: &mut Graph, report: &mut Report) {
    let tokens = lexer::tokens(&text[..placed.range.end], placed.range.start, file, report);
    _ = Parser::new(text, tokens, graph, report).placements(placed);
}

pub(crate) fn is_name(text: &str) -> bool {
    let is_word = text.starts_with(lexer::starts_word) && text.chars().all(unicode_ident::is_xid_continue);
    is_word && !parser::RESERVED.contains(&text)
}

/// Editors disagree on whether `ö` is one character or two.
pub(crate) fn normalised(name: &str) -> String {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}
