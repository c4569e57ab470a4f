//! Formatting: text as `cuewire fmt` writes it, and a graph in its canonical form.

use super::program::Program;
use super::text::differences;
use serde_json::Value;

pub(super) fn format(program: &Program, file: u32) -> Result<Value, String> {
    let source = program.source(file);
    if let Some(problem) = program.sources.problems.iter().find(|problem| problem.origin.file == file) {
        return Err(problem.message().into());
    }
    let formatted = match &source.graph {
        Some(graph) => graph.document.to_text(),
        None => crate::format::text(&source.text)?,
    };
    Ok(differences(&source.text, &formatted).iter().map(|edit| program.text(file).edit(edit)).collect())
}
