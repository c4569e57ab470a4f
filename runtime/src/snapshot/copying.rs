//! All the state of a world in one list, and what has to be worked out again once it is restored.

use super::compatibility::{Origin, list};
use crate::error::Error;
use crate::host::Counts;
use crate::memory::Copier;
use crate::run::library::{Catalog, Library, ScriptId};
use crate::stage::Stage;
use crate::value::{Name, Object};

impl Stage {
    /// Only restoring can fail, and then nothing has changed.
    pub(super) fn copy_all(&self, copier: &mut Copier<'_>) -> Result<(), Error> {
        let catalog = self.catalog();
        let origin = self.copy_origin(&catalog, copier)?;
        let (instances, objects) = (self.instances.slots.ever_used(), self.objects.slots.ever_used());
        self.heap.copy(copier);
        self.objects.copy(copier);
        self.instances.copy(copier);
        self.queue.copy(copier);
        self.turns.copy(copier, instances);
        self.frame_alarms.copy(copier, instances);
        self.time_alarms.copy(copier, instances);
        self.actions.copy(copier, objects);
        copier.longs(&[&self.frame, &self.random, &self.spent, &self.work]);
        copier.ints(&[&self.lazy_starts]);
        self.time.set(f64::from_bits(copier.long(self.time.get().to_bits())));
        for counts in [&self.counts, &self.counts_at_last_frame] {
            let Counts { events, listeners, handlers_run, faults, budget_spent } = counts.get();
            let [events, listeners, handlers_run, faults, budget_spent] =
                [events, listeners, handlers_run, faults, budget_spent].map(|count| copier.long(count));
            counts.set(Counts { events, listeners, handlers_run, faults, budget_spent });
        }
        catalog.in_order().for_each(|library| self.copy_library(&catalog, library, copier));
        if copier.is_restoring() {
            drop(catalog);
            self.settle_in(&origin);
        }
        Ok(())
    }

    fn copy_library(&self, catalog: &Catalog, library: &Library, copier: &mut Copier<'_>) {
        for script in &library.scripts {
            match copier.is_restoring() {
                true => catalog.changing_roster(script, |roster| roster.copy(copier)),
                false => script.roster.copy(copier),
            }
        }
        for (index, global) in (0..).zip(&library.manifest().globals) {
            let Some(shared) = catalog.globals.get(&global.name) else { continue };
            copier.ints(&[&shared.block]);
            library.context.set_global(index, self.heap.bytes.address(shared.block.get(), shared.size));
        }
        // A reference to a live object follows from its path and GUID, so only the stale ones are kept.
        let (references, context) = (&library.manifest().constants.references, &library.context);
        let stale = || {
            let all = references.iter().map(|reference| (reference.to.key(), context.reference(reference)));
            all.filter(|&(_, object)| object != Object::NONE && self.objects.live(object).is_none())
        };
        let as_bytes =
            |(path, object): (&str, Object)| (u128::from(Name::new(path).0) << 64 | u128::from(object.0)).to_le_bytes();
        let stale = list(copier, &mut stale().map(as_bytes), stale().count()).as_chunks().0;
        for reference in references.iter().filter(|_| copier.is_restoring()) {
            let (path, mut stale) =
                (Name::new(reference.to.key()).0, stale.iter().map(|&bytes| u128::from_le_bytes(bytes)));
            let gone = || stale.find(|both| (both >> 64) as u64 == path).map(|both| Object(both as u64));
            context.set_reference(
                reference,
                self.objects
                    .find_either(&self.heap, &reference.to.path, &reference.to.guid)
                    .or_else(gone)
                    .unwrap_or_default(),
            );
        }
    }

    fn settle_in(&self, origin: &Origin<'_>) {
        let catalog = &*self.catalog();
        self.mailbox.drain(self.mailbox.end(), |_, _, _| true);
        self.mailbox.finishes.drain(|_, _| {});
        self.forgive_runaways();
        self.tell_the_time(catalog);
        let slots = || origin.slots.as_chunks().0.iter().map(|&slot| u32::from_le_bytes(slot)).zip(catalog.in_order());
        if slots().any(|(slot, library)| slot != library.slot) {
            self.renumber_scripts(&|id| {
                let library = slots().find(|&(slot, _)| slot as usize == id.library());
                library.map_or(ScriptId::NONE, |(_, library)| library.script_id(id.index() as u32))
            });
        }
        self.renumber_queue(catalog, origin);
        if !origin.has_keys {
            let started = self.instances.existing().filter(|(_, slot)| slot.has_started());
            started.for_each(|(index, _)| self.write_keys(self.script_of(catalog, index).0, index));
        }
    }
}
