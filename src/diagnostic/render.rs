//! Diagnostics and faults as text for people, and as JSON for tools.

use super::{Diagnostic, Severity};
use crate::document::Document;
use crate::graph_file::Blamed;
use crate::source::{Origin, Sources};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Renderer, Snippet};
use cuewire_runtime::Fault;
use serde_json::json;

/// Of a very long line, this much is shown around the blamed place.
const CONTEXT_BYTES: usize = 2000;
/// Far into such a line, only the place is given: drawing it for each of many messages would take minutes.
const MAX_EXCERPT_BYTES: usize = 32 << 10;
/// Notes this near the blamed line share its excerpt.
const NEARBY_LINES: u32 = 200;

impl Diagnostic {
    /// The message with its source lines, as `cuewire check` prints it; `colour` adds ANSI codes.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let line = |origin: Origin| sources.file(origin).line_of(origin.start);
        let is_near = |origin: Origin| {
            let is_same_text = origin.file == self.origin.file && sources.file(origin).graph.is_none();
            is_same_text
                && line(origin).abs_diff(line(self.origin)) < if origin.scene().is_some() { 1 } else { NEARBY_LINES }
        };
        let notes = self.notes.iter().map(|(origin, text)| (AnnotationKind::Context, *origin, text.as_str()));
        let (mut near, far): (Vec<Mark<'_>>, Vec<Mark<'_>>) = notes.partition(|&(_, origin, _)| is_near(origin));
        near.insert(0, (AnnotationKind::Primary, self.origin, &self.label));
        let group = level.primary_title(&self.message).id(self.code).elements(shown(sources, &near));
        let group = group.elements(far.iter().flat_map(|mark| shown(sources, std::slice::from_ref(mark))));
        draw(group.elements(self.help.iter().map(|help| Level::HELP.message(help))), colour)
    }

    /// One line of JSON with `severity`, `code`, `message`, `file`, `line`, `column`, `node`, `pin`, `label` and `help`.
    pub fn to_json(&self, sources: &Sources) -> String {
        let (file, line, column) = self.place(sources);
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        let label = Some(&self.label).filter(|label| !label.is_empty());
        let (node, pin) = self.node(sources).unzip();
        json!({"severity": severity, "code": self.code, "message": self.message, "file": file, "line": line,
            "column": column, "node": node, "pin": pin.flatten(), "label": label, "help": self.help})
        .to_string()
    }
}

/// A fault in the style of an error, with its source line where the sources are at hand.
pub(crate) fn render_fault(fault: &Fault<'_>, frame: i32, sources: &Sources, colour: bool) -> String {
    let mut who = format!("in frame {frame}, in `{}`", fault.script);
    if !fault.place.embed_path.is_empty() {
        who += &format!(" (embed `{}`)", fault.place.embed_path);
    }
    if !fault.object_path.is_empty() {
        who += &format!(" on {}", fault.object_path);
    }
    let title = Level::ERROR.with_name("fault").primary_title(fault.to_string()).id(fault.kind.to_string());
    let group = match sources.origin_of(&fault.place) {
        Some(origin) => title.element(excerpt(sources, &[(AnnotationKind::Primary, origin, "")])),
        None => title.element(bare_place(fault.place.file, fault.place.line, fault.place.column)),
    };
    let node = (!fault.place.node.is_empty()).then(|| {
        let file = sources.files.iter().find(|file| file.name == fault.place.file);
        let unknown = Document::default();
        let document = file.and_then(|file| file.graph.as_ref()).map_or(&unknown, |graph| &graph.document);
        let pin = Some(fault.place.pin).filter(|pin| !pin.is_empty());
        Level::NOTE.with_name("at").message(Blamed { document, node: fault.place.node, pin }.to_string())
    });
    draw(group.elements(node).element(Level::NOTE.message(who)), colour)
}

pub(crate) fn fault_json(fault: &Fault<'_>, frame: i32) -> String {
    let [node, pin] = [fault.place.node, fault.place.pin].map(|name| Some(name).filter(|name| !name.is_empty()));
    json!({"severity": "fault", "code": fault.kind.to_string(), "message": fault.to_string(), "file": fault.place.file,
        "line": fault.place.line, "column": fault.place.column, "node": node, "pin": pin, "script": fault.script,
        "embed": fault.place.embed_path, "object": fault.object_path, "frame": frame})
    .to_string()
}

type Mark<'a> = (AnnotationKind, Origin, &'a str);

fn bare_place(file: &str, line: u32, column: u32) -> Element<'_> {
    annotate_snippets::Origin::path(file).line(line as usize).char_column(column as usize).into()
}

fn draw(group: Group<'_>, colour: bool) -> String {
    let text = if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group]);
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Lines of text; or in a graph, whose lines mean little to its author, the node and pin.
fn shown<'a>(sources: &'a Sources, marks: &[Mark<'a>]) -> Vec<Element<'a>> {
    let ((_, origin, label), file) = (marks[0], sources.file(marks[0].1));
    if file.graph.is_none() {
        return vec![excerpt(sources, marks)];
    }
    let ((line, column), colon) = (sources.position(origin), if label.is_empty() { "" } else { ": " });
    let node = sources.blamed(origin).map(|node| Level::NOTE.with_name("at").message(format!("{node}{colon}{label}")));
    std::iter::once(bare_place(&file.name, line, column)).chain(node.map(Element::from)).collect()
}

/// Only the marked lines are handed to the renderer, so that its work does not grow with the file.
fn excerpt<'a>(sources: &'a Sources, marks: &[Mark<'a>]) -> Element<'a> {
    let file = sources.file(marks[0].1);
    let starts = || marks.iter().map(|(_, origin, _)| origin.start);
    let (first, last) = (starts().min().unwrap_or(0), starts().max().unwrap_or(0));
    let start = file.line_range(file.line_of(first)).start;
    let end = file.text.floor_char_boundary(file.line_range(file.line_of(last)).end.min(last as usize + CONTEXT_BYTES));
    let (line, column) = sources.position(marks[0].1);
    if end - start > MAX_EXCERPT_BYTES || marks[0].1.scene().is_some() && file.text.is_empty() {
        return bare_place(&file.name, line, column);
    }
    let annotations = marks.iter().map(|&(kind, origin, label)| {
        let line_end = file.line_range(file.line_of(origin.start)).end.min(end);
        let span = origin.start as usize - start..(origin.end as usize).min(line_end) - start;
        kind.span(span).label(Some(label).filter(|label| !label.is_empty()))
    });
    // The renderer shows no empty source, and no mark past the end of it.
    let text = format!("{} ", &file.text[start..end]);
    let first_line = if marks[0].1.scene().is_some() { line } else { file.line_of(first) };
    Snippet::source(text).path(&file.name).line_start(first_line as usize).annotations(annotations).into()
}
