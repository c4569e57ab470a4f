//! Carrying the queue over: each event gets its new number, and its fields their new layout.

use super::plan::{Heir, Plan};
use crate::changes::{ChangeKind, Changes};
use crate::program::manifest::{Event, EventKind};
use crate::run::by_name::SmallMap;
use crate::run::library::{ScriptId, output_of};
use crate::stage::Stage;
use crate::state::queue::{self, SMALL_PAYLOAD, Taken};
use crate::value::Instance;

/// The shared events of the old program by their numbers, each with its position in the new.
type Shared<'a> = SmallMap<u32, (&'a Event, Option<usize>)>;

impl Stage {
    /// It tries, and gives the room back.
    pub(super) fn has_room_for_events(&self, plan: &Plan<'_>) -> bool {
        let (shared, mut blocks, manifest) = (shared_events(plan), Vec::new(), plan.new.manifest);
        let events = self.queue.waiting().filter_map(|entry| self.event_of(plan, &shared, entry));
        let changed = events.filter_map(|(old, new)| {
            Some(manifest.events[new?].payload).filter(|&ty| !plan.is_same_type(old.payload, ty))
        });
        let mut sizes = changed.map(|ty| manifest.types[ty].size).filter(|&size| size > SMALL_PAYLOAD);
        let has_room =
            sizes.all(|size| self.queue.large.allocate(size).map(|block| blocks.push((block, size))).is_some());
        blocks.into_iter().for_each(|(block, size)| self.queue.large.free(block, size));
        has_room
    }

    /// Gives the world's number for each event of the new program.
    pub(super) fn renumber_events(&self, plan: &Plan<'_>, changes: &mut Changes) -> Vec<u32> {
        let (shared, manifest) = (shared_events(plan), plan.new.manifest);
        let catalog = &mut *self.catalog.borrow_mut();
        // An event outlives its library, and must not keep all of that library's types with it.
        let numbers = self.number_events(catalog, manifest, &|ty| {
            let (types, ty) = manifest.types.only(ty);
            (types.into(), ty)
        });
        self.queue.retain_all(&mut |entry| {
            carry_blame(plan, entry);
            let Some((old, new)) = self.event_of(plan, &shared, entry) else { return true };
            let subject = format_args!("the queued event `{}`", old.name);
            let Some(new) = new else {
                let is_heard = catalog
                    .loaded()
                    .any(|other| other.slot != plan.old.slot && other.events.contains(&entry.subject.get()));
                let is_kept = is_heard && old.kind == EventKind::Shared;
                changes.add(if is_kept { ChangeKind::Kept } else { ChangeKind::Dropped }, "", subject, "", 1);
                return is_kept;
            };
            let (ty, size) = (manifest.events[new].payload, entry.payload_size.get());
            entry.subject.set(numbers[new]);
            if plan.is_same_type(old.payload, ty) {
                return changes.add_value("", subject, &Ok(None));
            }
            let mut fields = vec![0; manifest.types[ty].size as usize];
            let outcome = plan.carry((old.payload, self.queue.payload(entry, size).view(0, size)), ty, &mut fields);
            if outcome.is_ok() && self.queue.refill(entry, &fields) {
                return changes.add_value("", subject, &outcome);
            }
            changes.add(ChangeKind::Dropped, "", subject, "there is no room for it", 1);
            false
        });
        numbers
    }

    /// If the entry is an event of the old program: that, and its position in the new.
    fn event_of<'a>(
        &self,
        plan: &Plan<'a>,
        shared: &Shared<'a>,
        entry: Taken<'_>,
    ) -> Option<(&'a Event, Option<usize>)> {
        match entry.kind.get() {
            queue::BROADCAST | queue::TO_OBJECT => shared.get(&entry.subject.get()).copied(),
            queue::TO_INSTANCE => {
                let index = self.instances.find(Instance(entry.target.get()))?;
                let (heir, output) =
                    (plan.script(self.instances.slots[index].script.get())?, output_of(entry.subject.get())?);
                Some((&plan.old.manifest().events[output], heir.and_then(|heir| new_output(plan, heir, output))))
            }
            _ => None,
        }
    }
}

fn shared_events<'a>(plan: &Plan<'a>) -> Shared<'a> {
    let new = plan.new.manifest.events.iter().enumerate().filter(|(_, event)| event.kind == EventKind::Shared);
    let new: SmallMap<&str, usize> = new.map(|(position, event)| (event.name.as_str(), position)).collect();
    let old =
        plan.old.manifest().events.iter().zip(&plan.old.events).filter(|(event, _)| event.kind == EventKind::Shared);
    old.map(|(event, &number)| (number, (event, new.get(event.name.as_str()).copied()))).collect()
}

fn new_output(plan: &Plan<'_>, heir: &Heir<'_>, output: usize) -> Option<usize> {
    let (matches, name) = (heir.matches(), &plan.old.manifest().events[output].name);
    let position = heir.old.outputs.iter().position(|&own| own as usize == output)?;
    let part = matches.parts[matches.outlines[0].output_parts[position] as usize]?;
    let mut outputs = heir.new.outputs.iter().map(|&event| event as usize).zip(&matches.outlines[1].output_parts);
    outputs.find(|&(event, &of)| of == part && plan.new.manifest.events[event].name == *name).map(|(event, _)| event)
}

/// A place that has moved is blamed no more.
fn carry_blame(plan: &Plan<'_>, entry: Taken<'_>) {
    if plan.script(entry.source_script.get()).is_some() {
        let (manifest, place) = (plan.new.manifest, plan.old.manifest().place(entry.site.get()));
        let mut sites = std::iter::once(entry.site.get()).chain(0..manifest.sites.len() as u32);
        let is_same = |&site: &u32| {
            let new =
                manifest.sites.get(site as usize).filter(|new| new.line == place.line).map(|_| manifest.place(site));
            // A built library has shorter names for its files.
            new.is_some_and(|new| {
                crate::Place { file: place.file, ..new } == place
                    && (new.file.ends_with(place.file) || place.file.ends_with(new.file))
            })
        };
        match sites.find(is_same) {
            Some(site) => entry.site.set(site),
            None => entry.source_script.set(ScriptId::NONE.0),
        }
    }
}
