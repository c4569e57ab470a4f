//! Renaming. The edits are tried on a copy, and refused unless every name there means what it did.

mod graphs;
mod scenes;
mod verify;

use super::client::Client;
use super::declarations::{Declaration, Kind};
use super::index::Index;
use super::program::{Cursor, File, Program};
use super::text::{Edit, differences, edited};
use crate::graph::Word;
use crate::syntax::{is_name, normalised};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(super) fn prepare(cursor: &Cursor) -> Result<Value, String> {
    target(cursor).map(|_| json!(cursor.range(cursor.word())))
}

/// The edit, and a warning if something outside the program knows the old name.
pub(super) fn rename(cursor: &Cursor, new: &str, client: &Client) -> Result<(Value, Option<String>), String> {
    let (program, target, new) = (&*cursor.program, target(cursor)?, &normalised(new));
    if !is_name(new) {
        return Err(format!(
            "`{new}` cannot be a name: a name is one word of letters, digits and `_`, and not a reserved word"
        ));
    }
    if *new == target.name.text {
        return Ok((Value::Null, None));
    }
    if target.kind == Kind::Event && ["Start", "Stop", "Tick", "Enter", "Exit"].contains(&new.as_str()) {
        return Err(format!("an event named `{new}` would hide another, which is built in"));
    }
    let mut edits = text_edits(program, target, new);
    for (file, source) in (0..).zip(&program.sources.files) {
        if let Some(text) = graphs::renamed(program, file, target, new)? {
            edits.insert(file, differences(&source.text, &text));
        }
    }
    let texts = edits.iter().map(|(&file, edits)| (file, edited(&program.source(file).text, edits)));
    verify::means_the_same(program, &Index::of(&program.sources_with(texts)), target, new)?;
    let scenes = scenes::edits(program, target, new)?;
    let exported = (!scenes.is_empty())
        .then(|| "Scenes have changed too. If a tool exports them, rename it there as well.".into());
    let warnings = Vec::from_iter(warning(program, target).into_iter().chain(exported)).join(" ");
    Ok((workspace_edit(program, &edits, scenes, client), Some(warnings).filter(|text| !text.is_empty())))
}

fn target(cursor: &Cursor) -> Result<&Declaration, String> {
    let position = cursor.declared().or_else(|| cursor.meant());
    let position = position.ok_or("there is no name here that this program declares")?;
    let target = &cursor.program.index.declarations.all[position];
    verify::can_find_every_use(&cursor.program, target).map(|()| target)
}

/// By file, in order.
fn text_edits(program: &Program, target: &Declaration, new: &str) -> BTreeMap<u32, Vec<Edit>> {
    let (index, sources, mut edits) = (&program.index, &program.sources, BTreeMap::<u32, Vec<Edit>>::new());
    let names = index.uses_of(&target.name).map(|used| &used.name).chain([&target.name]);
    let is_text = |name: &&Word| name.origin.scene().is_none() && sources.file(name.origin).graph.is_none();
    // The field of a built-in event has no declaration to be a use of.
    let is_field_too = |name: &Word| {
        let before = &sources.file(name.origin).text[..name.origin.start as usize];
        before.trim_end().ends_with('(') || index.uses.iter().any(|used| used.name == *name)
    };
    for name in names.filter(is_text) {
        // `on Hit(hp)` is short for `on Hit(hp: hp)`, and only one of the two changes.
        let old = sources.text(name.origin);
        let text = match target.kind {
            Kind::Field if *name != target.name && index.declarations.position(name).is_some() => {
                format!("{new}: {old}")
            }
            Kind::Local if *name == target.name && is_field_too(name) => {
                format!("{old}: {new}")
            }
            _ => new.into(),
        };
        edits.entry(name.origin.file).or_default().push((name.origin.start as usize..name.origin.end as usize, text));
    }
    let function =
        index.declarations.parent_of(target).filter(|parent| target.kind == Kind::Parameter && is_text(&&parent.name));
    if let Some(function) = function {
        edits.entry(function.extent.file).or_default().extend(sentence_edits(
            program,
            function,
            &target.name.text,
            new,
        ));
    }
    for edits in edits.values_mut() {
        edits.sort_by_key(|(span, _)| span.start);
        edits.dedup();
    }
    edits
}

/// The `Sentence:` in a function's comment names its parameters in braces.
fn sentence_edits(program: &Program, function: &Declaration, old: &str, new: &str) -> Vec<Edit> {
    let before = &program.sources.file(function.extent).text[..function.extent.start as usize];
    let sentence =
        crate::nodes::sentence_in(&function.doc).and_then(|sentence| Some((before.rfind(sentence)?, sentence)));
    let edit = |(start, sentence): (usize, &str)| {
        Some((start..start + sentence.len(), renamed_in_sentence(sentence, old, new)))
            .filter(|(_, text)| text != sentence)
    };
    sentence.and_then(edit).into_iter().collect()
}

fn renamed_in_sentence(sentence: &str, old: &str, new: &str) -> String {
    ['}', ':']
        .iter()
        .fold(sentence.into(), |text, end| text.replace(&format!("{{{old}{end}"), &format!("{{{new}{end}")))
}

fn workspace_edit(
    program: &Program,
    edits: &BTreeMap<u32, Vec<Edit>>,
    scenes: Vec<(String, Value)>,
    client: &Client,
) -> Value {
    let scripts = edits.iter().map(|(&number, edits)| {
        let File { uri, version, .. } = &program.files[number as usize];
        (uri.clone(), *version, edits.iter().map(|edit| program.text(number).edit(edit)).collect())
    });
    let files = scripts.chain(scenes.into_iter().map(|(uri, edits)| (uri, None, edits)));
    if client.can("/workspace/workspaceEdit/documentChanges") {
        let changes = files
            .map(|(uri, version, edits)| json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
        return json!({"documentChanges": Value::from_iter(changes)});
    }
    json!({"changes": Value::from_iter(files.map(|(uri, _, edits)| (uri, edits)))})
}

fn warning(program: &Program, target: &Declaration) -> Option<String> {
    let (old, all) = (&target.name.text, &program.index.declarations.all);
    let main = program.project.as_ref().and_then(|project| project.main.as_deref()).unwrap_or("Main");
    let saves = |own: &Declaration| own.kind == Kind::Var { is_saved: true };
    let is_member = |own: &Declaration| own.parent.is_some_and(|parent| all[parent].name == target.name);
    Some(match target.kind {
        Kind::Function { is_native: true, .. } => {
            format!("The host binds this native by its name, and still has `{old}`.")
        }
        Kind::Function { has_action_type: true, .. } => {
            format!("A lookup of this action by the text \"{old}\" is not renamed.")
        }
        Kind::Var { is_saved: true } => {
            format!("Save games know this variable as `{old}`. To keep its value, give it `was {old}`.")
        }
        Kind::Script if old == main => {
            format!("`cuewire run` starts `{old}`. Set `main` in cuewire.toml to the new name.")
        }
        Kind::Script if all.iter().any(|own| saves(own) && is_member(own)) => {
            format!("Save games hold this script's variables under `{old}`, and will not restore them.")
        }
        _ => return None,
    })
}
