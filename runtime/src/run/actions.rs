//! The life of a native action. Whatever the host and the script do, it is finished or cancelled just once.

use super::library::{Library, ScriptId};
use crate::fault::{Detail, Reason};
use crate::program::data;
use crate::program::manifest::{Awaited, Wait};
use crate::program::types::Type;
use crate::recording::{Deed, Sight};
use crate::stage::Stage;
use crate::state::actions::{Actions, Progress};
use crate::state::instances::STARTED;
use crate::value::{Instance, Object};

/// A wait for a native action, as generated code names it.
#[derive(Clone, Copy)]
pub(crate) struct Awaiting<'a> {
    pub library: &'a Library,
    pub instance: *mut u8,
    pub site: u32,
    pub native: u32,
    pub record: u32,
}

/// A native action that the host has been told to start, and has neither finished nor been told to cancel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RunningAction<'a> {
    /// The name of the native.
    pub name: &'a str,
    /// The instance that waits for it.
    pub instance: Instance,
    /// That instance's `self`.
    pub object: Object,
    pub(crate) ticket: u64,
}

impl Stage {
    /// Shows `visit` each native action that is in progress, by instance in spawn order.
    pub fn for_each_action(&self, mut visit: impl FnMut(&RunningAction<'_>)) {
        let catalog = self.catalog();
        for (index, (library, script)) in self.turns.in_order().map(|index| (index, self.script_of(&catalog, index))) {
            // Most scripts have none, and their instances need not be looked at.
            let waits = library.scripts[ScriptId(self.instances.slots[index].script.get()).index()]
                .has_actions
                .then(|| self.open_waits(script, index));
            for wait in waits.into_iter().flatten() {
                let Awaited::Action { native, record, .. } = wait.awaited else { continue };
                let record = self.instances.slots[index].data.get() + record;
                if self.actions.progress(record).is_in_hosts_hands() {
                    let (name, ticket) =
                        (&library.manifest().natives[native as usize].name, self.actions.ticket(record));
                    visit(&RunningAction {
                        name,
                        instance: self.instances.handle(index),
                        object: self.self_of(index),
                        ticket,
                    });
                }
            }
        }
    }

    /// Whether the native that is running is the start of an action.
    pub(crate) fn is_starting_an_action(&self) -> bool {
        let Some(context) = self.running_context().filter(|_| !self.host.is_in_callback.get()) else { return false };
        let (index, catalog, record) = (self.slot_at(context.caller.get()), self.catalog(), self.starting_action.get());
        let is_it = |wait: &Wait| matches!(wait.awaited, Awaited::Action { record: own, .. } if self.instances.slots[index].data.get() + own == record);
        self.open_waits(self.script_of(&catalog, index).1, index).any(is_it)
    }

    /// Gives the ticket for the call that follows.
    pub(crate) fn open_action(&self, index: u32, record: u32) -> u64 {
        self.starting_action.set(record);
        self.actions.open(record, index)
    }

    /// Makes the action that is being started end at its handler's turn one frame later.
    pub(crate) fn end_starting_action(&self, progress: Progress) {
        let record = self.starting_action.get();
        self.actions.set_progress(record, progress);
        self.actions.set_deadline(record, self.frame_number().wrapping_add(1));
        self.turns.wake(Actions::instance_of(self.actions.ticket(record)));
    }

    /// Ends an action, unless that has happened. `write` gives a result of `size` bytes.
    pub(crate) fn finish_action(&self, ticket: u64, size: usize, write: &dyn Fn(&mut [u8])) {
        let (catalog, index) = (self.catalog(), Actions::instance_of(ticket));
        let slot = self.instances.slots.all().get(index as usize).filter(|slot| slot.phase.get() == STARTED);
        let Some(start) = slot.map(|slot| slot.data.get()) else { return };
        let (library, script) = self.script_of(&catalog, index);
        let with_ticket = |wait: &Wait| match wait.awaited {
            Awaited::Action { native, record, result } if self.actions.ticket(start + record) == ticket => {
                Some((&library.manifest().natives[native as usize], start + record, start + result))
            }
            _ => None,
        };
        let Some((native, record, result)) = self.open_waits(script, index).find_map(with_ticket) else { return };
        let (types, ty) = (&library.manifest().types, native.action_result.unwrap_or(Type::NOTHING));
        let admit = |room: &mut [u8]| {
            (size == room.len()).then(|| write(room)).is_some() && data::validate(types, ty, room).is_ok()
        };
        let progress = match self.actions.progress(record) {
            Progress::Running if self.heap.bytes.edit(result, types[ty].size, admit) => Progress::Finished,
            Progress::Running => Progress::Botched,
            Progress::Abandoned => Progress::Finished,
            _ => return,
        };
        // A result of the wrong size is botched again, as is one that is no value.
        let is_botched = progress == Progress::Botched;
        let size = if is_botched { u32::from(types[ty].size == 0) } else { types[ty].size };
        self.note(Deed::Finish {
            ticket,
            result: self.heap.bytes.view(if is_botched { record } else { result }, size),
        });
        self.actions.set_progress(record, progress);
        self.wake_at_once(index);
    }

    /// Ends the actions that other threads have finished.
    #[inline]
    pub(crate) fn collect_finishes(&self) {
        self.mailbox.finishes.drain(|ticket, result| {
            self.finish_action(ticket, result.len(), &|room| room.copy_from_slice(result));
        });
    }

    /// The host is told at each handler's turn, since nothing runs inside the call that causes it.
    pub(crate) fn abandon_actions_on(&self, object: Object) {
        while let Some(record) = self.actions.take_watcher(object.0 as u32) {
            if self.actions.progress(record) == Progress::Running {
                self.actions.set_progress(record, Progress::Abandoned);
                self.wake_at_once(Actions::instance_of(self.actions.ticket(record)));
            }
        }
    }

    /// `None` while it goes on; then whether its record holds a result to use, rather than the zero value.
    pub(crate) fn poll_action(&self, wait: Awaiting<'_>) -> Option<bool> {
        let progress = self.actions.progress(wait.record);
        match progress {
            Progress::Running => return None,
            Progress::Skipped | Progress::Timed if self.frames_until(self.actions.deadline(wait.record)) > 0 => {
                self.turns.wake(self.slot_at(wait.instance));
                return None;
            }
            Progress::Timed => self.actions.set_progress(wait.record, Progress::Finished),
            Progress::Botched => {
                let name = &wait.library.manifest().natives[wait.native as usize].name;
                let words = [name, "it was finished with something that is no value of its result's type"];
                self.report(
                    self.blame(wait.instance, wait.site),
                    Detail { words, ..Detail::of(Reason::NativeFailed, 0) },
                );
            }
            _ => {}
        }
        self.cancel_action(wait);
        Some(matches!(progress, Progress::Finished | Progress::Timed))
    }

    /// Closes the record, and tells the host to cancel if it still has the action in hand.
    pub(crate) fn cancel_action(&self, Awaiting { library, instance, site, native, record }: Awaiting<'_>) {
        let is_owed = self.actions.progress(record).is_in_hosts_hands();
        self.actions.close(record);
        let (bindings, context) = (library.bindings.borrow(), library.context.get());
        let cancel = bindings.get(native as usize).and_then(|binding| binding.as_ref()?.cancel.as_ref());
        let Some(cancel) = cancel.filter(|_| is_owed) else { return };
        context.caller.set(instance);
        context.call_site.set(site);
        self.fail_on_panic(|| cancel.borrow_mut()(self, self.actions.ticket(record)));
        self.seen(Sight::Cancel(&library.manifest().natives[native as usize].name, self.actions.ticket(record)));
        if context.failed.take() != 0 {
            let words = [library.manifest().natives[native as usize].name.as_str(), &self.failure.get()];
            self.report(self.blame(instance, site), Detail { words, ..Detail::of(Reason::NativeFailed, 0) });
        }
    }
}
