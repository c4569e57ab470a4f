//! Handlers that wait: giving them their turns, and telling the host where they are.
//!
//! Generated code keeps each deadline and tests it at its turn. So a turn that comes too early does no harm, and nothing
//! here has to be undone when a wait is cancelled.

use super::context::Door;
use super::library::{Catalog, Library, ScriptId};
use crate::fault::Place;
use crate::program::abi::{FIRST_WAIT, TOLERANCE_SECONDS};
use crate::program::manifest::{Awaited, Script, Wait, Waiter};
use crate::stage::Stage;
use crate::state::instances::STARTED;
use crate::state::wheel::Moment;
use crate::value::{Instance, Object};
use std::fmt;
use std::rc::Rc;

/// A handler, or one of its tracks, that is waiting.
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
    /// What it waits for.
    pub what: WaitingFor<'a>,
}

/// What a wait is for. `Display` gives it in words.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WaitingFor<'a> {
    /// This many more frames.
    Frames(u32),
    /// This many more seconds.
    Seconds(f64),
    /// The condition of a `wait until`.
    Condition,
    /// The event of this name.
    Event(&'a str),
    /// The host to finish the native action of this name.
    Action(&'a str),
    /// The signal of this name, or in a scene the trigger.
    Signal(&'a str),
    /// The behaviour tree of this name, to end.
    Tree(&'a str),
}

/// The state that a script, or one of its embeds, is in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CurrentState<'a> {
    /// The script of the instance.
    pub script: &'a str,
    /// The instance.
    pub instance: Instance,
    /// Its `self`.
    pub object: Object,
    /// The embed whose state it is, such as `door.lock`; empty for the script's own.
    pub embed_path: &'a str,
    /// The name of the state.
    pub state: &'a str,
}

/// How a handler that can wait is given its turn.
pub(crate) struct Resume {
    /// Where its own resume point is in an instance. That is 0 unless it is waiting.
    point: u32,
    door: Door,
}

impl Resume {
    /// By script, in program order.
    pub fn all_of(library: &Rc<Library>) -> Vec<Vec<Resume>> {
        let resume =
            |waiter: &Waiter| Some(Resume { point: waiter.own_point(), door: Door::new(library, waiter.resume?) });
        library.manifest().scripts.iter().map(|script| script.waiters.iter().filter_map(resume).collect()).collect()
    }
}

fn at_frame(frame: u64) -> Moment {
    Moment { key: frame, tick: frame }
}

/// The bits of a time order as the time does. A tick is about a frame.
fn at_time(seconds: f64) -> Moment {
    Moment { key: seconds.to_bits(), tick: (seconds * 32.0) as i64 as u64 }
}

impl fmt::Display for WaitingFor<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            WaitingFor::Frames(1) => write!(out, "1 more frame"),
            WaitingFor::Frames(left) => write!(out, "{left} more frames"),
            WaitingFor::Seconds(left) => write!(out, "{left:.2} more seconds"),
            WaitingFor::Condition => write!(out, "a condition"),
            WaitingFor::Event(name) => write!(out, "the event `{name}`"),
            WaitingFor::Action(name) => write!(out, "the action `{name}`"),
            WaitingFor::Signal(name) => write!(out, "the signal `{name}`"),
            WaitingFor::Tree(name) => write!(out, "the tree `{name}`"),
        }
    }
}

impl Stage {
    /// Shows `visit` each wait that is open: by instance in spawn order, then in program order.
    pub fn for_each_wait(&self, mut visit: impl FnMut(&OpenWait<'_>)) {
        let catalog = self.catalog();
        for index in self.turns.in_order() {
            let ((library, script), data) = (self.script_of(&catalog, index), self.instances.slots[index].data.get());
            let (manifest, heap) = (library.manifest(), &self.heap.bytes);
            for wait in self.open_waits(script, index) {
                let what = match &wait.awaited {
                    Awaited::Frame { deadline } => {
                        WaitingFor::Frames(self.frames_until(heap.u32(data + deadline) as i32).max(0) as u32)
                    }
                    Awaited::Time { deadline } => {
                        WaitingFor::Seconds((f64::from_bits(heap.u64(data + deadline)) - self.time.get()).max(0.0))
                    }
                    Awaited::Condition => WaitingFor::Condition,
                    Awaited::Event(event) => WaitingFor::Event(&manifest.events[*event as usize].name),
                    Awaited::Action { native, .. } => WaitingFor::Action(&manifest.natives[*native as usize].name),
                    Awaited::Signal(name) if name.is_empty() => continue,
                    Awaited::Signal(name) => WaitingFor::Signal(name),
                    Awaited::Tree(name) => WaitingFor::Tree(name),
                };
                let (instance, object) = (self.instances.handle(index), self.self_of(index));
                visit(&OpenWait { script: &script.name, instance, object, place: manifest.place(wait.site), what });
            }
        }
    }

    /// Shows `visit` the current state of each instance that has states, and of each of its embeds that has.
    pub fn for_each_state(&self, mut visit: impl FnMut(&CurrentState<'_>)) {
        let catalog = self.catalog();
        for (index, slot) in self.instances.existing().filter(|(_, slot)| slot.has_started()) {
            let (library, script) = self.script_of(&catalog, index);
            for member in script.members.iter().filter(|member| member.kind.is_state()) {
                let number = self.heap.bytes.u32(slot.data.get() + member.offset) as usize;
                let Some(state) = library.manifest().types.variants(member.ty).filter(|_| number > 0) else { continue };
                visit(&CurrentState {
                    script: &script.name,
                    instance: self.instances.handle(index),
                    object: self.self_of(index),
                    embed_path: member.name.rsplit_once('.').map_or("", |(path, _)| path),
                    state: &state[number],
                });
            }
        }
    }

    /// Whether anything waits for time, a condition or an action. Most often it is the same instance as last time.
    pub(crate) fn has_timed_waits(&self) -> bool {
        let catalog = self.catalog();
        let is_timed = |wait: &Wait| !matches!(wait.awaited, Awaited::Event(_) | Awaited::Signal(_));
        let waits = |&index: &u32| {
            self.instances.slots[index].phase.get() == STARTED
                && self.open_waits(self.script_of(&catalog, index).1, index).any(is_timed)
        };
        let found = std::iter::once(self.last_found_waiting.get()).chain(self.turns.in_order()).find(waits);
        found.inspect(|&index| self.last_found_waiting.set(index)).is_some()
    }

    pub(crate) fn open_waits<'a>(&'a self, script: &'a Script, index: u32) -> impl Iterator<Item = &'a Wait> {
        let data = self.instances.slots[index].data.get();
        script.waiters.iter().flat_map(move |waiter| {
            let points = (0..waiter.tracks).map(move |track| self.heap.bytes.u32(data + waiter.points + 4 * track));
            points.filter_map(|point| waiter.waits.get(point.wrapping_sub(FIRST_WAIT) as usize))
        })
    }

    #[inline]
    pub(crate) fn script_of<'a>(&self, catalog: &'a Catalog, index: u32) -> (&'a Library, &'a Script) {
        let id = ScriptId(self.instances.slots[index].script.get());
        let library = catalog.library_of(id);
        (library, library.declared(id.index()))
    }

    /// A script's `frame()` wraps.
    #[inline]
    pub(crate) fn frames_until(&self, deadline: i32) -> i32 {
        deadline.wrapping_sub(self.frame_number())
    }

    #[inline]
    pub(crate) fn wake_at_frame(&self, index: u32, deadline: i32) {
        match self.frames_until(deadline) {
            ..=1 => self.turns.wake(index),
            frames => self.frame_alarms.set(index, at_frame(self.frame.get() + frames as u64)),
        }
    }

    pub(crate) fn wake_at_time(&self, index: u32, deadline: f64) {
        self.time_alarms.set(index, at_time(deadline));
    }

    pub(crate) fn forget_turns(&self, index: u32) {
        self.turns.remove(index);
        self.frame_alarms.clear(index);
        self.time_alarms.clear(index);
    }

    /// Gives one turn to each waiting handler of the instances that are due. Each turn begins a chain.
    pub(crate) fn resume_due_waits(&self, catalog: &Catalog) {
        let time = at_time(self.time.get() + TOLERANCE_SECONDS);
        for (alarms, now) in [(&self.frame_alarms, at_frame(self.frame.get())), (&self.time_alarms, time)] {
            alarms.ring(now, |index| self.turns.wake(index));
        }
        // Neighbours are mostly of one script.
        let (mut script, mut resumes) = (ScriptId::NONE, &[][..]);
        let find = |index: u32| (self.instances.slots[index].script.get(), self.instances.slots[index].data.get());
        self.turns.take_turns(find, |index, offsets, due| {
            let ((its_script, data), first) = (find(index), due & due.wrapping_neg());
            if its_script != script.0 {
                script = ScriptId(its_script);
                resumes = &catalog.resumes[script.library()][script.index()];
            }
            // With several handlers, each has its turn before the next instance.
            let (due, mut done, mut asking) = (if resumes.len() == 1 { due } else { first }, first, 0);
            for Resume { door, .. } in resumes.iter().filter(|resume| self.heap.bytes.u32(data + resume.point) != 0) {
                let batch = door.batch();
                batch.due.set(due);
                batch.spent_before.set(0);
                batch.must_stop.set(0);
                let totals = || [self.spent.get().wrapping_sub(batch.spent_before.get()), self.work.get()];
                let resume = || {
                    door.enter(self, self.no_payload(), offsets.as_ptr().cast_mut().cast());
                    self.turns.note_current(batch.due.get());
                };
                self.queue.caused_by(0, 0, totals, || self.holding_changes(catalog, resume));
                done = due & !(batch.due.get() & (batch.due.get() - 1));
                asking |= done & !batch.resting.take();
            }
            [done, asking]
        });
    }

    /// For when the runtime has something to do after the current turn.
    #[inline]
    pub(crate) fn end_batch(&self) {
        self.running_context().into_iter().for_each(|context| context.batch.must_stop.set(1));
    }

    pub(crate) fn wake_at_once(&self, index: u32) {
        self.running_context().into_iter().for_each(|context| self.turns.note_current(context.batch.due.get()));
        self.turns.wake_at_once(index);
        self.end_batch();
    }
}
