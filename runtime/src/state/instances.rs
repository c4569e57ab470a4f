//! The table of instances, and the lists that they are on.

use super::handle;
use crate::memory::{Carver, Copier, Slots, record};
use crate::value::Instance;
use std::cell::Cell;

record! {
    struct InstanceSlot {
        // Delivering an event reads the first five, so they share a cache line as often as can be.
        /// A [`ScriptId`](crate::run::library::ScriptId).
        script: u32,
        /// The heap offset of its header, params and vars.
        data: u32,
        /// A group is a ring. Its first instance leads to the next group.
        next_in_group: u32,
        next_group: u32,
        phase: u8,
        /// Set once a despawn that cannot be dropped is queued for it.
        doomed: u8,
        has_new_keys: u8,
        generation: u32,
        /// Once started: its row in the script's roster. In the backlog: the instance before it.
        row: u32,
        /// In the backlog, or once started among those that have new keys.
        next_in_line: u32,
        next_on_object: u32,
        previous_on_object: u32,
        previous_in_group: u32,
        /// How many instances had started before it. It wraps.
        start_number: u32,
    }
}

// The phases of a slot.
pub(crate) const FREE: u8 = 0;
pub(crate) const QUEUED: u8 = 1;
pub(crate) const BACKLOGGED: u8 = 2;
pub(crate) const STARTED: u8 = 3;

pub(crate) struct Instances {
    pub slots: Slots<InstanceSlot>,
    /// The first and last of the spawns that are not urgent and wait for a later frame.
    backlog: [Cell<u32>; 2],
    starts: Cell<u32>,
}

impl Instances {
    pub fn new(carver: &mut Carver, limit: u32) -> Instances {
        Instances { slots: Slots::new(carver, limit), backlog: Default::default(), starts: Cell::new(0) }
    }

    pub fn copy(&self, copier: &mut Copier<'_>) {
        self.slots.copy(copier);
        copier.ints(&[&self.backlog[0], &self.backlog[1], &self.starts]);
    }

    pub fn mark_started(&self, slot: &InstanceSlot) {
        slot.phase.set(STARTED);
        slot.start_number.set(self.starts.replace(self.starts.get().wrapping_add(1)));
    }

    /// Started or not.
    pub fn existing(&self) -> impl Iterator<Item = (u32, &InstanceSlot)> {
        (1..=self.slots.ever_used())
            .map(|index| (index, &self.slots[index]))
            .filter(|(_, slot)| slot.phase.get() != FREE)
    }

    pub fn started_in_order(&self) -> Vec<u32> {
        let mut started: Vec<u32> =
            self.existing().filter(|(_, slot)| slot.has_started()).map(|(index, _)| index).collect();
        started.sort_by_key(|&index| self.slots[index].start_number.get().wrapping_sub(self.starts.get()));
        started
    }

    pub fn handle(&self, index: u32) -> Instance {
        Instance(handle(self.slots[index].generation.get(), index))
    }

    /// The slot number of an instance that still exists.
    #[inline]
    pub fn find(&self, instance: Instance) -> Option<u32> {
        let index = instance.0 as u32;
        let slot = self.slots.all().get(index as usize)?;
        (slot.phase.get() != FREE && slot.generation.get() == (instance.0 >> 32) as u32).then_some(index)
    }

    pub fn free(&self, index: u32) {
        let slot = &self.slots[index];
        slot.phase.set(FREE);
        slot.doomed.set(0);
        slot.generation.update(|generation| generation + 1);
        if slot.generation.get() < u32::MAX {
            self.slots.free(index);
        }
    }

    pub fn first_in_backlog(&self) -> Option<u32> {
        Some(self.backlog[0].get()).filter(|&index| index != 0)
    }

    pub fn join_backlog(&self, index: u32) {
        let (slot, last) = (&self.slots[index], self.backlog[1].replace(index));
        slot.phase.set(BACKLOGGED);
        slot.row.set(last);
        slot.next_in_line.set(0);
        if last == 0 { &self.backlog[0] } else { &self.slots[last].next_in_line }.set(index);
    }

    pub fn leave_backlog(&self, index: u32) {
        let slot = &self.slots[index];
        if slot.phase.get() == BACKLOGGED {
            let (previous, next) = (slot.row.get(), slot.next_in_line.get());
            if previous == 0 { &self.backlog[0] } else { &self.slots[previous].next_in_line }.set(next);
            if next == 0 { &self.backlog[1] } else { &self.slots[next].row }.set(previous);
            slot.phase.set(QUEUED);
        }
    }
}
