//! Completing the paths of objects after `@`, and the names of assets where a `name<kind>` is wanted.

use super::probe;
use crate::assets::{By, paths};
use crate::check::{AssetUse, CURSOR};
use crate::lsp::index::Index;
use crate::lsp::program::Cursor;
use crate::lsp::surroundings::Surroundings;
use crate::syntax::{is_name, quoted, written_reference};
use cuewire_runtime::Name;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// The editor asks again as more is typed.
const MAX_ITEMS: usize = 500;
const REFERENCE: u32 = 18;

/// `start` is the offset of the `@`. With no scenes, the paths are those that the program has already.
pub(super) fn objects(cursor: &Cursor, start: usize) -> Value {
    let mut details = BTreeMap::new();
    if let Some(assets) = &cursor.program.sources.assets {
        let objects = assets.find(By::All).unwrap_or_default().into_iter().filter(|asset| asset.is_object);
        details.extend(objects.map(|asset| (asset.path, asset.scene)));
    } else {
        for (origin, used) in &cursor.program.index.assets {
            if let (AssetUse::Object(path), false) =
                (used, (origin.file, origin.start as usize) == (cursor.file, start))
            {
                details.insert(path.clone(), String::new());
            }
        }
    }
    let is_quoted = cursor.source()[start..cursor.offset].starts_with("@\"");
    let mut counts: HashMap<String, u32> = HashMap::new();
    details.keys().for_each(|path| *counts.entry(paths::plain_name(path)).or_default() += 1);
    let choices = details.iter().map(|(path, scene)| {
        let name = paths::split(path).1;
        let is_enough = !scene.is_empty() && is_name(name) && counts[&paths::plain_name(path)] == 1;
        let written = match written_reference(if is_enough && !is_quoted { name } else { path }) {
            word if is_quoted && !word.ends_with('"') => format!("@\"{path}\""),
            written => written,
        };
        (path.as_str(), written, if scene.is_empty() { "object".into() } else { format!("{path} in {scene}") })
    });
    list(cursor, start, is_quoted, choices)
}

/// `quote` is the offset of the string's opening quote.
pub(super) fn names(cursor: &Cursor, quote: usize, surroundings: &Surroundings) -> Value {
    let kind_in = |index: &Index| {
        index.assets.iter().find_map(|(_, used)| match used {
            AssetUse::Named(kind, hash) if *hash == Name::new(CURSOR).0 => Some(kind.clone()),
            _ => None,
        })
    };
    let found = cursor.program.sources.assets.as_ref().and_then(|assets| {
        let typed = quote + 1..closing_quote(cursor).unwrap_or(cursor.offset);
        let kind = kind_in(&probe::checked(cursor, typed, surroundings, |index| kind_in(index).is_some())?)?;
        assets.find(By::Kind(&kind)).ok()
    });
    let details = BTreeMap::from_iter(found.iter().flatten().map(|asset| (&*asset.path, asset)));
    let choices =
        details.into_iter().map(|(name, asset)| (name, quoted(name), format!("{} in {}", asset.kind, asset.scene)));
    list(cursor, quote, true, choices)
}

/// Each choice is what to search in, what to write from `start` on, and a detail.
fn list<'a>(
    cursor: &Cursor,
    start: usize,
    is_quoted: bool,
    choices: impl Iterator<Item = (&'a str, String, String)>,
) -> Value {
    let typed = &cursor.source()[start..cursor.offset];
    let sought = typed.trim_start_matches(['@', '"']).to_lowercase();
    let end = closing_quote(cursor).filter(|_| is_quoted).map_or(cursor.offset, |quote| quote + 1);
    let (range, opening) =
        (cursor.range(start..end), &typed[..typed.len() - typed.trim_start_matches(['@', '"']).len()]);
    let found = choices.filter(|(name, ..)| name.to_lowercase().contains(&sought)).take(MAX_ITEMS);
    let items = found.map(|(name, written, detail)| {
        let edit = json!({"range": range, "newText": written});
        json!({"label": written, "kind": REFERENCE, "detail": detail, "filterText": format!("{opening}{name}"), "textEdit": edit})
    });
    json!({"isIncomplete": true, "items": Value::from_iter(items)})
}

/// That of the string at the cursor, if it has one. An even number of quotes ahead belong to other strings.
fn closing_quote(cursor: &Cursor) -> Option<usize> {
    let rest = cursor.source()[cursor.offset..].split('\n').next()?;
    rest.find('"').filter(|_| rest.matches('"').count() % 2 == 1).map(|quote| cursor.offset + quote)
}
