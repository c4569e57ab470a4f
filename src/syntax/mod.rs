//! Text to graph. Parsing never fails: it gives a graph, with `Broken` nodes where it reported errors.

mod comments;
mod expressions;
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
pub(crate) use pieces::{Piece, Role, pieces};
pub(crate) use spelling::{quoted, references, written_reference};

use crate::assets::Placed;
use crate::diagnostic::Report;
use crate::graph::{Graph, TypeName};
use crate::source::Origin;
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

/// A type on its own, all of it blamed on `origin`; or what is wrong with it.
pub(crate) fn parse_type(text: &str, origin: Origin, graph: &mut Graph) -> Result<TypeName, String> {
    let mut report = Report::default();
    let tokens = lexer::tokens(text, 0, origin.file, &mut report);
    let mut parser = Parser::new(text, tokens, graph, &mut report);
    let ty = parser.type_name().ok().filter(|_| parser.at_end());
    match (ty, report.finish().first()) {
        (Some(mut ty), None) => {
            graph.blame_type(&mut ty, origin);
            Ok(ty)
        }
        (_, error) => {
            Err(error.map_or("there is more after its end", |error| error.message()).replace("the file", "it"))
        }
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    let is_word = text.starts_with(lexer::starts_word) && text.chars().all(unicode_ident::is_xid_continue);
    is_word && !parser::RESERVED.contains(&text)
}

/// Editors disagree on whether `ö` is one character or two.
pub(crate) fn normalised(name: &str) -> String {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}
