//! The numbers that machine code keeps while other code comes and goes.

use super::index::Index;
use super::pieces::{Key, key};
use super::unit::Unit;
use crate::ir::{Numbering, Program, Type};
use crate::link::identity::hash;
use std::collections::HashMap;
use std::ops::Range;

/// Beyond twice as many as there were at first. Once they are used up, everything is compiled again.
const SPARE_SLOTS: usize = 256;

/// An event or a native has a slot for good. Scripts and globals are numbered in program order.
#[derive(Clone, Default)]
pub(super) struct Slots {
    pub events: HashMap<Key, u32>,
    pub natives: HashMap<Key, u32>,
    most_events: usize,
    /// For natives, and for globals.
    pub room: u32,
}

/// What a unit has of the tables that each adds to.
pub(super) struct Extents {
    pub sites: Range<u32>,
    pub types: Range<u32>,
    pub constants: Range<u32>,
}

impl Slots {
    pub fn have_room_for(&self, index: &Index) -> bool {
        let pieces = || index.pieces.iter().map(|placed| &placed.piece);
        let new_natives =
            pieces().flat_map(|piece| &piece.natives).filter(|native| !self.natives.contains_key(native)).count();
        let globals: usize = pieces().map(|piece| piece.globals.len()).sum();
        globals.max(self.natives.len() + new_natives) <= self.room as usize && self.events.len() < self.most_events
    }

    /// `natives` are the program's, and `others` the units that it will be beside.
    pub fn number(
        &mut self,
        program: &mut Program,
        natives: impl Iterator<Item = Key>,
        index: &Index,
        others: &[&Unit],
    ) -> Option<Extents> {
        let manifest = &mut program.manifest;
        if others.is_empty() {
            let room = 2 * manifest.natives.len().max(manifest.globals.len()) + SPARE_SLOTS;
            *self =
                Slots { room: room as u32, most_events: 2 * manifest.events.len() + SPARE_SLOTS, ..Slots::default() };
        }
        manifest.spare_slots = self.room;
        let slot = |slots: &mut HashMap<Key, u32>, key: Key| {
            let next = slots.len() as u32;
            *slots.entry(key).or_insert(next)
        };
        let events = manifest.events.iter().zip(0..).map(|(event, number)| {
            let home = program
                .output_homes
                .get(&number)
                .map(|&(script, part)| (&manifest.scripts[script as usize].name, part));
            slot(&mut self.events, hash(&(&event.name, event.kind as u8, home)))
        });
        let place =
            |len: u32, of: fn(&Extents) -> &Range<u32>| first_fit(len, others.iter().map(|unit| of(&unit.extents)));
        let extents = Extents {
            sites: place(manifest.sites.len() as u32, |extents| &extents.sites),
            types: place(manifest.types.count() - Type::UNKNOWN.0 - 1, |extents| &extents.types),
            constants: place(
                (manifest.constants.bytes.len() as u32 + manifest.constants.zeros).next_multiple_of(8),
                |extents| &extents.constants,
            ),
        };
        program.numbering = Numbering {
            first_site: extents.sites.start,
            type_shift: extents.types.start,
            first_constant: extents.constants.start,
            events: events.collect(),
            natives: natives.map(|native| slot(&mut self.natives, native)).collect(),
            globals: manifest
                .globals
                .iter()
                .map(|global| index.names.get(&key(&global.name))?.global)
                .collect::<Option<_>>()?,
            scripts: manifest
                .scripts
                .iter()
                .map(|script| index.names.get(&key(&script.name))?.script)
                .collect::<Option<_>>()?,
        };
        Some(extents)
    }
}

fn first_fit<'a>(len: u32, taken: impl Iterator<Item = &'a Range<u32>>) -> Range<u32> {
    let mut taken: Vec<&Range<u32>> = taken.filter(|range| !range.is_empty()).collect();
    taken.sort_unstable_by_key(|range| range.start);
    let start = taken.into_iter().fold(0, |start, range| if start + len <= range.start { start } else { range.end });
    start..start + len
}
