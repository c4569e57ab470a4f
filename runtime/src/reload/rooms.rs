//! Taking all the room that the new version needs, before anything is changed.

use super::plan::{Heir, Plan};
use crate::changes::{ChangeKind, Changes};
use crate::error::Error;
use crate::saves::SavedMember;
use crate::stage::Stage;
use crate::state::roster::Roster;

pub(super) struct Rooms {
    /// By new script. One that takes over the old script's is empty until then.
    pub rosters: Vec<Roster>,
    /// By instance: its new block, or `STAYS`; 0 if it has no room yet.
    pub instances: Vec<u32>,
    /// By new global: its block, unless it keeps the one that it has.
    pub globals: Vec<Option<u32>>,
    saved: Vec<Option<Vec<SavedMember>>>,
    blocks: Vec<(u32, u32)>,
}

pub(super) const STAYS: u32 = 1;

impl Stage {
    pub(super) fn reserve_rooms(&self, plan: &Plan<'_>) -> Result<Rooms, Error> {
        let scripts = &plan.new.manifest.scripts;
        let (instances, globals, blocks) = Default::default();
        let (rosters, saved) = scripts.iter().map(|script| (Roster::new(script), None)).unzip();
        let mut rooms = Rooms { rosters, instances, globals, saved, blocks };
        let mut all =
            self.instances.existing().filter_map(|(index, slot)| Some((index, plan.script(slot.script.get())??)));
        let has_room = self.reserve_globals(plan, &mut rooms).is_some()
            && all.all(|(index, heir)| self.reserve_instance(plan, heir, index, &mut rooms).is_some());
        let problem = match has_room {
            true if self.has_room_for_events(plan) => return Ok(rooms),
            true => Error::QUEUE_FULL,
            false => Error::HEAP_FULL,
        };
        rooms.blocks.iter().for_each(|&(block, size)| self.heap.free(block, size));
        rooms.rosters.iter().for_each(|roster| roster.give_up(&self.heap));
        Err(problem.about(format_args!("a reload needs room for the old and the new version of what it changes")))
    }

    /// The old code may have spawned something while it was being cancelled.
    pub(super) fn drop_spawns_without_room(&self, plan: &Plan<'_>, rooms: &mut Rooms, changes: &mut Changes) {
        for (index, slot) in self.instances.existing() {
            let Some(heir) = plan.script(slot.script.get()) else { continue };
            let has_room = rooms.instances.get(index as usize).is_some_and(|&room| room != 0);
            if heir.is_none_or(|heir| !has_room && self.reserve_instance(plan, heir, index, rooms).is_none()) {
                let catalog = self.catalog();
                let why = if heir.is_some() { "there is no room for it" } else { "its script is gone" };
                changes.add(
                    ChangeKind::Dropped,
                    &self.script_of(&catalog, index).1.name,
                    format_args!("a spawn"),
                    why,
                    1,
                );
                self.remove_instance(&catalog, index);
            }
        }
    }

    fn reserve_instance(&self, plan: &Plan<'_>, heir: &Heir<'_>, index: u32, rooms: &mut Rooms) -> Option<()> {
        let (mut block, position) = (STAYS, heir.position as usize);
        if !heir.is_unchanged {
            let saved = rooms.saved[position].get_or_insert_with(|| SavedMember::all_of(plan.new.manifest, heir.new));
            self.reserve_saved(saved, self.self_of(index)).then_some(())?;
            block = self.heap.allocate(heir.new.size)?;
        }
        let has_row = heir.keeps_roster() || rooms.rosters[position].promise_row(&self.heap);
        match (block, has_row) {
            (STAYS, _) => {}
            (_, true) => rooms.blocks.push((block, heir.new.size)),
            (_, false) => self.heap.free(block, heir.new.size),
        }
        rooms.instances.resize(rooms.instances.len().max(index as usize + 1), 0);
        has_row.then(|| rooms.instances[index as usize] = block)
    }

    fn reserve_globals(&self, plan: &Plan<'_>, rooms: &mut Rooms) -> Option<()> {
        for (global, keeps_block) in plan.new.manifest.globals.iter().zip(self.globals_that_stay(plan)) {
            let size = plan.new.manifest.types[global.ty].size;
            let block = if keeps_block { None } else { Some(self.heap.allocate(size)?) };
            rooms.blocks.extend(block.map(|block| (block, size)));
            rooms.globals.push(block);
        }
        Some(())
    }
}
