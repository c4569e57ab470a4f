//! Parsing one type, expression or statement on its own. An error says what is wrong with it.

use super::lexer;
use super::parser::{Parsed, Parser};
use crate::diagnostic::Report;
use crate::graph::{DataId, FlowId, Graph, TypeName};
use crate::source::Origin;

/// All of it is blamed on `origin`.
pub(crate) fn parse_type(text: &str, origin: Origin, graph: &mut Graph) -> Result<TypeName, String> {
    let mut ty = parse_whole(text, origin.file, graph, |parser| parser.type_name())?;
    graph.blame_type(&mut ty, origin);
    Ok(ty)
}

pub(crate) fn parse_expression(text: &str) -> Result<(Graph, DataId), String> {
    let mut graph = Graph::default();
    parse_whole(text, 0, &mut graph, |parser| parser.expression()).map(|id| (graph, id))
}

pub(crate) fn parse_statement(text: &str) -> Result<(Graph, FlowId), String> {
    let mut graph = Graph::default();
    parse_whole(text, 0, &mut graph, |parser| parser.statement()).map(|id| (graph, id))
}

fn parse_whole<T>(
    text: &str,
    file: u32,
    graph: &mut Graph,
    parse: fn(&mut Parser<'_>) -> Parsed<T>,
) -> Result<T, String> {
    let mut report = Report::default();
    let tokens = lexer::tokens(text, 0, file, &mut report);
    let mut parser = Parser::new(text, tokens, graph, &mut report);
    let parsed = parse(&mut parser).ok().filter(|_| parser.at_end());
    match (parsed, report.finish().first()) {
        (Some(parsed), None) => Ok(parsed),
        (_, error) => {
            Err(error.map_or("there is more after its end", |error| error.message()).replace("the file", "it"))
        }
    }
}
