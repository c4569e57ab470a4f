//! The marks and natives that a line or a name stands for.

use super::files::{Counting, Wanted};
use super::library::{Debugged, Library};
use crate::check::BuiltIn;
use crate::document;
use crate::hooks::{Sign, Table};
use crate::ir::{Mark, Occasion};
use serde_json::{Value, json};
use std::sync::Arc;

/// With the address of its table.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Trap {
    Mark(usize, u32),
    Native(usize, u32),
}

pub(super) enum Target {
    /// In the client's counting.
    Line(Wanted, (u32, u32)),
    Name(String),
}

impl Trap {
    pub fn of(sign: Sign, table: &Arc<Table>) -> Option<Trap> {
        match sign {
            Sign::Mark(mark) => Some(Trap::Mark(Arc::as_ptr(table).addr(), mark)),
            Sign::Native { native, .. } => Some(Trap::Native(Arc::as_ptr(table).addr(), native)),
            _ => None,
        }
    }
}

impl Target {
    /// With what the client is told of it.
    pub fn find(&self, libraries: &[Library], counting: Counting) -> Result<(Vec<Trap>, Value), String> {
        match self {
            Target::Line(file, at) => at_line(file, *at, libraries, counting),
            Target::Name(name) => by_name(name, libraries),
        }
    }
}

fn stops(table: &Table) -> impl Iterator<Item = (u32, &Mark)> {
    (0..).zip(&table.marks).filter(|(_, mark)| matches!(mark.occasion, Occasion::Start | Occasion::Statement))
}

/// In text, the first statement from there on. In a graph, the node whose entry the line is in.
fn at_line(
    wanted: &Wanted,
    at: (u32, u32),
    libraries: &[Library],
    counting: Counting,
) -> Result<(Vec<Trap>, Value), String> {
    let (mut traps, mut report) = (Vec::new(), Err("this file is in no program that the game has loaded".to_owned()));
    for debugged in Debugged::all(libraries) {
        let (table, Some(index)) = (debugged.table(), debugged.files.iter().position(|file| file.is(wanted))) else {
            continue;
        };
        let (file, text) = (&debugged.files[index], &table.sources.files[index]);
        let marks = stops(table)
            .map(|(number, mark)| (number, mark.levels[0].origin))
            .filter(|(_, origin)| origin.file == index as u32);
        let places = Vec::from_iter(
            marks.map(|(number, origin)| (number, counting.to_client(text, table.sources.position(origin)))),
        );
        let is_near = |place: &(u32, u32)| *place >= at && (text.graph.is_none() || place.0 == at.0);
        let Some(first) = places.iter().map(|&(_, place)| place).filter(is_near).min() else {
            report = report.map_err(|_| {
                if text.graph.is_some() { "no node that runs starts on this line" } else { "nothing runs from here on" }
                    .into()
            });
            continue;
        };
        traps.extend(
            places
                .iter()
                .filter(|&&(_, place)| place == first)
                .filter_map(|&(mark, _)| Trap::of(Sign::Mark(mark), table)),
        );
        let mut found = json!({"verified": true, "line": first.0});
        // An editor draws one with a column inside its line.
        if at.1 > 0 {
            found["column"] = first.1.into();
        }
        if !file.is_as_on_disk && matches!(wanted, Wanted::Path(_)) {
            found["message"] = "the game runs another version of this file".into();
        }
        report = Ok(found);
    }
    report.map(|report| (traps, report))
}

fn by_name(name: &str, libraries: &[Library]) -> Result<(Vec<Trap>, Value), String> {
    let mut traps = Vec::new();
    // Two graphs may have a node with the same id.
    let (name, path) = name
        .split_once(" in ")
        .filter(|_| name.starts_with("node "))
        .map_or((name, None), |(node, path)| (node, Some(path)));
    let wanted = path.map(|path| Wanted::of(&json!({"path": path}))).transpose()?;
    for debugged in Debugged::all(libraries) {
        let table = debugged.table();
        let is_in_file = |mark: &Mark| {
            let file = debugged.files.get(mark.levels[0].origin.file as usize);
            wanted.as_ref().is_none_or(|wanted| file.is_some_and(|file| file.is(wanted)))
        };
        let natives = (0..).zip(&table.manifest.natives).filter(|(_, native)| native.name == name);
        let natives = Vec::from_iter(natives.map(|(native, _)| Sign::Native { native, site: 0 }));
        // A native's own body would stop a second time.
        let is_meant =
            |mark: &Mark| is_named(mark, name, table) && (natives.is_empty() || *mark.levels[0].routine.name != *name);
        let marks =
            stops(table).filter(|(_, mark)| is_meant(mark) && is_in_file(mark)).map(|(number, _)| Sign::Mark(number));
        traps.extend(natives.iter().copied().chain(marks).filter_map(|sign| Trap::of(sign, table)));
    }
    let forms = "a native, function, action or tree, `on EVENT`, `embed PATH`, `node ID` or `type NODE_TYPE`";
    if traps.is_empty() {
        Err(format!("nothing that runs is `{name}`; give {forms}"))
    } else {
        Ok((traps, json!({"verified": true})))
    }
}

fn is_named(mark: &Mark, wanted: &str, table: &Table) -> bool {
    let (level, is_start) = (&mark.levels[0], mark.occasion == Occasion::Start);
    let (node, (owner, own)) =
        (table.sources.blamed(level.origin), level.routine.name.split_once(": ").unwrap_or(("", &level.routine.name)));
    match wanted.split_once(' ').map(|(form, rest)| (form, rest.trim())) {
        Some(("node", id)) => node.is_some_and(|node| node.node == id),
        Some(("type", kind)) => match node {
            Some(node) => document::text(&node.document.nodes[node.node], "type") == Some(kind),
            None => {
                !is_start
                    && table.sources.text(level.origin).split(|next| !unicode_ident::is_xid_continue(next)).next()
                        == Some(kind)
            }
        },
        Some(("embed", path)) => {
            let is_inside =
                |its: &str| its.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            is_start && owner.split_once('.').is_some_and(|(_, embeds)| is_inside(embeds) || is_inside(owner))
        }
        _ if BuiltIn::named(wanted).is_some() && !is_start => match node {
            Some(node) => document::text(&node.document.nodes[node.node], "name") == Some(wanted),
            None => table.sources.text(level.origin).strip_prefix(wanted).is_some_and(|rest| rest.starts_with('(')),
        },
        _ => {
            let after = |owner: &str| wanted.strip_prefix(owner)?.strip_prefix(['.', ':']);
            let wanted = after(owner).or_else(|| after(&level.routine.script)).map_or(wanted, str::trim);
            is_start && own.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(" in "))
        }
    }
}
