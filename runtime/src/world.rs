//! A world: the owner of a stage, and the calls that must not be made from inside a frame.

use crate::changes::Change;
use crate::config::Config;
use crate::error::{Error, ErrorKind};
use crate::events::{Event, EventId};
use crate::host::Host;
use crate::memory::Block;
use crate::natives::typed::Native;
use crate::natives::{Binding, Call};
use crate::program::Program;
use crate::recording::{Deed, Sight};
use crate::run::float_mode::DefaultFloatMode;
use crate::run::supervision::Notice;
use crate::stage::Stage;
use crate::value::{Name, signature_of};
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

/// Running scripts and all their state. It dereferences to its [`Stage`].
///
/// A world is used from one thread at a time; separate worlds share nothing.
///
/// ```no_run
/// use cuewire_runtime::{Config, Program, World};
///
/// let mut world = World::new(&Config::default(), ())?;
/// world.load(&Program::open("level.so")?)?;
/// let gate = world.add_object("level/gate", 17)?;
/// let instance = world.spawn("Gate", gate, &[("speed", &2.5_f32)])?;
/// world.frame(1.0 / 60.0)?;
/// let is_open: bool = world.get(instance, "open")?;
/// # Ok::<(), cuewire_runtime::Error>(())
/// ```
pub struct World {
    /// Generated code holds its address, so it must not move or be borrowed uniquely.
    stage: Rc<Stage>,
    pub(crate) changes: Vec<Change>,
    /// A hash of each library and scene that has been started, for a reload to follow.
    pub(crate) started_scenes: Vec<u64>,
}

#[allow(unsafe_code)]
// SAFETY: no `Rc` or pointer inside a world is shared with anything outside it, and its host and natives are `Send`.
unsafe impl Send for World {}

/// A program as loaded into one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryId(pub(crate) u64);

impl World {
    /// A world in memory that it maps now. The system commits pages only as they are used.
    pub fn new(config: &Config, host: impl Host) -> Result<World, Error> {
        let block = Block::map(config.memory_needed()?)?;
        Ok(World::of(Stage::new(config.clone(), block, host)))
    }

    /// A world in memory from the host, of at least [`Config::memory_needed`] bytes.
    pub fn in_memory(config: &Config, host: impl Host, memory: &'static mut [u8]) -> Result<World, Error> {
        let needed = config.memory_needed()?;
        if memory.len() < needed {
            let message = format!("this config needs {needed} bytes of memory, but was given {}", memory.len());
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let block = Block::adopt(&mut memory[..needed]);
        Ok(World::of(Stage::new(config.clone(), block, host)))
    }

    /// Binds a closure to a native, for the programs that are loaded and those to come. Its signature is checked
    /// against each.
    ///
    /// ```
    /// use cuewire_runtime::{Config, Name, Object, Stage, World};
    ///
    /// let mut world = World::new(&Config::default(), ())?;
    /// // native fn play(target: object, anim: name) -> bool
    /// world.bind("play", |stage: &Stage, target: Object, anim: Name| {
    ///     println!("{:?} plays", stage.path(target));
    ///     anim == Name::new("spin")
    /// })?;
    /// # Ok::<(), cuewire_runtime::Error>(())
    /// ```
    pub fn bind<Signature>(&mut self, name: &str, native: impl Native<Signature>) -> Result<(), Error> {
        self.stage.add_binding(name, native.into_binding(&self.stage))
    }

    /// The id to post an event with. Its fields are checked against the programs that are loaded and those to come.
    pub fn event<T: Event>(&mut self) -> Result<EventId<T>, Error> {
        let signature = signature_of::<T>();
        self.stage.declare_event(T::NAME, &signature).map(|number| EventId::new(number, &signature))
    }

    /// Binds a native function or query of any signature, for tools that do not know the scripts beforehand.
    pub fn bind_untyped(
        &mut self,
        name: &str,
        native: impl FnMut(&mut Call<'_>) + Send + 'static,
    ) -> Result<(), Error> {
        self.stage.add_binding(name, Binding { packed: Some(Box::new(RefCell::new(native))), ..Binding::default() })
    }

    /// Lets scripts print a name as its text.
    pub fn add_name(&mut self, text: &str) -> Name {
        self.learn_name(text);
        Name::new(text)
    }

    /// Loads a program, after checking its natives, events and globals against the host's and those loaded.
    ///
    /// The error lists every mismatch. Programs that declare the same event or global share it.
    pub fn load(&mut self, program: &Program) -> Result<LibraryId, Error> {
        let (sequence, changes) = self.run(|stage| stage.load(program))?;
        self.changes = changes.list;
        Ok(LibraryId(sequence))
    }

    /// What the last [`reload`](Self::reload) or [`load_save`](Self::load_save) gave; or after a [`load`](Self::load), the
    /// saved entries that its scripts have not taken as they were.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Runs the queue, then stops a program's instances, each hearing `Stop` and storing its saved variables, and
    /// unloads it.
    pub fn unload(&mut self, library: LibraryId) -> Result<(), Error> {
        self.run(|stage| stage.unload(library.0).map(|()| stage.after_running_the_queue()))
    }

    /// Runs one frame of `dt` seconds: the queue, the waits that are due, and `Tick`, with all that they queue.
    pub fn frame(&mut self, dt: f64) -> Result<(), Error> {
        if !(dt.is_finite() && dt >= 0.0) {
            return Err(Error::fixed(ErrorKind::InvalidArgument, "dt must be a finite number, and not negative"));
        }
        self.notify(Notice::Running);
        self.note(Deed::Frame(dt));
        self.run(|stage| {
            match &*stage.profiler.borrow() {
                Some(profiler) => profiler.run_frame(stage, dt),
                None => stage.run_frame(dt),
            }
            stage.after_running_the_queue();
            stage.notify(Notice::Ran);
        });
        Ok(())
    }

    /// Runs the queue until it is empty, at a safe point between frames.
    pub fn run_queue(&mut self) {
        self.notify(Notice::Running);
        self.note(Deed::RunQueue);
        self.run(|stage| {
            stage.run_queue();
            stage.after_running_the_queue();
            stage.notify(Notice::Ran);
        });
    }

    fn of(stage: Stage) -> World {
        World { stage: Rc::new(stage), changes: Vec::new(), started_scenes: Vec::new() }
    }

    pub(crate) fn run<R>(&mut self, work: impl FnOnce(&Stage) -> R) -> R {
        let _mode = DefaultFloatMode::enter();
        let result = work(&self.stage);
        self.stage.seen(Sight::Return);
        if let Some(panic) = self.stage.host.panic.take() {
            std::panic::resume_unwind(panic);
        }
        result
    }
}

impl Stage {
    pub(crate) fn learn_name(&self, text: &str) {
        self.note(Deed::AddName(text));
        self.catalog.borrow_mut().names.add(text);
    }
}

impl Deref for World {
    type Target = Stage;

    #[inline]
    fn deref(&self) -> &Stage {
        &self.stage
    }
}
