//! The words on a node.

use crate::document::{inline_value, one_line};
use crate::graph::Binary;
use crate::nodes::{Kind, Literal, Node, Piece, Wiring, pieces};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// In characters.
const MAX_LABEL: usize = 40;
const MAX_NOTE_LINES: usize = 5;

/// How a scene says what one of its own nodes does.
pub(super) fn sentence_in_scene(node: &Node<'_>) -> Option<Vec<Piece<'static>>> {
    let named = |verb: &str| Some(vec![Piece::Text(format!("{verb} {}", node.text("name").unwrap_or("…")))]);
    let sentence = match node.type_name() {
        "wait_seconds" => "wait {seconds} seconds",
        "wait_frames" => "wait {frames} frames",
        "wait_until" => "wait until {condition}",
        "branch" => "if {condition}",
        "wait_all" => "wait for all",
        "end" => "end the scene",
        "on_trigger" => return named("when"),
        "wait_trigger" | "wait_for" => return named("wait for"),
        _ => return None,
    };
    pieces(sentence).ok()
}

/// A sentence with the values on its pins in their places. A wired pin keeps its name, in brackets.
pub(super) fn spoken(node: &Node<'_>, sentence: &[Piece<'_>]) -> String {
    let words = sentence.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Pin { name, .. } => value_on(node, name).unwrap_or(format!("[{name}]")),
    });
    words.collect()
}

pub(super) fn value_on(node: &Node<'_>, pin: &str) -> Option<String> {
    let value = inline_value(node.fields, pin).filter(|_| node.source(pin).is_none())?;
    Some(Literal::read(value).map_or(one_line(value), |literal| literal.shown()))
}

pub(super) fn title(wiring: &Wiring<'_>, number: usize) -> String {
    let node = &wiring.nodes[number];
    let subject = wiring.document.subject(node.fields).unwrap_or_default();
    let operator = |name: &str| Kind::named(name)?.binary().map(Binary::symbol);
    let keyword = match node.type_name() {
        "comment" => return node.text("text").and_then(|text| text.lines().next()).unwrap_or_default().into(),
        "get" | "query" | "make" | "call" if !subject.is_empty() => return subject,
        "set" => {
            return format!("set {subject} {}=", node.text("operator").and_then(operator).unwrap_or_default())
                .replace("  ", " ");
        }
        "field" => return format!(".{subject}"),
        "function" if node.flag("action") => {
            if node.flag("native") {
                "native action"
            } else {
                "action"
            }
        }
        "function" => ["fn", "query", "native fn", "native query"]
            [usize::from(node.flag("query")) + 2 * usize::from(node.flag("native"))],
        "var" if node.flag("saved") => "saved var",
        "script" if node.flag("saved") => "script with saved state",
        "let" if node.flag("const") => "const",
        other => operator(other).unwrap_or(other),
    };
    let ty = node.text("as").map(|ty| format!(": {ty}")).or(node.text("returns").map(|ty| format!(" -> {ty}")));
    let script = node.text("script").filter(|_| node.is("embed")).map(|script| format!(" = {script}"));
    format!("{}{}", format!("{keyword} {subject}").trim(), ty.or(script).unwrap_or_default())
}

pub(super) fn details(wiring: &Wiring<'_>, number: usize) -> Vec<String> {
    let node = &wiring.nodes[number];
    let text = node.text("text").unwrap_or_default();
    let mut lines: Vec<String> = match node.type_name() {
        "comment" => wrapped(text.split_once('\n').map_or("", |(_, rest)| rest)),
        "format" => vec![format!("{text:?}")],
        "test" if text.len() + node.text("name").map_or(0, str::len) > MAX_LABEL - 6 => {
            wrapped(node.text("name").unwrap_or_default())
        }
        _ => node.names("variants").map(String::from).collect(),
    };
    lines.extend(["inclusive", "bypass"].into_iter().filter(|flag| node.flag(flag)).map(String::from));
    for (key, before) in [("policy", ""), ("until", "until "), ("implements", ": ")] {
        lines.extend(node.text(key).map(|text| format!("{before}{text}")));
    }
    for (key, before) in [("input_triggers", "input"), ("output_triggers", "output"), ("local_triggers", "local")] {
        lines.extend(node.names(key).map(|trigger| format!("{before} trigger {trigger}")));
    }
    lines.extend(
        wiring.owner_of(number).and_then(|script| wiring.nodes[script].text("name")).map(|name| format!("in {name}")),
    );
    lines.extend(["doc", "comment"].into_iter().flat_map(|key| wrapped(node.text(key).unwrap_or_default())));
    lines
}

pub(super) fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let count = lines.len();
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < MAX_LABEL => *line += &format!(" {word}"),
            Some(line) if count == MAX_NOTE_LINES => {
                line.push('…');
                break;
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// One line that fits a node.
pub(super) fn cut(text: &str) -> String {
    let mut width = 0;
    let fits = |next: &char| {
        width += next.width().unwrap_or(1).max(1);
        width <= MAX_LABEL + 1
    };
    let start: String = text.chars().take_while(fits).collect();
    format!("{}{}", start.replace(char::is_control, " "), if start.len() < text.len() { "…" } else { "" })
}
