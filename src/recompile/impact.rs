//! Which pieces a change affects.

use super::index::{Index, Meaning};
use super::pieces::Key;
use crate::graph::Mention;
use std::collections::{HashMap, HashSet};

/// What is new about a name, and so who has to hear of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum News {
    /// For those that embed it.
    Handlers,
    /// For all but those that only spawn it.
    Face,
    /// Its params, its number or what a spawn costs.
    Spawning,
}

pub(super) struct Impact<'a> {
    index: &'a Index,
    /// By name: each piece that mentions it, how, and whether in its face.
    mentioners: HashMap<Key, Vec<(usize, Mention, bool)>>,
    told: HashSet<(Key, News)>,
    pending: Vec<(Key, News)>,
    /// By piece.
    pub is_affected: Vec<bool>,
    has_new_face: Vec<bool>,
}

impl<'a> Impact<'a> {
    /// It knows nothing yet of what has to be linked to be seen: the layouts of params, and sizes.
    pub fn new(before: &Index, index: &'a Index, is_built: impl Fn(u64) -> bool) -> Impact<'a> {
        let mut mentioners: HashMap<Key, Vec<_>> =
            index.names.keys().chain(before.names.keys()).map(|&name| (name, Vec::new())).collect();
        for (position, placed) in index.pieces.iter().enumerate() {
            for &(name, mention, is_in_face) in &placed.piece.mentions {
                mentioners.get_mut(&name).into_iter().for_each(|all| all.push((position, mention, is_in_face)));
            }
        }
        let (names, none) = (Vec::from_iter(mentioners.keys().copied()), vec![false; index.pieces.len()]);
        let (told, pending) = Default::default();
        let mut impact = Impact { index, mentioners, told, pending, is_affected: none.clone(), has_new_face: none };
        (0..index.pieces.len())
            .filter(|&position| !is_built(index.pieces[position].piece.hash))
            .for_each(|position| impact.affect(position, false));
        for name in names {
            let seen = |meaning: &Meaning| (meaning.script, meaning.global, meaning.face);
            let [old, new] = [before, index].map(|index| index.names.get(&name).map(seen).unwrap_or_default());
            impact.pending.extend((old != new).then_some((name, News::Face)));
            impact.pending.extend((old.0 != new.0).then_some((name, News::Spawning)));
        }
        impact.spread();
        impact
    }

    pub fn tell(&mut self, name: Key, news: News) {
        self.pending.push((name, news));
        self.spread();
    }

    pub fn has_told(&self, name: Key, news: News) -> bool {
        self.told.contains(&(name, news))
    }

    fn spread(&mut self) {
        while let Some((name, news)) = self.pending.pop() {
            if !self.told.insert((name, news)) {
                continue;
            }
            for (position, mention, is_in_face) in self.mentioners.get(&name).cloned().unwrap_or_default() {
                match (news, mention) {
                    (News::Handlers, Mention::Embed) => self.affect(position, false),
                    (News::Face, Mention::Use | Mention::Embed) | (News::Spawning, Mention::Spawn) => {
                        self.affect(position, is_in_face)
                    }
                    _ => {}
                }
            }
        }
    }

    fn affect(&mut self, position: usize, in_its_face: bool) {
        let piece = &self.index.pieces[position].piece;
        if !std::mem::replace(&mut self.is_affected[position], true) {
            self.pending.extend(piece.scripts.iter().map(|&name| (name, News::Handlers)));
        }
        if in_its_face && !std::mem::replace(&mut self.has_new_face[position], true) {
            self.pending.extend(piece.declared.iter().chain(&piece.marks).map(|&name| (name, News::Face)));
        }
    }
}
