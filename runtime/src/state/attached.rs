//! The instances on an object: all in spawn order, and again in groups, so that finding one takes no search.
//!
//! A group is the instances of one script that have started, or those that have not. Groups are in program order.

use super::instances::{InstanceSlot, Instances, STARTED};
use super::objects::ObjectSlot;
use std::cell::Cell;

// How far the despawn of an instance is assured. One that is not doomed has 0.
pub(crate) const DOOMED: u8 = 1;
const DOOMED_WITH_THOSE_BEFORE: u8 = 2;

impl InstanceSlot {
    #[inline]
    pub fn has_started(&self) -> bool {
        self.phase.get() == STARTED
    }

    fn is_grouped_with(&self, other: &InstanceSlot) -> bool {
        self.script == other.script && self.has_started() == other.has_started()
    }
}

impl Instances {
    /// The one just yielded may be removed meanwhile.
    pub fn on_object(&self, object: &ObjectSlot) -> impl Iterator<Item = (u32, &InstanceSlot)> + use<'_> {
        self.chain(object.first_instance.get(), |slot| slot.next_on_object.get())
    }

    /// The first instance of each group.
    #[inline]
    pub fn groups(&self, object: &ObjectSlot) -> impl Iterator<Item = (u32, &InstanceSlot)> + use<'_> {
        self.chain(object.first_group.get(), |slot| slot.next_group.get())
    }

    #[inline]
    pub fn in_group(&self, first: u32) -> impl Iterator<Item = (u32, &InstanceSlot)> {
        self.chain(first, move |slot| Some(slot.next_in_group.get()).filter(|&next| next != first).unwrap_or(0))
    }

    /// The first instance's `previous_on_object` is the last.
    pub fn attach(&self, index: u32, object: &ObjectSlot) {
        let first = Some(object.first_instance.get()).filter(|&first| first != 0).unwrap_or(index);
        let last = if first == index { index } else { self.slots[first].previous_on_object.replace(index) };
        self.slots[last].next_on_object.set(index);
        self.slots[index].previous_on_object.set(last);
        self.slots[index].next_on_object.set(0);
        object.first_instance.set(first);
    }

    pub fn detach(&self, index: u32, object: &ObjectSlot) {
        let (previous, next) = (self.slots[index].previous_on_object.get(), self.slots[index].next_on_object.get());
        let first = object.first_instance.get();
        if index == first { &object.first_instance } else { &self.slots[previous].next_on_object }.set(next);
        self.slots[if next == 0 { first } else { next }].previous_on_object.set(previous);
    }

    /// `comes_before` says whether the instance's script is earlier in program order than another.
    pub fn join_group(&self, index: u32, object: &ObjectSlot, comes_before: impl Fn(u32) -> bool) {
        let slot = &self.slots[index];
        slot.doomed.update(|doomed| doomed.min(DOOMED));
        let link = self.link_to_group(object, |first| first.is_grouped_with(slot) || comes_before(first.script.get()));
        let first = link.get();
        if first != 0 && self.slots[first].is_grouped_with(slot) {
            let last = self.slots[first].previous_in_group.replace(index);
            slot.previous_in_group.set(last);
            slot.next_in_group.set(self.slots[last].next_in_group.replace(index));
        } else {
            slot.previous_in_group.set(index);
            slot.next_in_group.set(index);
            slot.next_group.set(link.replace(index));
        }
    }

    pub fn leave_group(&self, index: u32, object: &ObjectSlot) {
        let slot = &self.slots[index];
        let (previous, next) = (slot.previous_in_group.get(), slot.next_in_group.get());
        self.slots[previous].next_in_group.set(next);
        self.slots[next].previous_in_group.set(previous);
        let link = self.link_to_group(object, |first| first.is_grouped_with(slot));
        if link.get() == index {
            self.slots[next].next_group.set(slot.next_group.get());
            link.set(if next == index { slot.next_group.get() } else { next });
        }
    }

    /// Puts an object's groups in order again, after their scripts have been given other places.
    pub fn sort_groups(&self, object: &ObjectSlot, place: impl Fn(u32) -> (u64, u32)) {
        if self.groups(object).is_sorted_by_key(|(_, first)| place(first.script.get())) {
            return;
        }
        let mut groups: Vec<(u32, &InstanceSlot)> = self.groups(object).collect();
        groups.sort_by_key(|(_, first)| place(first.script.get()));
        object.first_group.set(0);
        groups.iter().rev().for_each(|&(index, first)| first.next_group.set(object.first_group.replace(index)));
    }

    /// Marks a group's instances as doomed, and says whether any was not yet. It visits each only once.
    pub fn doom_group(&self, first: u32) -> bool {
        let (mut slot, mut is_news) = (&self.slots[self.slots[first].previous_in_group.get()], false);
        while slot.doomed.get() != DOOMED_WITH_THOSE_BEFORE {
            is_news |= slot.doomed.replace(DOOMED_WITH_THOSE_BEFORE) == 0;
            slot = &self.slots[slot.previous_in_group.get()];
        }
        is_news
    }

    /// What leads to the first group that passes a test, or to the end.
    fn link_to_group<'a>(&'a self, object: &'a ObjectSlot, test: impl Fn(&InstanceSlot) -> bool) -> &'a Cell<u32> {
        let earlier = self.groups(object).take_while(|(_, first)| !test(first)).last();
        earlier.map_or(&object.first_group, |(_, first)| &first.next_group)
    }

    #[inline]
    fn chain(&self, mut next: u32, step: impl Fn(&InstanceSlot) -> u32) -> impl Iterator<Item = (u32, &InstanceSlot)> {
        std::iter::from_fn(move || {
            let index = Some(next).filter(|&index| index != 0)?;
            next = step(&self.slots[index]);
            Some((index, &self.slots[index]))
        })
    }
}
