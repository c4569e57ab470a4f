//! What each entry of a library is called in a profile.

use super::report::RowKind;
use crate::program::manifest::{EventKind, Manifest, Script, Title, Titles};
use crate::program::outline::Outline;
use std::collections::BTreeMap;

/// The instances that one call of an entry works on.
#[derive(Clone, Copy)]
pub(super) enum Crowd {
    One,
    All {
        script: u32,
    },
    Batch,
    /// One that is starting or stopping, which is no event to filter.
    Addressed,
    /// One, which has no filter to pass.
    Unfiltered,
}

/// A handler, or other code of a script that the runtime calls.
pub(super) struct Part {
    pub name: String,
    pub kind: RowKind,
    pub is_tick: bool,
    pub has_guards: bool,
    pub ends_waits: bool,
    pub entries: Vec<(u32, Crowd)>,
}

/// No two have the same name.
pub(super) fn parts_of(manifest: &Manifest, script: u32) -> Vec<Part> {
    let info = &manifest.scripts[script as usize];
    let titles = info.titles.as_deref().map_or_else(|| guess_titles(manifest, info), Titles::clone);
    let plain = |name: String, kind: RowKind, entries: &[u32], crowd: Crowd| {
        let entries = entries.iter().map(|&entry| (entry, crowd)).collect();
        Part { name, kind, is_tick: false, has_guards: false, ends_waits: false, entries }
    };
    let mut parts = Vec::new();
    for (handler, Title { name, has_guards, ends_waits }) in info.handlers.iter().zip(titles.handlers) {
        let kind = manifest.events[handler.event as usize].kind;
        let one = if matches!(kind, EventKind::Start | EventKind::Stop) { Crowd::Addressed } else { Crowd::One };
        let entries = [handler.single.zip(Some(one)), handler.broadcast.zip(Some(Crowd::All { script }))];
        let is_tick = kind == EventKind::Tick;
        let entries = entries.into_iter().flatten().collect();
        parts.push(Part { name, kind: RowKind::Handler, is_tick, has_guards, ends_waits, entries });
    }
    for (waiter, name) in info.waiters.iter().zip(titles.waiters) {
        parts.push(plain(name, RowKind::Turns, waiter.resume.as_slice(), Crowd::Batch));
    }
    let upkeep = [
        ("initial values", info.initialise.as_slice()),
        ("filter keys", info.write_keys.as_slice()),
        ("entering states again", &info.reentries),
    ];
    for (what, entries) in upkeep {
        parts.push(plain(format!("{}: {what}", info.name), RowKind::Upkeep, entries, Crowd::Unfiltered));
    }
    parts.retain(|part| !part.entries.is_empty());
    let mut uses = BTreeMap::new();
    for part in &mut parts {
        let count = *uses.entry(part.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        part.name.extend((count > 1).then(|| format!(" #{count}")));
    }
    parts
}

/// A built library tells only a handler's event, unless it can wait.
fn guess_titles(manifest: &Manifest, script: &Script) -> Titles {
    let handlers = script.handlers.iter().map(|handler| Title {
        name: format!("{}: on {}", script.name, manifest.events[handler.event as usize].name),
        has_guards: handler.route.is_none() && script.key_widths.is_empty(),
        ends_waits: false,
    });
    let mut waiters = vec![String::new(); script.waiters.len()];
    for reaction in Outline::decode(&script.outline).reactions {
        if let Some(name) = reaction.machine.and_then(|machine| waiters.get_mut(machine.waiter as usize)) {
            let dot = if reaction.part == 0 { ": " } else { "." };
            *name = format!("{}{dot}{}, resume", script.name, reaction.title);
        }
    }
    Titles { handlers: handlers.collect(), waiters }
}
