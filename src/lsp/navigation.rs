//! Hover, go to definition and references.

use super::client::Client;
use super::declarations::Kind;
use super::program::{Cursor, Location};
use super::surroundings::{Place, Surroundings};
use super::text::Span;
use crate::assets::{Asset, By, Lookup};
use crate::check::{AssetUse, BuiltIn};
use crate::source::Origin;
use crate::syntax::written_reference;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) fn hover(cursor: &Cursor, client: &Client) -> Option<Value> {
    let (span, code, doc) = declared(cursor).or_else(|| object(cursor)).or_else(|| built_in(cursor))?;
    Some(json!({"contents": client.hover(&code, &doc), "range": cursor.range(span)}))
}

pub(super) fn definition(cursor: &Cursor) -> Option<Value> {
    let program = &cursor.program;
    Some(json!(program.location_of(&program.index.declarations.all[cursor.meant()?].name)))
}

pub(super) fn references(cursor: &Cursor, with_declaration: bool) -> Value {
    json!(mentions(cursor, with_declaration, |_| true))
}

pub(super) fn highlights(cursor: &Cursor) -> Value {
    let mentions = mentions(cursor, true, |origin| origin.file == cursor.file);
    mentions.into_iter().map(|location| json!({"range": location.range})).collect()
}

/// Of the name or the `@` reference at the cursor.
fn mentions(cursor: &Cursor, with_declaration: bool, is_wanted: impl Fn(Origin) -> bool) -> BTreeSet<Location> {
    let (program, index) = (&cursor.program, &cursor.program.index);
    if let Some((_, written)) = reference(cursor) {
        let address = program.sources.address_of(written);
        let is_same =
            |used: &AssetUse| matches!(used, AssetUse::Object(own) if program.sources.address_of(own) == address);
        let all = index.assets.iter().filter(|(origin, used)| is_wanted(*origin) && is_same(used));
        return all.map(|(origin, _)| program.location(*origin)).collect();
    }
    let targets =
        [cursor.meant(), cursor.declared()].into_iter().flatten().map(|own| &index.declarations.all[own].name);
    let names =
        targets.flat_map(|name| index.uses_of(name).map(|used| &used.name).chain(with_declaration.then_some(name)));
    names.filter(|name| is_wanted(name.origin)).map(|name| program.location_of(name)).collect()
}

fn declared(cursor: &Cursor) -> Option<(Span, String, String)> {
    let declarations = &cursor.program.index.declarations;
    let declaration = &declarations.all[cursor.meant()?];
    let parent = declarations.parent_of(declaration).filter(|_| declaration.kind != Kind::Variant);
    let home = parent.map_or(String::new(), |parent| format!("In `{}`.", parent.name.text));
    Some((cursor.word(), declaration.signature.clone(), format!("{}\n\n{home}", declaration.doc).trim().into()))
}

fn object(cursor: &Cursor) -> Option<(Span, String, String)> {
    let ((origin, written), sources) = (reference(cursor)?, &cursor.program.sources);
    let Ok(Lookup::Found(address)) = sources.look_up(written, origin) else { return None };
    let assets = sources.assets.iter().flat_map(|assets| assets.find(By::Path(&address.path)).unwrap_or_default());
    let home = |Asset { scene, guid, has_own_guid, .. }: Asset| match has_own_guid {
        true => format!("In `{scene}`, with the GUID `{guid}`."),
        false => format!("In `{scene}`."),
    };
    let homes = Vec::from_iter(assets.filter(|asset| asset.is_object).map(home)).join("\n\n");
    Some((origin.start as usize..origin.end as usize, format!("{}: object", written_reference(&address.path)), homes))
}

fn built_in(cursor: &Cursor) -> Option<(Span, String, String)> {
    let (source, word) = (cursor.source(), cursor.word());
    let built_in = BuiltIn::named(&source[word.clone()]).filter(|_| source[word.end..].starts_with('('))?;
    let is_code = Surroundings::at(source, word.start).place == Place::Code;
    is_code.then(|| (word, built_in_signature(built_in), built_in.doc.into()))
}

pub(super) fn built_in_signature(built_in: &BuiltIn) -> String {
    format!("{} {}", if built_in.is_query() { "query" } else { "fn" }, built_in.signature)
}

/// The `@` reference at the cursor, and its path.
fn reference(cursor: &Cursor) -> Option<(Origin, &str)> {
    let is_text = cursor.program.source(cursor.file).graph.is_none();
    let is_here =
        |at: &Origin| is_text && at.file == cursor.file && (at.start..=at.end).contains(&(cursor.offset as u32));
    cursor.program.index.assets.iter().find_map(|(origin, used)| match used {
        AssetUse::Object(written) if is_here(origin) => Some((*origin, written.as_str())),
        _ => None,
    })
}
