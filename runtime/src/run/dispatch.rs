//! Running the queue and the frame: who hears each entry, and in what order.

use super::Blame;
use super::library::{Catalog, Library, ScriptId, TICK};
use crate::fault::{Detail, Reason};
use crate::memory::Region;
use crate::program::abi::TOLERANCE_SECONDS;
use crate::recording::Sight;
use crate::stage::Stage;
use crate::state::instances::BACKLOGGED;
use crate::state::objects::ObjectSlot;
use crate::state::queue::{self, Chain, Entry, Taken};
use crate::value::{Instance, Object};

impl Stage {
    pub(crate) fn run_frame(&self, dt: f64) {
        let catalog = &*self.catalog();
        self.frame.update(|frame| frame + 1);
        self.time.update(|time| time + dt);
        self.tell_the_time(catalog);
        self.queue.start_frame();
        self.forgive_runaways();
        self.collect_finishes();
        let posts = self.mailbox.end();
        self.collect_some_posts(posts);
        self.lazy_starts.set(0);
        while let Some(index) = self.instances.first_in_backlog().filter(|_| self.may_start_lazily()) {
            self.deliver_as(0, 0, || self.start(catalog, index));
        }
        self.empty_queue_and_inbox(catalog, posts);
        self.forgive_runaways();
        self.resume_due_waits(catalog);
        self.empty_queue(catalog);
        self.forgive_runaways();
        self.tick.write(0, &(dt as f32).to_le_bytes());
        self.deliver_as(0, 0, || self.broadcast(catalog, TICK, self.tick));
        self.empty_queue(catalog);
        let counts = self.counts();
        self.call_host(|host| {
            host.frame_ended(&counts.since(self.counts_at_last_frame.replace(counts)));
            self.seen(Sight::FrameEnd);
        });
    }

    #[inline]
    pub(crate) fn tell_the_time(&self, catalog: &Catalog) {
        for library in catalog.loaded() {
            library.context.get().frame.set(self.frame_number());
            library.context.get().time.set(self.time.get());
            library.context.get().nearly_now.set(self.time.get() + TOLERANCE_SECONDS);
        }
    }

    pub(crate) fn run_queue(&self) {
        self.forgive_runaways();
        self.collect_finishes();
        let posts = self.mailbox.end();
        self.collect_some_posts(posts);
        self.empty_queue_and_inbox(&self.catalog(), posts);
    }

    #[inline]
    pub(crate) fn after_running_the_queue(&self) {
        self.queue.start_afresh_if_empty();
        if self.objects.has_retired() {
            self.objects.forget_retired(&self.heap);
        }
    }

    /// Posts take half of the free room at most, so that what their handlers emit has room too.
    #[inline]
    fn collect_some_posts(&self, end: u64) {
        if !self.mailbox.is_drained_to(end) {
            let (len, limit) = (self.queue.len(), self.config.queue_entries);
            self.collect_posts(end, len + limit.saturating_sub(len).div_ceil(2));
        }
        self.seen(Sight::Inbox);
    }

    fn empty_queue_and_inbox(&self, catalog: &Catalog, end: u64) {
        loop {
            self.empty_queue(catalog);
            let waiting = self.queue.len();
            self.collect_some_posts(end);
            if self.queue.len() == waiting {
                return;
            }
        }
    }

    /// Runs handlers as a link of a chain; chain 0 begins a new one. Calls of this do not nest.
    #[inline(always)]
    pub(crate) fn deliver_as(&self, chain: u32, depth: u32, deliver: impl FnOnce()) {
        self.queue.caused_by(chain, depth, || [self.spent.get(), self.work.get()], deliver);
    }

    #[inline(always)]
    pub(crate) fn as_one_event(&self, catalog: &Catalog, deliver: impl FnOnce()) {
        self.count(|counts| counts.events += 1);
        self.holding_changes(catalog, deliver);
    }

    /// Runs handlers. Params and `@` references that the host changes meanwhile take effect afterwards.
    #[inline(always)]
    pub(crate) fn holding_changes(&self, catalog: &Catalog, deliver: impl FnOnce()) {
        self.delivering.set(true);
        deliver();
        self.delivering.set(false);
        if self.has_held_changes.get() {
            self.apply_held_changes(catalog);
        }
    }

    pub(crate) fn note_held_change(&self) {
        self.has_held_changes.set(true);
        self.end_batch();
    }

    /// Offers an event to each handler of one started instance.
    pub(crate) fn offer_to_instance(&self, library: &Library, index: u32, event: u32, payload: *mut u8) {
        let script = ScriptId(self.instances.slots[index].script.get());
        library.scripts[script.index()].entries_for(event).for_each(|entry| self.offer(library, entry, payload, index));
    }

    fn empty_queue(&self, catalog: &Catalog) {
        while let Some(entry) = self.queue.pop(&self.queue.now) {
            match self.queue.hosts_broadcast(entry) {
                // Most entries of a frame are these, which need none of the checks on a chain.
                Some(payload) => {
                    self.deliver_as(
                        0,
                        0,
                        #[inline(always)]
                        || self.broadcast(catalog, entry.subject.get(), payload),
                    );
                    self.queue.discard_hosts_broadcast(entry);
                }
                None => self.deliver_or_drop(catalog, entry),
            }
        }
        if !self.queue.next_frame.is_empty() {
            self.queue.retain(&self.queue.next_frame, &mut |entry| !self.dropped_by_storm(catalog, &entry));
        }
    }

    #[inline(never)]
    fn deliver_or_drop(&self, catalog: &Catalog, entry: Taken<'_>) {
        let (chain, depth) = (entry.chain.get(), entry.depth.get());
        if self.dropped_by_storm(catalog, &entry) {
            self.queue.discard(entry);
        } else if depth > self.config.max_depth {
            self.queue.push(&self.queue.next_frame, entry);
            self.report_entry(&entry, Detail::of(Reason::Cascade, self.config.max_depth.into()));
        } else {
            self.deliver_as(chain, depth, || self.take_turn(catalog, entry));
            self.queue.discard(entry);
        }
    }

    #[inline]
    fn dropped_by_storm(&self, catalog: &Catalog, entry: &Entry) -> bool {
        let chain = &self.queue.chains[entry.chain.get()];
        let is_dropped = self.limits.get().is_storm(chain) && entry.certain.get() == 0;
        if is_dropped {
            self.drop_in_storm(catalog, entry, chain);
        }
        is_dropped
    }

    #[cold]
    fn drop_in_storm(&self, catalog: &Catalog, entry: &Entry, chain: &Chain) {
        if chain.reported.replace(1) == 0 {
            self.report_entry(entry, Detail::of(Reason::Storm, 0));
            self.note_storm(chain);
        }
        if let (queue::SPAWN | queue::SPAWN_NOT_URGENT, Some(index)) = (entry.kind.get(), self.target_instance(entry)) {
            self.remove_instance(catalog, index);
        }
    }

    /// What the host posts on hearing of the fault joins the same chain, so that it too comes to an end.
    #[cold]
    fn report_entry(&self, entry: &Entry, detail: Detail<'_>) {
        let (instance, script) = (Instance(entry.source.get()), ScriptId(entry.source_script.get()));
        let blame = Blame { instance, script, site: entry.site.get() };
        self.deliver_as(entry.chain.get(), entry.depth.get(), || self.report(blame, detail));
    }

    #[inline(always)]
    fn broadcast(&self, catalog: &Catalog, event: u32, payload: Region) {
        let audience = catalog.audiences.get(event as usize);
        self.as_one_event(
            catalog,
            #[inline(always)]
            || {
                if let Some(audience) = audience {
                    audience.offer(self, payload)
                }
            },
        );
    }

    fn take_turn(&self, catalog: &Catalog, entry: Taken<'_>) {
        let fields = self.queue.payload(entry, entry.payload_size.get());
        let (kind, subject, payload) = (entry.kind.get(), entry.subject.get(), fields.address(0, 0));
        match kind {
            queue::BROADCAST => self.broadcast(catalog, subject, fields),
            queue::TO_OBJECT | queue::DESPAWN_ON_OBJECT => {
                let Some(object) = self.objects.known(Object(entry.target.get())) else { return };
                self.start_backlog_on(catalog, object);
                if kind == queue::TO_OBJECT {
                    self.as_one_event(catalog, || self.offer_to_object(catalog, object, subject, payload));
                } else {
                    self.despawn_on(catalog, object, subject);
                }
            }
            _ => {
                let Some(instance) = self.target_instance(&entry) else { return };
                match kind {
                    queue::TO_INSTANCE => {
                        let library = catalog.library_of(ScriptId(self.instances.slots[instance].script.get()));
                        self.as_one_event(catalog, || self.offer_to_instance(library, instance, subject, payload));
                    }
                    queue::SPAWN_NOT_URGENT if !self.may_start_lazily() => self.instances.join_backlog(instance),
                    queue::DESPAWN_INSTANCE => self.despawn_instance(catalog, instance),
                    _ => self.start(catalog, instance),
                }
            }
        }
    }

    fn target_instance(&self, entry: &Entry) -> Option<u32> {
        self.instances.find(Instance(entry.target.get()))
    }

    /// Takes one from this frame's allowance of starts that are not urgent, if any is left.
    fn may_start_lazily(&self) -> bool {
        let cap = self.config.starts_per_frame;
        self.lazy_starts.update(|starts| starts.saturating_add(1));
        cap == 0 || self.lazy_starts.get() <= cap
    }

    fn start_backlog_on(&self, catalog: &Catalog, object: &ObjectSlot) {
        if self.instances.first_in_backlog().is_some() {
            let all = self.instances.on_object(object).inspect(|_| self.add_work(1));
            let waiting = all.filter(|(_, slot)| slot.phase.get() == BACKLOGGED);
            waiting.for_each(|(index, _)| self.start(catalog, index));
        }
    }

    /// Visits the scripts on an object in program order, so that the cost does not grow with the program.
    fn offer_to_object(&self, catalog: &Catalog, object: &ObjectSlot, event: u32, payload: *mut u8) {
        for (first, slot) in self.instances.groups(object).filter(|(_, first)| first.has_started()) {
            let script = ScriptId(slot.script.get());
            let library = catalog.library_of(script);
            for entry in library.scripts[script.index()].entries_for(event) {
                self.instances.in_group(first).for_each(|(index, _)| self.offer(library, entry, payload, index));
            }
        }
    }

    pub(crate) fn offer(&self, library: &Library, entry: u32, payload: *mut u8, index: u32) {
        self.count_listeners(1, 1);
        self.count_runs(self.enter(library, entry, payload, self.instance_address(index)));
    }

    #[inline]
    pub(crate) fn count_listeners(&self, offered: u64, steps: u64) {
        self.add_work(steps);
        self.count(|counts| counts.listeners += offered);
    }

    #[inline]
    pub(crate) fn count_runs(&self, ran: u32) {
        self.add_work(ran.into());
        self.count(|counts| counts.handlers_run += u64::from(ran));
    }
}
