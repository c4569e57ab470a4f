//! One program out of the units that its pieces were compiled in.

use super::index::Index;
use super::numbers::Slots;
use super::unit::{Anchor, Share, Unit, entries_of_native, entries_of_script};
use crate::codegen::jit;
use crate::ir::{Type, Types};
use crate::source::Sources;
use cuewire_runtime::Program;
use cuewire_runtime::internal::manifest::{
    Address, Constants, Event, EventKind, FieldDefault, Image, Manifest, Native, Reference, Site,
};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Each once, the oldest first.
pub(super) fn units_of<'a>(shares: impl Iterator<Item = &'a Share>) -> Vec<&'a Unit> {
    BTreeMap::from_iter(shares.map(|share| (share.unit.serial, &*share.unit))).into_values().collect()
}

/// There is a share for each piece.
pub(super) fn assemble(sources: &Sources, index: &Index, slots: &Slots, shares: &[&Share], scenes: &[u8]) -> Program {
    let (units, mut entries) = (units_of(shares.iter().copied()), Vec::new());
    let mut manifest = Manifest {
        types: types(&units).into(),
        constants: constants(&units, index, sources),
        names: BTreeSet::from_iter(units.iter().flat_map(|unit| &unit.tables.names)).into_iter().cloned().collect(),
        files: sources.files.iter().map(|file| file.name.clone()).collect(),
        events: vec![
            Event { name: String::new(), kind: EventKind::Output, payload: Type::NOTHING };
            slots.events.len()
        ],
        natives: vec![unused_native(); slots.natives.len()],
        source_hash: sources.hash(),
        spare_slots: slots.room,
        scenes: scenes.into(),
        ..Manifest::default()
    };
    // An older unit may have an output as it was before a change.
    let private_events = units.iter().flat_map(|unit| &unit.private_events);
    for (slot, event) in private_events.chain(shares.iter().flat_map(|share| &share.declared.events)) {
        manifest.events[*slot as usize] = event.clone();
    }
    for Share { unit, declared } in shares {
        let mut enter = |entry: &mut u32| {
            entries.push((&unit.code, *entry as usize));
            *entry = entries.len() as u32 - 1;
        };
        for script in &declared.scripts {
            entries_of_script(manifest.scripts.push_mut(script.clone())).for_each(&mut enter);
        }
        for (slot, native) in &declared.natives {
            manifest.natives[*slot as usize] = native.clone();
            entries_of_native(&mut manifest.natives[*slot as usize]).into_iter().for_each(&mut enter);
        }
        manifest.globals.extend_from_slice(&declared.globals);
    }
    units.iter().for_each(|unit| add_sites(&mut manifest, unit, index));
    jit::assemble(manifest, entries.into_iter(), sources.texts())
}

/// No host has to bind it, and no code calls it.
fn unused_native() -> Native {
    let (name, params) = Default::default();
    Native {
        name,
        params,
        result: Type::NOTHING,
        zero_result: 0,
        has_body: true,
        action_result: None,
        adapter: 0,
        invoker: 0,
    }
}

fn types(units: &[&Unit]) -> Types {
    let (mut types, mut units) = (Types::default(), units.to_vec());
    units.sort_unstable_by_key(|unit| unit.extents.types.start);
    units.into_iter().for_each(|unit| types.append(&unit.tables.types, unit.extents.types.start));
    types
}

fn constants(units: &[&Unit], index: &Index, sources: &Sources) -> Constants {
    let mut bytes = vec![0; units.iter().map(|unit| unit.extents.constants.end).max().unwrap_or(0) as usize];
    let (mut defaults, mut references) = (Vec::new(), BTreeMap::<Address, Vec<u32>>::new());
    // The host must not be asked for an object that only replaced code refers to.
    let paths: HashSet<&String> = index.pieces.iter().flat_map(|placed| &placed.piece.paths).collect();
    let written: HashSet<Address> = paths.into_iter().map(|path| sources.address_of(path)).collect();
    for Unit { tables: Manifest { constants, .. }, extents, .. } in units {
        let start = extents.constants.start;
        bytes[start as usize..][..constants.bytes.len()].copy_from_slice(&constants.bytes);
        for Reference { to, offsets } in constants.references.iter().filter(|reference| written.contains(&reference.to))
        {
            references.entry(to.clone()).or_default().extend(offsets.iter().map(|offset| start + offset));
        }
        defaults.extend(constants.defaults.iter().map(|&FieldDefault { of, offset, image }| FieldDefault {
            of: of.shifted(extents.types.start),
            offset,
            image: Image { offset: start + image.offset, ..image },
        }));
    }
    defaults.sort_by_key(|default| default.of);
    Constants { bytes, defaults, ..Constants::default() }.with_references(references.into_iter())
}

/// A site whose anchor is gone is in code that has been replaced.
fn add_sites(manifest: &mut Manifest, unit: &Unit, index: &Index) {
    let [embed_paths, labels] = [&manifest.embed_paths, &manifest.labels].map(|texts| texts.len() as u32);
    manifest.embed_paths.extend_from_slice(&unit.tables.embed_paths);
    manifest.labels.extend_from_slice(&unit.tables.labels);
    let find = |(name, anchor): Anchor| {
        let placed = index.declarer(name)?;
        Some((placed.file, placed.line + placed.piece.anchors.get(anchor)?.1))
    };
    manifest.sites.resize(manifest.sites.len().max(unit.extents.sites.end as usize), Site::default());
    let (rooms, mut last) = (&mut manifest.sites[unit.extents.sites.start as usize..], (None, None));
    for (room, (site, &anchor)) in rooms.iter_mut().zip(unit.tables.sites.iter().zip(&unit.anchors)) {
        if last.0 != anchor {
            last = (anchor, anchor.and_then(find));
        }
        if let Some((file, line)) = last.1 {
            let (embed_path, node, pin) = (embed_paths + site.embed_path, labels + site.node, labels + site.pin);
            *room = Site { file, line: line + site.line, embed_path, node, pin, ..*site };
        }
    }
}
