//! Finding nodes and assets by a few words, in any case and order.

use super::workspace::Workspace;
use crate::assets::By;
use crate::check::AssetUse;
use crate::document::Object;
use crate::graph::{Item, ItemKind};
use crate::source::Origin;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const MAX_RESULTS: usize = 200;
const MAX_CONTEXT_CHARS: usize = 120;

fn matcher(query: &str) -> impl Fn(&str) -> bool {
    let words = Vec::from_iter(query.split_whitespace().map(str::to_lowercase));
    move |text| {
        let text = text.to_lowercase();
        words.iter().all(|word| text.contains(word))
    }
}

/// The nodes of graphs, with unsaved edits, and the lines of texts.
pub(super) fn in_scripts(workspace: &mut Workspace, query: &str) -> Value {
    let (program, matches, mut found) = (workspace.program(), matcher(query), Vec::new());
    let start = |text: &str| String::from_iter(text.trim().chars().take(MAX_CONTEXT_CHARS));
    for file in program.sources.files.iter().filter(|_| !query.trim().is_empty()) {
        let path = workspace.name_of(file.name.as_ref());
        let Some(document) = file.graph.as_ref().map(|graph| &graph.document) else {
            let lines = file.text.lines().zip(1..).filter(|(text, _)| matches(text));
            found.extend(
                lines.map(|(text, line)| json!({"path": path, "line": line, "title": start(text), "detail": ""})),
            );
            continue;
        };
        for (id, node) in &document.nodes {
            let (title, detail) = (document.title(id).unwrap_or_default(), details(node).join(", "));
            if id == query.trim() || matches(&format!("{title} {detail}")) {
                found.push(json!({"path": path, "node": id, "title": start(&title), "detail": start(&detail)}));
            }
        }
    }
    first_of(found)
}

/// Where a name is declared: in the script that is given, or else at the top level. Null for a built-in.
pub(super) fn declaration(workspace: &mut Workspace, name: &str, script: Option<&str>) -> Value {
    let program = workspace.program();
    let items = &program.analysis.graph.items;
    let members = items.iter().filter(|item| Some(&*item.name.text) == script).flat_map(|item| match &item.kind {
        ItemKind::Script(members) => &members[..],
        _ => &[],
    });
    let is_meant =
        |item: &&Item| name.split('.').next() == Some(&item.name.text) && !matches!(item.kind, ItemKind::Handler(_));
    let spot = |origin: Origin| {
        let ((line, column), node) =
            (program.sources.position(origin), program.sources.blamed(origin).map(|blamed| blamed.node));
        json!({"path": workspace.name_of(program.sources.file(origin).name.as_ref()), "node": node, "line": line, "column": column})
    };
    members.chain(items).find(is_meant).map(|item| spot(item.name.origin)).into()
}

/// What a node says, apart from its title.
fn details(node: &Object) -> Vec<String> {
    fn add(value: &Value, words: &mut Vec<String>) {
        match value {
            Value::String(text) => words.push(text.clone()),
            Value::Number(number) => words.push(number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| add(item, words)),
            Value::Object(members) => members.values().for_each(|member| add(member, words)),
            _ => {}
        }
    }
    let mut words = Vec::new();
    let said = node.iter().filter(|(key, _)| !["type", "name", "in", "of", "order"].contains(&key.as_str()));
    said.for_each(|(_, value)| add(value, &mut words));
    words
}

/// `kind` is `object` for every object. A project with no scenes has the objects that its scripts name.
pub(super) fn in_assets(workspace: &mut Workspace, query: &str, kind: Option<&str>) -> Result<Value, String> {
    let (program, matches) = (workspace.program(), matcher(query));
    let assets: BTreeSet<(bool, String, String)> = match &program.sources.assets {
        Some(assets) => {
            assets.find(By::All)?.into_iter().map(|asset| (asset.is_object, asset.kind, asset.path)).collect()
        }
        None => {
            let uses = program.analysis.findings.assets.iter();
            let paths = uses.filter_map(|(_, used)| if let AssetUse::Object(path) = used { Some(path) } else { None });
            paths.map(|path| (true, "object".into(), path.clone())).collect()
        }
    };
    let is_wanted = |(is_object, own, path): &(bool, String, String)| {
        kind.is_none_or(|kind| if kind == "object" { *is_object } else { kind == own })
            && matches(&format!("{own} {path}"))
    };
    let asset = |(is_object, kind, path)| json!({"path": path, "kind": kind, "is_object": is_object});
    Ok(first_of(assets.into_iter().filter(is_wanted).map(asset).collect()))
}

fn first_of(found: Vec<Value>) -> Value {
    json!({"count": found.len(), "found": found[..found.len().min(MAX_RESULTS)]})
}
