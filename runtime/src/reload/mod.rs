//! Putting a new version of a program in the place of a loaded one, with the state carried over.
//!
//! All that can fail comes first, and changes nothing. Then the old code cancels what cannot go on, the state is moved,
//! and the new code starts what has to start.

mod align;
mod events;
mod globals;
mod instances;
mod plan;
mod rooms;
mod waits;

use crate::changes::{Change, Changes};
use crate::error::Error;
use crate::program::Program;
use crate::program::manifest::Reference;
use crate::recording::Deed;
use crate::run::context::ContextBlock;
use crate::run::library::{Library, ScriptId};
use crate::stage::Stage;
use crate::world::{LibraryId, World};
use plan::Plan;
use std::rc::Rc;

impl World {
    /// Puts a new version of a program in the place of a loaded one, and gives what became of the state. The library keeps
    /// its id, and instances their handles. If this fails, the old version goes on as it was.
    ///
    /// The queue is not run. `docs/reloading.md` has what carries over.
    pub fn reload(&mut self, library: LibraryId, program: &Program) -> Result<&[Change], Error> {
        let old = self.library(library.0)?;
        let mut changes = self.run(|stage| stage.reload(library.0, program))?;
        self.follow_scenes(library, &old, &mut changes)?;
        self.changes = changes.list;
        Ok(&self.changes)
    }
}

impl Stage {
    pub(crate) fn reload(&self, sequence: u64, program: &Program) -> Result<Changes, Error> {
        let old = self.library(sequence)?;
        self.check_fit(program, Some(&old))?;
        self.note_program(program, Deed::Reload(sequence));
        let context = ContextBlock::new(self, program)?;
        for Reference { to, .. } in &program.manifest().constants.references {
            if old.manifest().reference(to.key()).is_none() {
                self.resolved(&to.path, &to.guid)?;
            }
        }
        self.carry_references(&old, program, &context);
        let (plan, mut changes) = (Plan::new(&old, program, &context), Changes::default());
        let mut rooms = self.reserve_rooms(&plan)?;

        self.forgive_runaways();
        let mut restarts = self.end_what_cannot_go_on(&plan, &mut changes);
        self.carry_references(&old, program, &context);
        self.drop_spawns_without_room(&plan, &mut rooms, &mut changes);
        self.carry_globals(&plan, &rooms, &mut changes);
        let events = self.renumber_events(&plan, &mut changes);
        self.move_instances(&plan, &mut rooms, &mut restarts, &mut changes);
        let (renames, scripts) = (plan.renames(), plan.new_scripts());
        let gains_waits = plan.gains_waits();
        drop(plan);

        let new = Library::new(old.slot, sequence, program, context, events);
        new.scripts.iter().zip(&rooms.rosters).for_each(|(script, roster)| script.roster.take_over(roster));
        self.swap_in(&old, &new, &scripts, gains_waits);
        self.adopt_records(&self.catalog(), Some(&new), &renames.of(old.manifest(), program.manifest()), &mut changes);
        self.start_again(&new, &restarts);
        Ok(changes)
    }

    /// A path whose object has been destroyed goes on giving the stale handle.
    fn carry_references(&self, old: &Library, program: &Program, context: &ContextBlock) {
        for reference @ Reference { to, .. } in &program.manifest().constants.references {
            let before = || old.manifest().reference(to.key()).map(|before| old.context.reference(before));
            context.set_reference(
                reference,
                self.objects.find_either(&self.heap, &to.path, &to.guid).or_else(before).unwrap_or_default(),
            );
        }
    }

    /// `scripts` has the new position of each old script.
    fn swap_in(&self, old: &Library, new: &Rc<Library>, scripts: &[Option<u32>], gains_waits: bool) {
        self.renumber_scripts(&|id| match id.library() == old.slot as usize {
            true => scripts[id.index()].map_or(ScriptId::NONE, |script| new.script_id(script)),
            false => id,
        });
        self.catalog.borrow_mut().replace(new);
        let catalog = &*self.catalog();
        self.tell_the_time(catalog);
        new.context.get().budget.set(self.limits.get().budget);
        self.link(catalog, new);
        for index in 1..=self.objects.slots.ever_used() {
            self.instances.sort_groups(&self.objects.slots[index], |script| catalog.place_of(script));
        }
        self.turns.forget_places();
        if gains_waits {
            let waits = |&index: &u32| !self.script_of(catalog, index).1.waiters.is_empty();
            self.turns.replace_all(self.instances.started_in_order().into_iter().filter(waits));
        }
        self.turns.wake_all();
    }
}
