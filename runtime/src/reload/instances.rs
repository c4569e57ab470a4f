//! What a reload does to each instance: under the old code, between the two, and under the new.

use super::align::inverse;
use super::plan::{Heir, Plan};
use super::rooms::{Rooms, STAYS};
use crate::changes::{ChangeKind, Changes};
use crate::program::abi::{INSTANCE_HEADER_BYTES, INSTANCE_SLOT};
use crate::program::manifest::{Member, MemberKind, Script};
use crate::program::outline::Again;
use crate::run::library::{Library, ScriptId};
use crate::stage::Stage;
use std::collections::BTreeMap;

/// What the new code has to do for an instance. Handlers are by their positions in its script.
#[derive(Default)]
pub(super) struct Restart {
    /// The members that take their initial values.
    fresh: Vec<u32>,
    starts: Vec<u32>,
    first_states: Vec<u32>,
    enters: Vec<(u32, u32)>,
}

/// By instance.
pub(super) type Restarts = BTreeMap<u32, Restart>;

impl Stage {
    /// Stops the instances and embeds that are gone, leaves the states that are, and cancels what cannot go on waiting.
    pub(super) fn end_what_cannot_go_on(&self, plan: &Plan<'_>, changes: &mut Changes) -> Restarts {
        let (catalog, mut restarts) = (&*self.catalog(), Restarts::new());
        for (index, slot) in self.instances.existing().filter(|(_, slot)| !slot.has_started()) {
            if let Some(None) = plan.script(slot.script.get()) {
                changes.add(
                    ChangeKind::Dropped,
                    &self.script_of(catalog, index).1.name,
                    format_args!("a spawn"),
                    "its script is gone",
                    1,
                );
                self.remove_instance(catalog, index);
            }
        }
        for index in self.instances.started_in_order() {
            match plan.script(self.instances.slots[index].script.get()) {
                Some(Some(heir)) if !heir.is_unchanged => {
                    let mut restart = Restart::default();
                    let ends = self.ends_for(plan, heir, index, &mut restart, changes);
                    self.as_an_event_if(!ends.is_empty(), || {
                        ends.iter().for_each(|&end| self.run_handler(plan.old, index, end))
                    });
                    restarts.insert(index, restart);
                }
                Some(None) => {
                    let script = &self.script_of(catalog, index).1.name;
                    changes.add(ChangeKind::Dropped, script, format_args!("an instance"), "its script is gone", 1);
                    self.deliver_as(0, 0, || self.stop(catalog, index));
                }
                _ => {}
            }
        }
        restarts
    }

    /// The old handlers to run, in the order that a despawn would: cancelling, leaving states, and `Stop`.
    fn ends_for(
        &self,
        plan: &Plan<'_>,
        heir: &Heir<'_>,
        index: u32,
        restart: &mut Restart,
        changes: &mut Changes,
    ) -> Vec<u32> {
        let (matches, data, mut ends) = (heir.matches(), self.instances.slots[index].data.get(), Vec::new());
        let [old, new] = &matches.outlines;
        for (number, reaction) in old.reactions.iter().enumerate() {
            let Some(outcome) = self.carry_handler(plan, heir, data, number) else { continue };
            let subject = format_args!("the handler `{}`", reaction.title);
            let Err(why) = outcome else {
                changes.add(ChangeKind::Kept, &heir.new.name, subject, "", 1);
                continue;
            };
            let again = matches.reactions[number].and_then(|found| new.reactions[found as usize].again);
            match again {
                Some(Again::Start { handler }) => restart.starts.push(handler),
                Some(Again::Enter { reentry, number }) => restart.enters.push((reentry, number)),
                None => {}
            }
            changes.add(
                again.map_or(ChangeKind::Cancelled, |_| ChangeKind::Restarted),
                &heir.new.name,
                subject,
                &why,
                1,
            );
            ends.extend(reaction.machine.iter().map(|machine| machine.stop));
        }
        let heirs = inverse(&matches.members, heir.old.members.len());
        for states in old.parts.iter().flat_map(|part| &part.states) {
            let (member, heirs_member) = (&heir.old.members[states.member as usize], heirs[states.member as usize]);
            if heirs_member
                .and_then(|new| self.new_state(plan, data, member, &heir.new.members[new as usize]))
                .is_none()
            {
                ends.push(states.leave);
                let subject = format_args!("the state `{}`", self.state_name(plan, data, member));
                let kind = if heirs_member.is_some() { ChangeKind::Reset } else { ChangeKind::Dropped };
                changes.add(kind, &heir.new.name, subject, "it is gone", 1);
            }
        }
        let gone = old.parts.iter().zip(&matches.parts).filter(|(_, heir)| heir.is_none());
        ends.extend(gone.flat_map(|(part, _)| &part.stops));
        ends
    }

    pub(super) fn move_instances(
        &self,
        plan: &Plan<'_>,
        rooms: &mut Rooms,
        restarts: &mut Restarts,
        changes: &mut Changes,
    ) {
        for (index, slot) in self.instances.existing() {
            let Some(Some(heir)) = plan.script(slot.script.get()) else { continue };
            if slot.has_started() && heir.new.waiters.is_empty() && !heir.old.waiters.is_empty() {
                self.forget_turns(index);
            }
            let (from, block) = (slot.data.get(), rooms.instances[index as usize]);
            if block == STAYS {
                continue;
            }
            self.write_image(plan.new.context, heir.new.image, block, heir.new.size);
            self.heap.bytes.copy_within(from, block, INSTANCE_HEADER_BYTES);
            let fresh = self.carry_members(plan, heir, index, block, changes);
            if let Some(restart) = restarts.get_mut(&index) {
                restart.fresh = fresh;
                self.carry_parts(heir, block, restart);
                self.carry_waits(plan, heir, from, block);
                plan.old.scripts[ScriptId(slot.script.get()).index()].roster.move_instance(
                    &self.heap,
                    slot.row.get(),
                    block,
                );
            }
            slot.data.set(block);
            self.heap.free(from, heir.old.size);
        }
        for (loaded, heir) in
            plan.old.scripts.iter().zip(&plan.scripts).filter_map(|(loaded, heir)| Some((loaded, heir.as_ref()?)))
        {
            let (old, new) = (&loaded.roster, &rooms.rosters[heir.position as usize]);
            if heir.is_unchanged && old.started() > 0 {
                self.report_unchanged(plan, heir, &mut old.instances(&self.heap), changes);
            }
            if heir.keeps_roster() {
                new.take_over(old);
                continue;
            }
            for data in old.instances(&self.heap) {
                self.instances.slots[self.heap.bytes.u32(data + INSTANCE_SLOT)].row.set(new.add(
                    &self.heap,
                    &self.instances,
                    data,
                ));
            }
            old.give_up(&self.heap);
        }
    }

    /// Gives the members that have no value yet.
    fn carry_members(
        &self,
        plan: &Plan<'_>,
        heir: &Heir<'_>,
        index: u32,
        block: u32,
        changes: &mut Changes,
    ) -> Vec<u32> {
        let (slot, sources, script) = (&self.instances.slots[index], &heir.matches().members, &heir.new.name);
        let has_value = |member: &Member| slot.has_started() || member.kind.is_param();
        let (heap, data, mut fresh) = (&self.heap.bytes, slot.data.get(), Vec::new());
        for (number, (member, source)) in
            (0..).zip(heir.new.members.iter().zip(sources)).filter(|(_, (member, _))| has_value(member))
        {
            let (subject, size) =
                (format_args!("the {} `{}`", noun(member), member.name), plan.new.manifest.types[member.ty].size);
            match source.map(|source| &heir.old.members[source as usize]).filter(|source| has_value(source)) {
                Some(source) if member.kind.is_state() => {
                    let Some(state) = self.new_state(plan, data, source, member).filter(|&state| state != 0) else {
                        continue;
                    };
                    heap.set_u32(block + member.offset, state);
                    changes.add(
                        ChangeKind::Kept,
                        script,
                        format_args!("the state `{}`", self.state_name(plan, data, source)),
                        "",
                        1,
                    );
                }
                Some(source) => {
                    let value = (source.ty, heap.view(data + source.offset, plan.old.manifest().types[source.ty].size));
                    let outcome = heap.edit(block + member.offset, size, |room| plan.carry(value, member.ty, room));
                    fresh.extend((!changes.add_value(script, subject, &outcome)).then_some(number));
                }
                None => {
                    let why =
                        if member.kind == MemberKind::RequiredParam { "it has no default, so it is zero" } else { "" };
                    changes.add(ChangeKind::Added, script, subject, why, (!member.kind.is_state()).into());
                    fresh.push(number);
                }
            }
        }
        for (member, _) in
            heir.old.members.iter().zip(inverse(sources, heir.old.members.len())).filter(|(_, heir)| heir.is_none())
        {
            let count = member.kind.is_named() && has_value(member);
            changes.add(
                ChangeKind::Dropped,
                script,
                format_args!("the {} `{}`", noun(member), member.name),
                "",
                count.into(),
            );
        }
        fresh
    }

    /// A new embed starts as an instance would, and a part with no current state enters its first.
    fn carry_parts(&self, heir: &Heir<'_>, block: u32, restart: &mut Restart) {
        let (matches, parts) = (heir.matches(), &heir.matches().outlines[1].parts);
        for (part, source) in parts.iter().zip(inverse(&matches.parts, parts.len())) {
            restart.starts.extend(part.starts.iter().filter(|_| source.is_none()));
            let has_none = |member: u32| self.heap.bytes.u32(block + heir.new.members[member as usize].offset) == 0;
            restart
                .first_states
                .extend(part.states.iter().filter(|states| has_none(states.member)).map(|states| states.enter_first));
        }
        restart.starts.sort_unstable();
    }

    fn carry_waits(&self, plan: &Plan<'_>, heir: &Heir<'_>, from: u32, block: u32) {
        for reaction in 0..heir.matches().reactions.len() {
            let Some(Ok(carried)) = self.carry_handler(plan, heir, from, reaction) else { continue };
            carried.writes.iter().for_each(|(offset, bytes)| self.heap.bytes.write(block + offset, bytes));
            carried.records.iter().for_each(|(old, new)| self.actions.relocate(from + old, block + new));
        }
    }

    fn report_unchanged(
        &self,
        plan: &Plan<'_>,
        heir: &Heir<'_>,
        instances: &mut dyn Iterator<Item = u32>,
        changes: &mut Changes,
    ) {
        let (script, mut count) = (heir.new, 0);
        let states: Vec<&Member> = heir.old.members.iter().filter(|member| member.kind.is_state()).collect();
        for data in instances.inspect(|_| count += 1) {
            for state in states.iter().map(|member| self.state_name(plan, data, member)) {
                changes.add(ChangeKind::Kept, &script.name, format_args!("the state `{state}`"), "", 1);
            }
            for (number, _) in
                (0..).zip(&script.waiters).filter(|(_, waiter)| self.heap.bytes.u32(data + waiter.own_point()) != 0)
            {
                let mut reactions = heir.matches().outlines[1].reactions.iter();
                let reaction = reactions
                    .find(|reaction| reaction.machine.as_ref().is_some_and(|machine| machine.waiter == number));
                let title = reaction.map_or("", |reaction| &reaction.title);
                changes.add(ChangeKind::Kept, &script.name, format_args!("the handler `{title}`"), "", 1);
            }
        }
        for member in script.members.iter().filter(|member| member.kind.is_named()) {
            changes.add(
                ChangeKind::Kept,
                &script.name,
                format_args!("the {} `{}`", noun(member), member.name),
                "",
                count,
            );
        }
    }

    /// Every instance has its keys and its initial values before any handler runs.
    pub(super) fn start_again(&self, library: &Library, restarts: &Restarts) {
        let (catalog, mut all) = (&*self.catalog(), self.instances.started_in_order());
        all.retain(|&index| ScriptId(self.instances.slots[index].script.get()).library() == library.slot as usize);
        all.iter().for_each(|&index| self.write_keys(library, index));
        let script = |index: u32| -> &Script { self.script_of(catalog, index).1 };
        let restarted = || all.iter().filter_map(|index| Some((*index, restarts.get(index)?)));
        for (index, restart) in restarted() {
            let Some(entry) = script(index).initialise else { continue };
            self.fresh_members.replace(Some(restart.fresh.clone()));
            self.as_an_event_if(!restart.fresh.is_empty(), || {
                _ = self.enter(library, entry, self.no_payload(), self.instance_address(index))
            });
        }
        for (index, Restart { fresh, starts, first_states, enters }) in restarted() {
            self.fresh_members.replace(Some(fresh.clone()));
            self.as_an_event_if(starts.len() + first_states.len() + enters.len() > 0, || {
                starts.iter().chain(first_states).for_each(|&handler| self.run_handler(library, index, handler));
                for &(reentry, number) in enters {
                    self.tick.set_u32(0, number);
                    self.enter(
                        library,
                        script(index).reentries[reentry as usize],
                        self.tick.address(0, 4),
                        self.instance_address(index),
                    );
                }
            });
        }
        self.fresh_members.replace(None);
    }

    fn as_an_event_if(&self, is_needed: bool, handlers: impl FnOnce()) {
        if is_needed {
            self.deliver_as(0, 0, || self.as_one_event(&self.catalog(), handlers));
        }
    }

    fn run_handler(&self, library: &Library, index: u32, handler: u32) {
        let script = &library.manifest().scripts[ScriptId(self.instances.slots[index].script.get()).index()];
        script.handlers[handler as usize]
            .single
            .into_iter()
            .for_each(|entry| self.offer(library, entry, self.no_payload(), index));
    }

    /// The number that an instance's current state has in the new code; 0 for none.
    fn new_state(&self, plan: &Plan<'_>, data: u32, old: &Member, new: &Member) -> Option<u32> {
        let name = &plan.old.manifest().types.variants(old.ty)?[self.heap.bytes.u32(data + old.offset) as usize];
        plan.new.manifest.types.variants(new.ty)?.iter().position(|state| state == name).map(|state| state as u32)
    }

    /// With its embed path.
    fn state_name(&self, plan: &Plan<'_>, data: u32, member: &Member) -> String {
        let states = plan.old.manifest().types.variants(member.ty).unwrap_or_default();
        member.name.strip_suffix("state").unwrap_or_default().to_owned()
            + &states[self.heap.bytes.u32(data + member.offset) as usize]
    }
}

fn noun(member: &Member) -> &'static str {
    if member.kind.is_param() { "param" } else { "variable" }
}
