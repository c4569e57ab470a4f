//! Carrying globals over. One that another library shares is that library's too, and stays as it is.

use super::align::{ancestors, inverse};
use super::plan::Plan;
use super::rooms::Rooms;
use crate::changes::{ChangeKind, Changes};
use crate::program::manifest::Global;
use crate::run::library::SharedGlobal;
use crate::stage::Stage;

impl Stage {
    /// By new global.
    pub(super) fn globals_that_stay(&self, plan: &Plan<'_>) -> Vec<bool> {
        let (catalog, old) = (self.catalog(), &plan.old.manifest().globals);
        let stays = |(global, source): (&Global, Option<u32>)| {
            let is_same = |old: &Global| old.name == global.name && plan.is_same_type(old.ty, global.ty);
            source.is_some_and(|source| is_same(&old[source as usize]))
                || catalog.global_of_others(&global.name, Some(plan.old)).is_some()
        };
        plan.new.manifest.globals.iter().zip(sources(plan)).map(stays).collect()
    }

    pub(super) fn carry_globals(&self, plan: &Plan<'_>, rooms: &Rooms, changes: &mut Changes) {
        let (catalog, manifest) = (&mut *self.catalog.borrow_mut(), plan.new.manifest);
        let (old, sources) = (&plan.old.manifest().globals, sources(plan));
        for ((global, block), source) in manifest.globals.iter().zip(&rooms.globals).zip(&sources) {
            let (subject, size) = (format_args!("the global `{}`", global.name), manifest.types[global.ty].size);
            let Some(block) = *block else {
                catalog.globals.entry(&global.name).iter_mut().for_each(|shared| shared.users += 1);
                changes.add(ChangeKind::Kept, "", subject, "", 1);
                continue;
            };
            self.write_image(plan.new.context, global.initial, block, size);
            let source = source.map(|source| &old[source as usize]);
            let Some((source, shared)) = source.and_then(|source| Some((source, catalog.globals.get(&source.name)?)))
            else {
                changes.add(ChangeKind::Added, "", subject, "", 1);
                continue;
            };
            let value = (source.ty, self.heap.bytes.view(shared.block.get(), shared.size));
            changes.add_value(
                "",
                subject,
                &self.heap.bytes.edit(block, size, |room| plan.carry(value, global.ty, room)),
            );
        }
        for (global, _) in old.iter().zip(inverse(&sources, old.len())).filter(|(_, heir)| heir.is_none()) {
            changes.add(ChangeKind::Dropped, "", format_args!("the global `{}`", global.name), "", 1);
        }
        self.release_globals(catalog, old);
        for (index, (global, block)) in (0..).zip(manifest.globals.iter().zip(&rooms.globals)) {
            let info = &manifest.types[global.ty];
            let fresh = || SharedGlobal {
                signature: info.signature.clone(),
                block: block.unwrap_or(0).into(),
                size: info.size,
                users: 1,
            };
            let shared = catalog.globals.entry(&global.name).get_or_insert_with(fresh);
            plan.new.context.set_global(index, self.heap.bytes.address(shared.block.get(), shared.size));
        }
    }
}

fn sources(plan: &Plan<'_>) -> Vec<Option<u32>> {
    let [old, new] = [plan.old.manifest(), plan.new.manifest].map(|manifest| {
        Vec::from_iter(manifest.globals.iter().map(|global| (false, global.name.as_str(), &global.lineage)))
    });
    ancestors(&old, &new)
}
