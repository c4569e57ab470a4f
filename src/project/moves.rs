//! Telling which of the objects that a scan has found are those that it has lost. One with a GUID of its own says so;
//! for the rest it takes a likeness that only one on each side has.

use super::scenes::Row;
use crate::assets::paths::{join, split};
use std::collections::HashMap;
use std::hash::Hash;

/// An asset as the database has it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub path: String,
    pub kind: String,
    pub guid: String,
    pub has_own_guid: bool,
    pub is_object: bool,
    pub likeness: i64,
}

/// What an object is like. A lost one's parent is where that has moved to.
#[derive(Clone, Copy)]
struct Look<'a> {
    parent: &'a str,
    name: &'a str,
    entry: &'a Entry,
}

struct Matching<'a> {
    /// Those that are still unmatched.
    found: HashMap<&'a str, &'a Entry>,
    /// By its old path, what each has become.
    moved: HashMap<&'a str, &'a Entry>,
}

/// What has become of each lost object that is still there, by its old path.
pub(super) fn successors<'a>(lost: &'a [Entry], found: &'a [Entry]) -> HashMap<&'a str, &'a Entry> {
    let by_guid: HashMap<&str, &Entry> = found.iter().map(|entry| (&*entry.guid, entry)).collect();
    let mut matching =
        Matching { found: found.iter().map(|entry| (&*entry.path, entry)).collect(), moved: HashMap::new() };
    let mut lost = Vec::from_iter(lost);
    lost.retain(|old| by_guid.get(&*old.guid).is_none_or(|new| !matching.pair(old, new)));
    lost.retain(|old| !old.has_own_guid);
    // Parents come first, so that their children can follow them.
    let depth = |entry: &Entry| entry.path.matches('/').count();
    lost.sort_by_key(|entry| depth(entry));
    for level in lost.chunk_by(|one, other| depth(one) == depth(other)) {
        let mut level = level.to_vec();
        level.retain(|old| {
            let Look { parent, name, .. } = matching.look_of(old);
            matching.found.get(&*join(parent, name)).copied().is_none_or(|new| !matching.pair(old, new))
        });
        matching.pair_unique(&mut level, |look| (look.name, look.entry.likeness, &look.entry.kind));
        matching.pair_unique(&mut level, |look| (look.parent, look.entry.likeness, &look.entry.kind));
    }
    matching.moved
}

impl Entry {
    pub fn of(row: &Row) -> Entry {
        let (has_own_guid, is_object) = (!row.guid.is_empty(), row.is_object);
        let likeness = if has_own_guid { 0 } else { row.likeness as i64 };
        Entry {
            path: row.path.clone(),
            kind: row.kind.clone(),
            guid: row.any_guid(),
            has_own_guid,
            is_object,
            likeness,
        }
    }

    /// Or nothing.
    pub fn own_guid(&self) -> &str {
        if self.has_own_guid { &self.guid } else { "" }
    }
}

impl<'a> Matching<'a> {
    fn pair(&mut self, old: &'a Entry, new: &'a Entry) -> bool {
        self.found.remove(&*new.path);
        self.moved.insert(&old.path, new);
        true
    }

    fn look_of(&self, lost: &'a Entry) -> Look<'a> {
        let (parent, name) = split(&lost.path);
        Look { parent: self.moved.get(parent).map_or(parent, |moved| &moved.path), name, entry: lost }
    }

    fn pair_unique<K: Hash + Eq>(&mut self, lost: &mut Vec<&'a Entry>, key: fn(Look<'a>) -> K) {
        let mut alike: HashMap<K, [Vec<&Entry>; 2]> = HashMap::new();
        lost.iter().for_each(|old| alike.entry(key(self.look_of(old))).or_default()[0].push(old));
        for &entry in self.found.values().filter(|_| !lost.is_empty()) {
            let (parent, name) = split(&entry.path);
            alike.get_mut(&key(Look { parent, name, entry })).into_iter().for_each(|sides| sides[1].push(entry));
        }
        for [old, new] in alike.into_values().filter(|sides| sides.iter().all(|side| side.len() == 1)) {
            self.pair(old[0], new[0]);
        }
        lost.retain(|old| !self.moved.contains_key(&*old.path));
    }
}
