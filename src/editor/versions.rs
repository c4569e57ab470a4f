//! Comparing a graph with an earlier version, merging, and resolving conflicts.

use super::drafts::version_of;
use super::faces::faces;
use super::git;
use super::requests::Arguments;
use super::transit::{from_text, to_page};
use super::workspace::Workspace;
use crate::document::{Change, Conflict, Document, Edit, Pin, Side, diff, merge, one_line};
use crate::nodes::Literal;
use crate::source::{is_graph, without_carriage_returns};
use serde_json::{Value, json};
use std::path::Path;

/// The graph in the editor against a Git revision, or with none against the file on disk.
pub(super) fn compare(workspace: &mut Workspace, arguments: &mut Arguments) -> Result<Value, String> {
    let (name, after, program) = (arguments.text("path")?, arguments.graph()?, workspace.program());
    let path = workspace.path_of(&name)?;
    let text = match arguments.0["revision"].as_str() {
        Some(revision) => git::text(&path, &git::commit(&path, revision)?)?,
        None => workspace.saved_file(&name).map(|file| file.text.to_string()),
    };
    let file = program.number_of(&path)?;
    let before = match text {
        None => Ok(Document::default()),
        Some(text) if is_graph(&path) => from_text(&text),
        Some(text) => program.with(file, &text, false).graph(file).map(|(document, _)| document),
    };
    let before = before.map_err(|why| format!("that version cannot be shown as a graph: {why}"))?;
    let changes = diff(&before, &after, arguments.0["with_moves"] == true);
    Ok(json!({
        "graph": to_page(&before),
        "faces": faces(&program, file, &before, &Default::default()),
        "changes": Value::from_iter(changes.iter().map(|change| described(change, &before, &after))),
    }))
}

/// Unsaved edits, with what has come into the file since they began.
pub(super) fn merge_with_disk(workspace: &Workspace, arguments: &mut Arguments) -> Result<Value, String> {
    let text = without_carriage_returns(&workspace.read(&arguments.text("path")?)?.text);
    let theirs = from_text(&text).map_err(|why| format!("the file on disk cannot be merged: {why}"))?;
    let merged = merge(&from_text(&arguments.text("base")?).unwrap_or_default(), &arguments.graph()?, &theirs);
    Ok(json!({"graph": to_page(&merged), "version": version_of(&text), "text": text}))
}

pub(super) fn has_markers(text: &str) -> bool {
    text.contains("\n<<<<<<< ")
}

/// For a graph that Git has merged as text and left markers in: the same merge, by nodes and wires.
pub(super) fn merge_from_git(path: &Path) -> Option<Document> {
    let [base, ours, theirs] = [":1", ":2", ":3"].map(|stage| from_text(&git::text(path, stage).ok()??).ok());
    Some(merge(&base.unwrap_or_default(), &ours?, &theirs?))
}

/// Each with what taking either side would leave.
pub(super) fn conflicts(document: &Document) -> Value {
    let conflict = |(id, conflict): (&String, &Conflict)| {
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| document.describe_side(conflict, side, shown));
        json!({"id": id, "about": conflict.about(), "node": conflict.fields.get("node"), "ours": ours, "theirs": theirs,
            "is_edited": document.is_edited(conflict)})
    };
    document.conflicts.iter().map(conflict).collect()
}

pub(super) fn resolve(arguments: &mut Arguments) -> Result<Value, String> {
    let (mut document, side) = (arguments.graph()?, arguments.text("side")?);
    for id in arguments.texts("ids") {
        match [Side::Ours, Side::Theirs].into_iter().find(|known| known.name() == side) {
            Some(side) => _ = document.resolve(&id, side),
            None if side == "edited" => _ = document.conflicts.remove(&id),
            None => return Err("a `side` is `ours`, `theirs` or `edited`".into()),
        }
    }
    Ok(to_page(&document))
}

fn shown(value: &Value) -> String {
    Literal::read(value).map_or_else(|| one_line(value), |literal| literal.shown())
}

fn described(change: &Change<'_>, before: &Document, after: &Document) -> Value {
    let title = |id: &str| after.title(id).or_else(|| before.title(id)).unwrap_or("a missing node".into());
    let pin = |pin: &Pin| format!("{} ({})", title(&pin.node), pin.name);
    let values = |name: &str, edit: &Edit| {
        let [before, after] = [&edit.before, &edit.after].map(|value| value.as_ref().map_or("not set".into(), shown));
        format!("{name}: {before} → {after}")
    };
    let kind = |edit: &Edit| match (&edit.before, &edit.after) {
        (None, _) => "added",
        (_, None) => "removed",
        _ => "changed",
    };
    let of_node =
        |kind: &str, id: &str, detail: String| json!({"kind": kind, "node": id, "title": title(id), "detail": detail});
    match change {
        Change::Node(id, edit) => of_node(kind(edit), id, String::new()),
        Change::Field { node, key: name, edit } | Change::Pin { node, pin: name, edit } => {
            of_node("changed", node, values(name, edit))
        }
        Change::Moved(id, _) => of_node("moved", id, String::new()),
        Change::Wire(wire, edit) => {
            json!({"kind": kind(edit), "title": "wire", "detail": format!("{} → {}", pin(&wire.from), pin(&wire.to)),
            "wire": {"flow": wire.carries == crate::document::Carries::Flow, "from": wire.from.to_string(), "to": wire.to.to_string()}})
        }
        Change::Conflict(_, edit) => {
            json!({"kind": kind(edit), "title": "conflict", "detail": edit.after.as_ref().or(edit.before.as_ref())})
        }
        Change::Unknown(key, edit) => {
            json!({"kind": kind(edit), "title": "the file's own field", "detail": values(key, edit)})
        }
    }
}
