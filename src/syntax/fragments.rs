//! Parsing one expression or statement on its own, as a debugger is given them.

use super::lexer;
use super::parser::{Parsed, Parser};
use crate::diagnostic::Report;
use crate::graph::{DataId, FlowId, Graph};

pub(crate) fn parse_expression(text: &str) -> Result<(Graph, DataId), String> {
    parse_whole(text, |parser| parser.expression())
}

pub(crate) fn parse_statement(text: &str) -> Result<(Graph, FlowId), String> {
    parse_whole(text, |parser| parser.statement())
}

fn parse_whole<T>(text: &str, parse: fn(&mut Parser<'_>) -> Parsed<T>) -> Result<(Graph, T), String> {
    let (mut graph, mut report) = (Graph::default(), Report::default());
    let tokens = lexer::tokens(text, 0, 0, &mut report);
    let mut parser = Parser::new(text, tokens, &mut graph, &mut report);
    let parsed = parse(&mut parser).ok().filter(|_| parser.at_end());
    match (parsed, report.finish().first()) {
        (Some(parsed), None) => Ok((graph, parsed)),
        (_, error) => {
            Err(error.map_or("there is more after its end", |error| error.message()).replace("the file", "it"))
        }
    }
}
