//! Text to graph. Parsing never fails: it gives a graph, with `Broken` nodes where it reported errors.

mod expressions;
mod items;
mod lexer;
mod parser;
mod recovery;
mod statements;
mod strings;

use crate::diagnostic::Report;
use crate::graph::Graph;
use crate::source::Sources;

pub(crate) fn parse(sources: &Sources, report: &mut Report) -> Graph {
    let mut graph = Graph::default();
    for (index, file) in sources.files.iter().enumerate() {
        let tokens = lexer::tokens(&file.text, index as u32, report);
        parser::Parser::new(&file.text, tokens, &mut graph, report).file();
    }
    graph
}
