//! Who hears a broadcast, and the quickest way to find them that keeps their order.

use super::library::{Catalog, Library};
use crate::program::abi::ROWS_PER_STEP;
use crate::program::manifest::{Handler, Route};
use crate::stage::Stage;
use crate::state::roster::Roster;
use crate::value::{Object, Value};
use std::cell::Cell;
use std::ptr::from_ref;
use std::rc::Rc;

/// Handlers that are further apart than this many scripts get tables of their own.
const MAX_GAP: usize = 64;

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
    library: Rc<Library>,
    script: usize,
    search: Search,
}

/// The numbers are entries of the library.
enum Search {
    Scan(u32),
    OneByOne(u32),
    ByKey { field: u32, index: u32, single: u32, scan: u32 },
    /// Handlers that all want this field to be `self`, one at most for each script from the section's own on.
    OnObject { field: u32, singles: Vec<Option<u32>> },
}

impl Audience {
    pub fn add(&mut self, library: &Rc<Library>, script: usize, handler: &Handler) {
        let search = match (handler.route, handler.single, handler.broadcast) {
            (Some(Route::OnObject { field }), Some(single), _) => {
                if let Some(last) = self.sections.last_mut().filter(|last| Rc::ptr_eq(&last.library, library))
                    && let Search::OnObject { field: known, singles } = &mut last.search
                    && *known == field
                    && (singles.len()..singles.len() + MAX_GAP).contains(&(script - last.script))
                {
                    singles.resize(script - last.script, None);
                    return singles.push(Some(single));
                }
                Search::OnObject { field, singles: vec![Some(single)] }
            }
            (Some(Route::ByKey { field, index }), Some(single), Some(scan)) => {
                Search::ByKey { field, index, single, scan }
            }
            (_, _, Some(scan)) => Search::Scan(scan),
            (_, Some(single), None) => Search::OneByOne(single),
            (_, None, None) => return,
        };
        self.sections.push(Section { library: library.clone(), script, search });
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
}

impl Stage {
    #[inline(always)]
    pub(crate) fn broadcast(&self, catalog: &Catalog, event: u32, payload: *mut u8, fields: impl Fn(u32, u32) -> u64) {
        self.as_one_event(catalog, || {
            let Some(audience) = catalog.audiences.get(event as usize) else { return };
            let mut ran = 0;
            for section in &audience.sections {
                ran += u64::from(self.offer_to_section(section, payload, &fields));
            }
            self.count_listeners(audience.listeners.get(), audience.steps.get(), ran);
        });
    }

    /// `fields` gives the bits at an offset of the payload, of a width. Gives how many handlers ran.
    #[inline(always)]
    fn offer_to_section(&self, section: &Section, payload: *mut u8, fields: impl Fn(u32, u32) -> u64) -> u32 {
        let (library, mut ran) = (&*section.library, 0);
        let roster = || &library.scripts[section.script].roster;
        let scan = |entry: u32| match roster().started() {
            0 => 0,
            _ => self.enter(library, entry, payload, from_ref(&roster().table).cast_mut().cast()),
        };
        match section.search {
            Search::Scan(entry) => return scan(entry),
            Search::OneByOne(entry) => return self.offer_to_each(library, roster(), entry, payload),
            Search::ByKey { field, index, single, scan: entry } => {
                let index = roster().index(&self.heap, index as usize);
                if !index.is_worth_using() {
                    return scan(entry);
                }
                index.for_each_row_with(fields(field, index.key_width), |row| {
                    let instance = self.heap.bytes.address(roster().instance_at(&self.heap, row), 0);
                    ran += self.enter(library, single, payload, instance);
                });
            }
            Search::OnObject { field, ref singles } => {
                let target = Object(fields(field, Object::SIZE as u32));
                let Some(object) = self.objects.known(target) else {
                    return if target == Object::NONE { self.offer_to_unattached(section, singles, payload) } else { 0 };
                };
                let first_script = library.script_id(section.script as u32).0;
                for (first, slot) in self.instances.groups(object) {
                    let single = singles.get(slot.script.get().wrapping_sub(first_script) as usize);
                    if let (Some(&Some(entry)), true) = (single, slot.has_started()) {
                        for (_, slot) in self.instances.in_group(first) {
                            ran += self.enter(library, entry, payload, self.heap.bytes.address(slot.data.get(), 0));
                        }
                    }
                }
            }
        }
        ran
    }

    #[inline(never)]
    fn offer_to_unattached(&self, section: &Section, singles: &[Option<u32>], payload: *mut u8) -> u32 {
        let scripts = section.library.scripts[section.script..].iter().zip(singles);
        let listening = scripts.filter_map(|(script, single)| Some((&script.roster, (*single)?)));
        let unattached = listening.filter(|(roster, _)| roster.has_unattached());
        unattached.map(|(roster, entry)| self.offer_to_each(&section.library, roster, entry, payload)).sum()
    }

    #[inline(never)]
    fn offer_to_each(&self, library: &Library, roster: &Roster, entry: u32, payload: *mut u8) -> u32 {
        let instances = roster.instances(&self.heap);
        instances.map(|data| self.enter(library, entry, payload, self.heap.bytes.address(data, 0))).sum()
    }
}
