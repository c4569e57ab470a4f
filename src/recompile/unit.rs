//! The machine code of the pieces that were compiled together, and their parts of a manifest.

use super::excerpt::{Excerpt, Need};
use super::index::Index;
use super::numbers::{Extents, Slots};
use super::pieces::{Key, key};
use crate::codegen::Watcher;
use crate::codegen::jit::MachineCode;
use crate::ir::{Numbering, Program};
use cuewire_runtime::internal::manifest::{Awaited, Event, EventKind, Global, Manifest, Native, Script};
use std::collections::HashMap;
use std::sync::Arc;

/// It lasts for as long as any of its pieces is as it was.
pub(super) struct Unit {
    /// A later one has a higher number.
    pub serial: u64,
    pub code: Arc<MachineCode>,
    pub extents: Extents,
    /// Its types, constants, names and sites, by its own numbers.
    pub tables: Manifest,
    /// By site. Its line in `tables` is counted from there.
    pub anchors: Vec<Option<Anchor>>,
    /// The built-in ones and outputs, by slot.
    pub private_events: Vec<(u32, Event)>,
}

/// A place that can be found again after lines have moved: a piece by its first name, and one of its anchors.
pub(super) type Anchor = (Key, usize);

/// What one piece declares, with the numbers of the whole program, but for its entries.
pub(super) struct Share {
    pub unit: Arc<Unit>,
    pub declared: Declared,
}

#[derive(Default)]
pub(super) struct Declared {
    pub scripts: Vec<Script>,
    pub globals: Vec<Global>,
    // By slot.
    pub natives: Vec<(u32, Native)>,
    pub events: Vec<(u32, Event)>,
}

/// Gives a share for each piece whose code is wanted, by its position. `None` if it is past a limit.
pub(super) fn generate(
    excerpt: Excerpt,
    index: &Index,
    slots: &mut Slots,
    others: &[&Unit],
) -> Option<Vec<(usize, Share)>> {
    let Excerpt { mut program, needs, .. } = excerpt;
    let included = || {
        index
            .pieces
            .iter()
            .map(|placed| &placed.piece)
            .enumerate()
            .filter(|&(position, _)| needs[position] != Need::Nothing)
    };
    let extents =
        slots.number(&mut program, included().flat_map(|(_, piece)| piece.natives.iter().copied()), index, others)?;
    let (manifest, numbering, mut all) = (&program.manifest, &program.numbering, HashMap::<usize, Declared>::new());
    let (mut scripts, mut globals, mut natives) =
        (manifest.scripts.iter(), manifest.globals.iter(), manifest.natives.iter().zip(&numbering.natives));
    for (position, piece) in included() {
        let declared = Declared {
            scripts: scripts
                .by_ref()
                .take(piece.scripts.len())
                .map(|script| numbering.of_script(script.clone()))
                .collect(),
            globals: globals
                .by_ref()
                .take(piece.globals.len())
                .map(|global| numbering.of_global(global.clone()))
                .collect(),
            natives: natives
                .by_ref()
                .take(piece.natives.len())
                .map(|(native, &slot)| (slot, numbering.of_native(native.clone())))
                .collect(),
            events: Vec::new(),
        };
        all.extend((needs[position] == Need::All).then_some((position, declared)));
    }
    let mut private_events = Vec::new();
    for (event, &slot) in manifest.events.iter().zip(&numbering.events) {
        let list = match event.kind {
            EventKind::Shared => {
                all.get_mut(&index.names.get(&key(&event.name))?.declarer?).map(|declared| &mut declared.events)
            }
            _ => Some(&mut private_events),
        };
        list.into_iter()
            .for_each(|list| list.push((slot, Event { payload: numbering.ty(event.payload), ..event.clone() })));
    }
    let (mut all, every_entry) = (Vec::from_iter(all), std::mem::take(&mut program.entries));
    all.sort_unstable_by_key(|&(position, _)| position);
    for entry in all.iter_mut().flat_map(|(_, declared)| {
        declared
            .scripts
            .iter_mut()
            .flat_map(entries_of_script)
            .chain(declared.natives.iter_mut().flat_map(|(_, native)| entries_of_native(native)))
    }) {
        program.entries.push(every_entry[*entry as usize]);
        *entry = program.entries.len() as u32 - 1;
    }
    let code = Arc::new(MachineCode::new(&program, true, Watcher::NONE).ok()?);
    let anchors = anchor_sites(&mut program, index);
    let Manifest { types, constants, names, embed_paths, labels, sites, .. } = program.manifest;
    let tables = Manifest { types, constants, names, embed_paths, labels, sites, ..Manifest::default() };
    let serial = others.iter().map(|unit| unit.serial + 1).max().unwrap_or(0);
    let unit = Arc::new(Unit { serial, code, extents, tables, anchors, private_events });
    Some(all.into_iter().map(|(position, declared)| (position, Share { unit: unit.clone(), declared })).collect())
}

pub(super) fn entries_of_script(script: &mut Script) -> impl Iterator<Item = &mut u32> {
    let handlers = script.handlers.iter_mut().flat_map(|handler| [&mut handler.broadcast, &mut handler.single]);
    let resumes = script.waiters.iter_mut().map(|waiter| &mut waiter.resume);
    [&mut script.initialise, &mut script.write_keys]
        .into_iter()
        .chain(handlers)
        .chain(resumes)
        .flatten()
        .chain(&mut script.reentries)
}

pub(super) fn entries_of_native(native: &mut Native) -> [&mut u32; 2] {
    [&mut native.adapter, &mut native.invoker]
}

fn anchor_sites(program: &mut Program, index: &Index) -> Vec<Option<Anchor>> {
    let mut anchors = vec![None; program.manifest.sites.len()];
    for (&(origin, _), &site) in &program.sites {
        let (placed, line) = (&index.pieces[index.piece_at(origin)], &mut program.manifest.sites[site as usize].line);
        let anchor = placed
            .piece
            .anchors
            .partition_point(|&(offset, _)| placed.start + offset <= origin.start)
            .saturating_sub(1);
        *line = line.saturating_sub(placed.line + placed.piece.anchors[anchor].1);
        anchors[site as usize] = placed.piece.declared.first().map(|&name| (name, anchor));
    }
    anchors
}

impl Numbering {
    fn of_script(&self, mut script: Script) -> Script {
        script.image.offset += self.first_constant;
        script.members.iter_mut().for_each(|member| member.ty = self.ty(member.ty));
        script
            .handlers
            .iter_mut()
            .map(|handler| &mut handler.event)
            .chain(&mut script.outputs)
            .for_each(|event| *event = self.event(*event));
        script.trees.nodes.iter_mut().for_each(|node| node.site += self.first_site);
        for wait in script.waiters.iter_mut().flat_map(|waiter| &mut waiter.waits) {
            wait.site += self.first_site;
            match &mut wait.awaited {
                Awaited::Event(event) => *event = self.event(*event),
                Awaited::Action { native, .. } => *native = self.native(*native),
                _ => {}
            }
        }
        script
    }

    fn of_global(&self, mut global: Global) -> Global {
        global.initial.offset += self.first_constant;
        Global { ty: self.ty(global.ty), ..global }
    }

    fn of_native(&self, mut native: Native) -> Native {
        let params = native.params.iter_mut().map(|param| &mut param.ty);
        params.chain([&mut native.result]).chain(&mut native.action_result).for_each(|ty| *ty = self.ty(*ty));
        let zeros = native.params.iter_mut().flat_map(|param| &mut param.ref_zero);
        zeros.chain([&mut native.zero_result]).for_each(|offset| *offset += self.first_constant);
        native
    }
}
