//! Handlers that wait: putting them to sleep, resuming them, and cancelling them.

use super::library::{Catalog, Library, ScriptId};
use crate::fault::Place;
use crate::stage::Stage;
use crate::state::instances::STARTED;
use crate::state::timers::Line;
use crate::value::{Instance, Object};

/// A wait for seconds ends this near its deadline, so that rounding in `time()` does not cost a frame.
const TOLERANCE_SECONDS: f64 = 1e-6;

/// A handler that is waiting.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpenWait<'a> {
    /// The script of its instance.
    pub script: &'a str,
    /// Its instance.
    pub instance: Instance,
    /// That instance's `self`.
    pub object: Object,
    /// Where the `wait` is.
    pub place: Place<'a>,
}

impl Stage {
    /// Shows `visit` each handler that is waiting.
    pub fn for_each_wait(&self, mut visit: impl FnMut(&OpenWait<'_>)) {
        let catalog = self.catalog.borrow();
        for index in
            (1..=self.instances.slots.ever_used()).filter(|&index| self.instances.slots[index].phase.get() == STARTED)
        {
            let id = ScriptId(self.instances.slots[index].script.get());
            let (library, instance, object) =
                (catalog.library_of(id), self.instances.handle(index), self.self_of(index));
            for site in self.wait_records(library, index).filter_map(|(record, _)| self.timers.waiting_at(record)) {
                let (script, place) = (&library.manifest().scripts[id.index()].name, library.manifest().place(site));
                visit(&OpenWait { script, instance, object, place });
            }
        }
    }

    pub(crate) fn sleep_frames(&self, record: u32, frames: i32, site: u32) {
        self.timers.sleep(record, Line::Frame, self.frame.get() + frames as u64, site);
    }

    pub(crate) fn sleep_seconds(&self, record: u32, seconds: f64, site: u32) {
        self.timers.sleep(record, Line::Time, (self.time.get() + seconds).to_bits(), site);
    }

    pub(crate) fn register_waits(&self, library: &Library, index: u32) {
        self.wait_records(library, index).for_each(|(record, entry)| self.timers.register(record, index, entry));
    }

    pub(crate) fn cancel_waits(&self, library: &Library, index: u32) {
        self.wait_records(library, index).for_each(|(record, _)| self.timers.cancel(record));
    }

    /// Gives each wait that is due one turn. Each begins a chain.
    pub(crate) fn resume_due_waits(&self, catalog: &Catalog) {
        self.timers.wake(Line::Frame, self.frame.get());
        self.timers.wake(Line::Time, (self.time.get() + TOLERANCE_SECONDS).to_bits());
        while let Some((index, entry)) = self.timers.next_ready() {
            let library = catalog.library_of(ScriptId(self.instances.slots[index].script.get()));
            let resume = || _ = self.enter(library, entry, self.no_payload(), self.instance_address(index));
            self.deliver_as(0, 0, || self.holding_changes(catalog, resume));
        }
    }

    fn wait_records<'a>(&self, library: &'a Library, index: u32) -> impl Iterator<Item = (u32, u32)> + use<'a> {
        let slot = &self.instances.slots[index];
        let (data, script) = (slot.data.get(), &library.manifest().scripts[ScriptId(slot.script.get()).index()]);
        script.waits.iter().map(move |wait| (data + wait.record, wait.resume))
    }
}
