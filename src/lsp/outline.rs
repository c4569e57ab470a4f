//! The symbols of a file, and a search of all programs' symbols.

use super::client::Client;
use super::declarations::{Declaration, Kind};
use super::program::Program;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

const MAX_FOUND: usize = 1000;
const FILE_KINDS: &str = "/textDocument/documentSymbol/symbolKind/valueSet";

pub(super) fn of_file(program: &Program, file: u32, client: &Client) -> Value {
    let all = program.index.declarations.all.iter().enumerate();
    let own = all.filter(|(_, declaration)| declaration.name.origin.file == file && is_listed(declaration));
    if !client.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return own.map(|(_, declaration)| flat(program, declaration, kind(declaration, client, FILE_KINDS))).collect();
    }
    // Backwards, so that a parent finds its children done.
    let mut children: HashMap<Option<usize>, Vec<Value>> = HashMap::new();
    let in_order = |symbols: Option<Vec<Value>>| Value::from_iter(symbols.into_iter().flatten().rev());
    for (position, declaration) in own.rev() {
        let symbol = json!({
            "name": title(declaration),
            "detail": Some(&declaration.signature).filter(|line| *line != title(declaration)).map_or("", |line| line),
            "kind": kind(declaration, client, FILE_KINDS),
            "range": program.location(declaration.extent).range,
            "selectionRange": program.location_of(&declaration.name).range,
            "children": in_order(children.remove(&Some(position))),
        });
        children.entry(declaration.parent).or_default().push(symbol);
    }
    in_order(children.remove(&None))
}

/// Those that have the letters of the query in order, in any case.
pub(super) fn search(programs: &[Rc<Program>], query: &str, client: &Client) -> Value {
    let (query, mut seen, mut found) = (query.to_lowercase(), HashSet::new(), Vec::new());
    for program in programs {
        for declaration in program.index.declarations.all.iter().filter(|declaration| is_listed(declaration)) {
            let (name, Declaration { name: word, .. }) = (title(declaration).to_lowercase(), declaration);
            let mut letters = name.chars();
            let place = (&program.files[word.origin.file as usize].uri, word.origin.start, &word.text);
            if query.chars().all(|wanted| letters.any(|letter| letter == wanted)) && seen.insert(place) {
                found.push((name.len(), program, declaration));
            }
        }
    }
    found.sort_by_key(|&(length, ..)| length);
    let kind = |declaration| kind(declaration, client, "/workspace/symbol/symbolKind/valueSet");
    found
        .into_iter()
        .take(MAX_FOUND)
        .map(|(_, program, declaration)| flat(program, declaration, kind(declaration)))
        .collect()
}

fn is_listed(declaration: &Declaration) -> bool {
    !matches!(declaration.kind, Kind::Local | Kind::Parameter)
}

fn title(declaration: &Declaration) -> &str {
    if matches!(declaration.kind, Kind::Handler | Kind::Test) { &declaration.signature } else { &declaration.name.text }
}

fn flat(program: &Program, declaration: &Declaration, kind: u32) -> Value {
    let mut symbol =
        json!({"name": title(declaration), "kind": kind, "location": program.location_of(&declaration.name)});
    if let Some(parent) = program.index.declarations.parent_of(declaration) {
        symbol["containerName"] = title(parent).into();
    }
    symbol
}

/// The protocol's `SymbolKind`.
fn kind(declaration: &Declaration, client: &Client, capability: &str) -> u32 {
    match declaration.kind {
        Kind::State => 3,
        Kind::Script => 5,
        Kind::Handler | Kind::Test => 6,
        Kind::Param => 7,
        Kind::Field | Kind::Embed => 8,
        Kind::Enum => 10,
        Kind::ActionType => 11,
        Kind::Function { .. } => 12,
        Kind::Var { .. } | Kind::Parameter | Kind::Local | Kind::Broken => 13,
        Kind::Const => 14,
        Kind::Variant => client.kind(capability, 22, 14),
        Kind::Struct => client.kind(capability, 23, 5),
        Kind::Event => client.kind(capability, 24, 12),
    }
}
