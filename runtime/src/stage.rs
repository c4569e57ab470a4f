//! The part of a world that a host may use at any time, from inside a native too.

use crate::config::Config;
use crate::error::{Error, ErrorKind};
use crate::events::TRUSTED_STAMPS;
use crate::host::{Counts, Host, MemoryUse};
use crate::memory::{Block, Carver, Heap, Region};
use crate::profile::Observer;
use crate::program::abi::{ANY_SCRIPT, Context, Entry, LINE_BYTES, STACK_BYTES, Services, TraceTree};
use crate::recording::{Deed, Tap};
use crate::run::library::{Catalog, ScriptId};
use crate::run::mailbox::Mailbox;
use crate::run::report::Hosted;
use crate::run::services::services;
use crate::run::storms::Limits;
use crate::run::supervision::Supervisor;
use crate::saves::AdoptOnLoad;
use crate::state::actions::Actions;
use crate::state::alarms::Alarms;
use crate::state::instances::Instances;
use crate::state::objects::Objects;
use crate::state::queue::{self, Queue};
use crate::state::turns::Turns;
use crate::value::{Argument, Instance, Object, Text, Value, expect_type};
use arrayvec::ArrayVec;
use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::sync::Arc;

/// Objects, instances and the queue. A [`World`](crate::World) dereferences to its stage, and natives are given it.
///
/// Nothing here runs a script: posts, spawns and despawns wait for their turn in the queue.
pub struct Stage {
    pub(crate) config: Config,
    pub(crate) catalog: RefCell<Catalog>,
    pub(crate) host: Box<Hosted<dyn Host>>,
    pub(crate) trusted_stamps: [Cell<u64>; TRUSTED_STAMPS],
    pub(crate) services: Services,
    pub(crate) tap: RefCell<Option<Box<dyn Tap>>>,
    pub(crate) is_tapped: Cell<bool>,
    pub(crate) supervisor: OnceCell<Supervisor>,
    /// What each context calls, and what that has recorded. A game that traces no trees links neither.
    pub(crate) trace_tree: Cell<Option<TraceTree>>,
    pub(crate) tree_records: RefCell<Option<Box<dyn Any>>>,
    pub(crate) profiler: RefCell<Option<Box<dyn Observer>>>,
    /// While calls are timed: what is called in place of every entry.
    pub(crate) detour: Cell<Option<Entry>>,
    pub(crate) adopt_on_load: Cell<Option<AdoptOnLoad>>,

    pub(crate) heap: Heap,
    pub(crate) objects: Objects,
    pub(crate) instances: Instances,
    pub(crate) queue: Queue,
    pub(crate) turns: Turns,
    pub(crate) frame_alarms: Alarms,
    pub(crate) time_alarms: Alarms,
    pub(crate) actions: Actions,
    pub(crate) last_found_waiting: Cell<u32>,
    pub(crate) frame: Cell<u64>,
    pub(crate) time: Cell<f64>,
    pub(crate) random: Cell<u64>,
    /// Spawns that are not urgent and have asked to start in this frame.
    pub(crate) lazy_starts: Cell<u32>,
    pub(crate) limits: Cell<Limits>,
    /// What has gone to budget faults and storms in this step of the frame.
    pub(crate) runaway: Cell<u64>,
    /// The budget and the work that have been used since the world was made.
    pub(crate) spent: Cell<u64>,
    pub(crate) work: Cell<u64>,
    /// All but `budget_spent`.
    pub(crate) counts: Cell<Counts>,
    pub(crate) counts_at_last_frame: Cell<Counts>,

    // These mean something only while an entry is being delivered.
    pub(crate) stack: Region,
    pub(crate) line: Region,
    /// The payload of `Tick`.
    pub(crate) tick: Region,
    pub(crate) line_len: Cell<u32>,
    pub(crate) running: Cell<*const Context>,
    pub(crate) failure: Cell<Text>,
    /// The addresses of the `&str`s that the running native was given.
    pub(crate) lent_texts: RefCell<ArrayVec<u64, 16>>,
    pub(crate) delivering: Cell<bool>,
    pub(crate) has_held_changes: Cell<bool>,
    /// The first and last of the writes that wait for the end of the event.
    pub(crate) held_writes: Cell<[u32; 2]>,
    pub(crate) has_new_references: Cell<bool>,
    pub(crate) first_with_new_keys: Cell<u32>,
    /// The record of the native action whose start is being called.
    pub(crate) starting_action: Cell<u32>,
    /// During a reload: the only members of the running instance that take their initial values.
    pub(crate) fresh_members: RefCell<Option<Vec<u32>>>,

    /// Owns the memory that the fields above are carved from.
    pub(crate) mailbox: Arc<Mailbox>,
}

/// Everything that is carved from a world's block.
struct Parts {
    stack: Region,
    line: Region,
    tick: Region,
    ring: Region,
    objects: Objects,
    instances: Instances,
    queue: Queue,
    heap: Heap,
    turns: Turns,
    alarms: [Alarms; 2],
    actions: Actions,
}

impl Parts {
    fn carve(carver: &mut Carver, config: &Config) -> Parts {
        let heap = Heap::new(carver, config.heap_bytes);
        Parts {
            stack: carver.region(STACK_BYTES as usize),
            line: carver.region(LINE_BYTES as usize + 1),
            tick: carver.region(size_of::<f32>()),
            ring: carver.region(config.inbox_bytes.next_power_of_two() as usize),
            objects: Objects::new(carver, config.max_objects),
            instances: Instances::new(carver, config.max_instances),
            queue: Queue::new(carver, config),
            turns: Turns::new(carver, config.max_instances),
            alarms: [(); 2].map(|()| Alarms::new(carver, config.max_instances)),
            actions: Actions::new(carver, heap.bytes, config.max_objects),
            heap,
        }
    }
}

impl Config {
    /// How many bytes a world with this config takes.
    pub fn memory_needed(&self) -> Result<usize, Error> {
        self.validate()?;
        let mut carver = Carver::measuring();
        Parts::carve(&mut carver, self);
        Ok(carver.used())
    }
}

impl Stage {
    /// The host that the world was made with, which must be an `H`. This is how natives reach the game's state.
    #[inline]
    pub fn host<H: Host>(&self) -> Result<&H, Error> {
        (&self.host.host as &dyn Any)
            .downcast_ref()
            .ok_or(Error::fixed(ErrorKind::Mismatch, "the world's host is of another type"))
    }

    /// The host's id for an object, unless the handle is none or stale.
    #[inline]
    pub fn id(&self, object: Object) -> Option<u64> {
        self.objects.live(object).map(|slot| slot.host_id.get())
    }

    /// Makes every handle to an object stale at once, and queues the despawn of its instances.
    ///
    /// Each native action that was given it is cancelled at its handler's next turn, and gives the zero value.
    pub fn destroy(&self, object: Object) -> Result<(), Error> {
        let slot = self.objects.live(object).ok_or(Error::STALE_OBJECT)?;
        self.note(Deed::Destroy(object.0));
        self.queue_despawn_on(object, ANY_SCRIPT, true, self.blame_host());
        self.abandon_actions_on(object);
        self.objects.kill(&self.heap, slot);
        Ok(())
    }

    /// Queues the start of a script on an object, or on [`Object::NONE`], with params by name.
    ///
    /// If several loaded programs have a script of that name, it is the one loaded last.
    pub fn spawn(&self, script: &str, on: Object, params: &[(&str, &dyn Argument)]) -> Result<Instance, Error> {
        self.spawn_as(queue::SPAWN, script, on, params.iter().copied())
    }

    /// Like [`spawn`](Self::spawn), but only [`Config::starts_per_frame`] of these start in one frame.
    ///
    /// Until it starts it hears no broadcast. An event or despawn addressed to its object starts it first.
    pub fn spawn_not_urgent(
        &self,
        script: &str,
        on: Object,
        params: &[(&str, &dyn Argument)],
    ) -> Result<Instance, Error> {
        self.spawn_as(queue::SPAWN_NOT_URGENT, script, on, params.iter().copied())
    }

    /// Queues the despawn of one instance. This works even when the queue is full.
    pub fn despawn(&self, instance: Instance) -> Result<(), Error> {
        let index = self.instances.find(instance).ok_or(Error::STALE_INSTANCE)?;
        self.note(Deed::Despawn(instance.0));
        self.queue_despawn_of(index, self.blame_host());
        Ok(())
    }

    /// The first started instance of a script on an object.
    pub fn find(&self, script: &str, on: Object) -> Option<Instance> {
        let catalog = self.catalog();
        let index = catalog.scripts.get(script)?.iter().find_map(|&script| self.first_instance(script, on))?;
        Some(self.instances.handle(index))
    }

    /// Reads a param or var. One in an embed is named by its path: `door.open`.
    pub fn get<T: Value>(&self, instance: Instance, name: &str) -> Result<T, Error> {
        self.read_member(instance, name, |info, bytes| expect_type::<T>(info).map(|()| T::read(bytes)))
    }

    /// Writes a param or var. A param written while an event is being delivered takes effect after that event, and so
    /// does a var written from a [`Host`] callback.
    pub fn set<T: Value>(&self, instance: Instance, name: &str, value: &T) -> Result<(), Error> {
        self.write_member(instance, name, value)
    }

    /// Makes the native that is running fault with this message, and give the zero value.
    pub fn fail(&self, message: &str) {
        self.note(Deed::Fail(message));
        self.fail_call(message);
    }

    pub(crate) fn fail_call(&self, message: &str) {
        if let Some(context) = self.running_context().filter(|_| !self.host.is_in_callback.get()) {
            context.failed.set(1);
            self.failure.set(Text::cut(message));
        }
    }

    /// The script's `frame()`.
    pub fn frame_number(&self) -> i32 {
        self.frame.get() as i32
    }

    /// The script's `time()`.
    pub fn time(&self) -> f64 {
        self.time.get()
    }

    /// Whether nothing is queued or posted, and nothing waits for time, a condition or an action.
    pub fn is_idle(&self) -> bool {
        self.queue.len() == 0
            && self.mailbox.is_empty()
            && self.instances.first_in_backlog().is_none()
            && !self.has_timed_waits()
    }

    /// The work done since the world was made.
    pub fn counts(&self) -> Counts {
        Counts { budget_spent: self.spent.get(), ..self.counts.get() }
    }

    /// How much of the world's memory is in use.
    pub fn memory(&self) -> MemoryUse {
        let waiting = self.turns.bytes_in_use() + self.frame_alarms.bytes_in_use() + self.time_alarms.bytes_in_use();
        let tables = self.instances.slots.bytes_in_use() + self.objects.bytes_in_use() + waiting;
        MemoryUse {
            reserved_bytes: self.mailbox.block.len() as u64,
            used_bytes: u64::from(self.heap.used()) + tables + self.queue.bytes_in_use(),
            instances: self.instances.slots.in_use().into(),
            objects: self.objects.slots.in_use().into(),
            queued: self.queue.len().into(),
        }
    }

    pub(crate) fn new<H: Host>(config: Config, block: Block, host: H) -> Stage {
        Stage::with_services(config, block, Box::new(Hosted::new(host)), services::<H>())
    }

    fn with_services(config: Config, block: Block, host: Box<Hosted<dyn Host>>, services: Services) -> Stage {
        let Parts { stack, line, tick, ring, objects, instances, queue, heap, turns, alarms, actions } =
            Parts::carve(&mut block.carver(), &config);
        let [frame_alarms, time_alarms] = alarms;
        let object_table = std::ptr::from_ref(objects.slots.all());
        Stage {
            random: Cell::new(config.seed),
            limits: Cell::new(Limits::usual(&config)),
            runaway: Cell::default(),
            config,
            catalog: RefCell::default(),
            host,
            trusted_stamps: [const { Cell::new(0) }; TRUSTED_STAMPS],
            services,
            tap: RefCell::default(),
            is_tapped: Cell::default(),
            supervisor: OnceCell::new(),
            trace_tree: Cell::default(),
            tree_records: RefCell::default(),
            profiler: RefCell::default(),
            detour: Cell::default(),
            adopt_on_load: Cell::default(),
            fresh_members: RefCell::default(),
            turns,
            frame_alarms,
            time_alarms,
            actions,
            last_found_waiting: Cell::default(),
            first_with_new_keys: Cell::default(),
            starting_action: Cell::default(),
            heap,
            objects,
            instances,
            queue,
            frame: Cell::default(),
            time: Cell::default(),
            lazy_starts: Cell::default(),
            counts: Cell::default(),
            counts_at_last_frame: Cell::default(),
            stack,
            line,
            tick,
            line_len: Cell::default(),
            running: Cell::new(std::ptr::null()),
            spent: Cell::default(),
            work: Cell::default(),
            failure: Cell::default(),
            lent_texts: RefCell::default(),
            delivering: Cell::default(),
            has_held_changes: Cell::default(),
            held_writes: Cell::default(),
            has_new_references: Cell::default(),
            mailbox: Arc::new(Mailbox::new(block, ring, object_table)),
        }
    }

    pub(crate) fn spawn_as<'a>(
        &self,
        kind: u8,
        script: &str,
        on: Object,
        params: impl Iterator<Item = (&'a str, &'a dyn Argument)> + Clone,
    ) -> Result<Instance, Error> {
        let id: Option<ScriptId> = self.catalog().scripts.get(script).and_then(|ids| ids.last().copied());
        let id = id.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no script named `{script}` is loaded")))?;
        self.spawn_script(kind, id, on, params)
    }

    pub(crate) fn spawn_script<'a>(
        &self,
        kind: u8,
        id: ScriptId,
        on: Object,
        params: impl Iterator<Item = (&'a str, &'a dyn Argument)> + Clone,
    ) -> Result<Instance, Error> {
        let catalog = self.catalog();
        if on != Object::NONE && self.objects.live(on).is_none() {
            return Err(Error::STALE_OBJECT);
        }
        let library = catalog.library_of(id);
        let index = self.create_instance(library, id.index() as u32, on).and_then(|index| {
            self.write_params(library, index, params)
                .inspect_err(|_| self.remove_instance(&catalog, index))
                .map(|()| index)
        });
        let script = &library.declared(id.index()).name;
        self.note(Deed::Spawn { kind, library: library.sequence, script, on: on.0, is_refused: index.is_err() });
        let index = index?;
        self.queue_start(kind, index, self.blame_host());
        Ok(self.instances.handle(index))
    }

    /// One place to borrow it keeps a game smaller.
    #[inline]
    pub(crate) fn catalog(&self) -> Ref<'_, Catalog> {
        self.catalog.borrow()
    }

    #[inline]
    pub(crate) fn count(&self, change: impl FnOnce(&mut Counts)) {
        let mut counts = self.counts.get();
        change(&mut counts);
        self.counts.set(counts);
    }
}
