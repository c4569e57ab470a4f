//! Who hears a broadcast, and the quickest way to find them that keeps their order.

use super::context::Door;
use super::library::{Library, ScriptId};
use crate::memory::Region;
use crate::program::abi::ROWS_PER_STEP;
use crate::program::manifest::{Handler, Route};
use crate::stage::Stage;
use crate::state::roster::Roster;
use crate::value::Object;
use std::cell::Cell;
use std::ptr::from_ref;
use std::rc::Rc;

/// Handlers that are further apart than this many scripts get sections of their own.
const MAX_GAP: usize = 16;

/// The handlers of one event, in program order.
#[derive(Default)]
pub(crate) struct Audience {
    sections: Vec<Section>,
    /// Pairs of a handler and a started instance.
    listeners: Cell<u64>,
    /// The steps that scanning them all would take. It counts as work however they are found.
    steps: Cell<u64>,
}

struct Section {
    /// Each way is a small function of its own, which keeps what it needs in registers.
    offer: fn(&Stage, &Section, Region),
    library: Rc<Library>,
    script: ScriptId,
    /// The offset of the field to look instances up by, and the index to look in unless it is an object.
    field: u32,
    index: Option<usize>,
    scan: Option<Door>,
    /// For one instance. Handlers that want the same field to be `self` share a section, which then has one at most for
    /// each script from its own on.
    singles: Vec<Option<Door>>,
}

impl Audience {
    pub fn add(&mut self, library: &Rc<Library>, script: usize, handler: &Handler) {
        let [scan, single] = [handler.broadcast, handler.single].map(|entry| Some(Door::new(library, entry?)));
        let (offer, field, index): (fn(&Stage, &Section, Region), _, _) = match handler.route {
            Some(Route::OnObject { field }) => (Stage::offer_on_object, field, None),
            Some(Route::ByKey { field, index }) => (Stage::offer_by_key, field, Some(index as usize)),
            None if scan.is_some() => (Stage::offer_by_scan, u32::MAX, None),
            None => (Stage::offer_one_by_one, u32::MAX, None),
        };
        let can_join = |last: &&mut Section| {
            let is_alike = Rc::ptr_eq(&last.library, library) && last.field == field && last.index.is_none();
            is_alike && (last.singles.len()..last.singles.len() + MAX_GAP).contains(&(script - last.script.index()))
        };
        match (handler.route, self.sections.last_mut().filter(can_join)) {
            (Some(Route::OnObject { .. }), Some(last)) => {
                last.singles.resize_with(script - last.script.index(), || None);
                last.singles.push(single);
            }
            _ => {
                let (library, script) = (library.clone(), library.script_id(script as u32));
                self.sections.push(Section { offer, library, script, field, index, scan, singles: vec![single] });
            }
        }
    }

    pub fn forget(&mut self, library: &Library) {
        self.sections.retain(|section| section.library.sequence != library.sequence);
    }

    /// Notes that one of its handlers has gone from one count of instances to another.
    pub fn recount(&self, before: u32, after: u32) {
        let steps = |count: u32| u64::from(count.div_ceil(ROWS_PER_STEP));
        self.listeners.update(|listeners| listeners + u64::from(after) - u64::from(before));
        self.steps.update(|total| total + steps(after) - steps(before));
    }

    #[inline(always)]
    pub fn offer(&self, stage: &Stage, payload: Region) {
        stage.count_listeners(self.listeners.get(), self.steps.get());
        for section in &self.sections {
            (section.offer)(stage, section, payload);
        }
    }
}

impl Section {
    fn roster(&self) -> &Roster {
        &self.library.scripts[self.script.index()].roster
    }
}

impl Stage {
    fn offer_on_object(&self, section: &Section, payload: Region) {
        let target = Object(payload.u64(section.field));
        let Some(sole) = self.objects.sole_instance(target).filter(|sole| sole.data.get() != 0) else {
            return self.offer_on_any_object(section, target, payload);
        };
        // The entry tests the whole filter, which a stale handle fails.
        if let Some(Some(door)) = section.singles.get(sole.script.get().wrapping_sub(section.script.0) as usize) {
            self.offer_to(door, payload, sole.data.get());
        }
    }

    #[inline(never)]
    fn offer_on_any_object(&self, section: &Section, target: Object, payload: Region) {
        if target == Object::NONE {
            return self.offer_on_no_object(section, payload);
        }
        for (first, slot) in self.objects.known(target).into_iter().flat_map(|object| self.instances.groups(object)) {
            let single = section.singles.get(slot.script.get().wrapping_sub(section.script.0) as usize);
            if let (Some(Some(door)), true) = (single, slot.has_started()) {
                self.instances.in_group(first).for_each(|(_, slot)| self.offer_to(door, payload, slot.data.get()));
            }
        }
    }

    fn offer_on_no_object(&self, section: &Section, payload: Region) {
        let scripts = section.library.scripts[section.script.index()..].iter().zip(&section.singles);
        for (script, single) in scripts.filter(|(script, _)| script.roster.has_unattached()) {
            single.iter().for_each(|door| self.offer_to_all(&script.roster, door, payload));
        }
    }

    fn offer_by_key(&self, section: &Section, payload: Region) {
        let (roster, [Some(door)]) = (section.roster(), &section.singles[..]) else { return };
        let index = section.index.map(|number| roster.index(&self.heap, number));
        let Some(index) = index.filter(|index| index.is_worth_using()) else {
            return self.offer_by_scan(section, payload);
        };
        let key = if index.key_width == 4 { payload.u32(section.field).into() } else { payload.u64(section.field) };
        index.for_each_row_with(key, |row| self.offer_to(door, payload, roster.instance_at(&self.heap, row)));
    }

    fn offer_by_scan(&self, section: &Section, payload: Region) {
        if let (Some(door), roster) = (&section.scan, section.roster())
            && roster.started() > 0
        {
            self.count_runs(door.enter(self, payload.address(0, 0), from_ref(&roster.table).cast_mut().cast()));
        }
    }

    fn offer_one_by_one(&self, section: &Section, payload: Region) {
        section.singles.iter().flatten().for_each(|door| self.offer_to_all(section.roster(), door, payload));
    }

    fn offer_to_all(&self, roster: &Roster, door: &Door, payload: Region) {
        roster.instances(&self.heap).for_each(|instance| self.offer_to(door, payload, instance));
    }

    #[inline(always)]
    fn offer_to(&self, door: &Door, payload: Region, instance: u32) {
        self.count_runs(door.enter(self, payload.address(0, 0), self.heap.bytes.address(instance, 0)));
    }
}
