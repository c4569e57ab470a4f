//! Completion. The program is checked with a made-up name at the cursor, and the checker says what it wanted there.

mod assets;
mod probe;

use super::client::Client;
use super::declarations::{Declaration, Kind};
use super::index::Index;
use super::navigation::built_in_signature;
use super::program::Cursor;
use super::surroundings::{Place, Surroundings};
use crate::check::{BuiltIn, Offer};
use crate::graph::Parent;
use serde_json::{Value, json};
use std::collections::HashSet;

const KINDS: &str = "/textDocument/completion/completionItemKind/valueSet";
const KEYWORD: u32 = 14;

const VALUES: &str = "true false none self wait ref";
const STATEMENTS: &str = "let var const if else while for match break continue return emit spawn despawn go wait defer \
    together race background signal";
const TOP_LEVEL: &str = "script event struct enum const var fn query action native tree test";
const MEMBERS: &str = "on param var saved const embed event state fn query action native tree";
const TREE_LEAVES: &str = "check do succeed fail keep_running for match var";
const CLAUSES: &str = "where ignore restart queue to on";

struct Item {
    label: String,
    /// The protocol's `CompletionItemKind`.
    kind: u32,
    detail: String,
    doc: String,
}

/// `is_unasked` if the editor asks only because of the character that was typed.
pub(super) fn complete(cursor: &Cursor, is_unasked: bool, client: &Client) -> Value {
    let (source, word) = (cursor.source(), cursor.word());
    let (before, surroundings) = (&source[..word.start], Surroundings::at(source, cursor.offset));
    let is_number = |text: &str| {
        text[text.trim_end_matches(unicode_ident::is_xid_continue).len()..]
            .starts_with(|first: char| first.is_ascii_digit())
    };
    let owner = before.strip_suffix('.').filter(|owner| !owner.ends_with('.'));
    let items = match surroundings.place {
        _ if cursor.program.source(cursor.file).graph.is_some() => Vec::new(),
        Place::Comment => Vec::new(),
        Place::Path(start) => return assets::objects(cursor, start),
        Place::Text(quote) => return assets::names(cursor, quote, &surroundings),
        Place::Code if before.ends_with('@') => return assets::objects(cursor, word.start - 1),
        Place::Code if is_unasked && owner.is_none() => Vec::new(),
        Place::Code if is_number(&source[..cursor.offset]) || owner.is_some_and(is_number) => Vec::new(),
        Place::Code => names(cursor, &surroundings, client),
    };
    let (range, mut seen) = (cursor.range(word.start..cursor.offset), HashSet::new());
    let items = items.into_iter().filter(|item| seen.insert(item.label.clone())).enumerate().map(|(rank, item)| {
        let edit = json!({"range": range, "newText": item.label});
        let mut written = json!({"label": item.label.trim_end(), "kind": item.kind, "sortText": format!("{rank:06}"), "textEdit": edit});
        for (key, text) in [("detail", item.detail), ("documentation", item.doc)] {
            if !text.is_empty() {
                written[key] = text.into();
            }
        }
        written
    });
    json!({"isIncomplete": false, "items": Value::from_iter(items)})
}

fn names(cursor: &Cursor, surroundings: &Surroundings, client: &Client) -> Vec<Item> {
    let line = cursor.source()[..cursor.word().start].rsplit('\n').next().unwrap_or_default().trim();
    let last_word = &line[line.trim_end_matches(unicode_ident::is_xid_continue).len()..];
    let starts_statement = (line.is_empty() || line.ends_with(['{', '}', ';']) || line.ends_with("=>"))
        && surroundings.closers().is_empty();
    let Some(index) = probe::checked(cursor, cursor.word(), surroundings, |index| index.offers.is_some()) else {
        return match around(cursor).last().map(|declaration| declaration.kind) {
            _ if line.ends_with(')') => keywords(CLAUSES),
            _ if last_word == "native" => keywords("fn query action"),
            _ if last_word == "saved" => keywords("var state"),
            _ if !starts_statement => Vec::new(),
            None => keywords(TOP_LEVEL),
            Some(Kind::Script) => keywords(MEMBERS),
            Some(Kind::State) => keywords("on"),
            Some(Kind::Function { is_tree: true, .. }) => {
                Parent::ALL.iter().map(|(_, words, _)| plain(words, KEYWORD)).chain(keywords(TREE_LEAVES)).collect()
            }
            Some(Kind::Handler | Kind::Function { .. } | Kind::Test) => keywords("track"),
            Some(_) => Vec::new(),
        };
    };
    let mut offers = Vec::from_iter(index.offers.iter().flatten());
    offers.sort_by_key(|offer| rank(offer, &index));
    let mut items = Vec::new();
    for offer in offers {
        let item =
            |name, suffix| Some(declared(&index.declarations.all[index.declarations.position(name)?], suffix, client));
        match offer {
            // What a statement with a syntax error declares is known only by its name.
            Offer::Declared(name) => items.push(item(name, "").unwrap_or_else(|| plain(&name.text, 6))),
            Offer::Argument(name) => items.extend(item(name, ": ")),
            Offer::BuiltIn(name) => items.push(built_in(name)),
            Offer::Keywords => items.extend(keywords(if starts_statement { STATEMENTS } else { VALUES })),
        }
    }
    let starts_handler = line.rsplit(['{', '}', ';']).next().is_some_and(|statement| statement.trim() == "on");
    if starts_handler && around(cursor).any(|own| own.kind == Kind::State) {
        items.extend(["Enter", "Exit"].map(built_in));
    }
    if starts_handler || line.ends_with("wait for") {
        let (all, script) = (&cursor.program.index.declarations, around(cursor).next().map(|script| &script.name));
        let is_own =
            |embed: &&Declaration| embed.kind == Kind::Embed && all.parent_of(embed).map(|own| &own.name) == script;
        items.extend(all.all.iter().filter(is_own).map(|embed| declared(embed, "", client)));
    }
    if last_word == "wait" {
        items.extend(keywords("until for signal"));
    }
    items
}

/// Locals, then parameters to name and the script's members, then the top level, and built-ins last.
fn rank<'a>(offer: &'a Offer, index: &Index) -> (u32, &'a str) {
    match offer {
        Offer::Declared(name) => {
            let declaration = index.declarations.position(name).map(|position| &index.declarations.all[position]);
            match declaration.map(|declaration| (declaration.kind, declaration.parent)) {
                Some((Kind::Field | Kind::Variant, _)) => (0, ""),
                Some((Kind::Local | Kind::Parameter, _)) | None => (0, &name.text),
                Some((_, Some(_))) => (2, &name.text),
                Some((_, None)) => (3, &name.text),
            }
        }
        Offer::Argument(_) => (1, ""),
        Offer::BuiltIn(_) => (4, ""),
        Offer::Keywords => (5, ""),
    }
}

/// The declarations that the cursor is in, outermost first.
fn around(cursor: &Cursor) -> impl Iterator<Item = &Declaration> {
    let holds_cursor = |own: &&Declaration| {
        own.extent.file == cursor.file && (own.name.origin.end + 1..own.extent.end).contains(&(cursor.offset as u32))
    };
    cursor.program.index.declarations.all.iter().filter(holds_cursor)
}

fn declared(declaration: &Declaration, suffix: &str, client: &Client) -> Item {
    let kind = match declaration.kind {
        Kind::Function { .. } | Kind::Handler | Kind::Test => 3,
        Kind::Field | Kind::Embed => 5,
        Kind::Var { .. } | Kind::Parameter | Kind::Local | Kind::Broken => 6,
        Kind::Script => 7,
        Kind::ActionType => 8,
        Kind::State => 9,
        Kind::Param => 10,
        Kind::Enum => 13,
        Kind::Variant => client.kind(KINDS, 20, 12),
        Kind::Const => client.kind(KINDS, 21, 12),
        Kind::Struct => client.kind(KINDS, 22, 7),
        Kind::Event => client.kind(KINDS, 23, 3),
    };
    let Declaration { name, signature, doc, .. } = declaration;
    Item { label: format!("{}{suffix}", name.text), kind, detail: signature.clone(), doc: doc.clone() }
}

fn built_in(name: &str) -> Item {
    match BuiltIn::named(name) {
        Some(built_in) => Item { detail: built_in_signature(built_in), doc: built_in.doc.into(), ..plain(name, 3) },
        None => plain(name, 12),
    }
}

fn keywords(words: &str) -> Vec<Item> {
    words.split_whitespace().map(|word| plain(word, KEYWORD)).collect()
}

fn plain(label: &str, kind: u32) -> Item {
    Item { label: label.into(), kind, detail: String::new(), doc: String::new() }
}
