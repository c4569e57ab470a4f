//! The host that runs scripts with no engine: every path is an object, and a native without a body prints its call.

mod level;

use cuewire_runtime::internal::probe;
use cuewire_runtime::{Call, Change, Config, Counts, Error, Fault, Host, Instance, LibraryId, Program, Stage, World};
use level::Level;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// With no number of frames given, a run that has not settled by now never will.
pub(crate) const MAX_FRAMES: u64 = 100_000;

/// Where a run's prints and faults go.
pub(crate) trait Output: Send + Sync {
    fn print(&self, text: &str, line_ends: bool);
    /// The first fault of each kind at each place.
    fn fault(&self, fault: &Fault<'_>, frame: i32);
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub dt: f64,
    pub budget: u64,
    pub seed: u64,
    pub frames: Option<u64>,
}

pub(crate) struct Summary {
    pub gave_up: bool,
    pub frames: u64,
    pub counts: Counts,
    /// The time of each frame, of the first million.
    pub frame_times: Vec<Duration>,
    pub peak_bytes: u64,
}

pub(crate) struct Headless {
    pub world: World,
    settings: Settings,
    output: Arc<dyn Output>,
    reported: Reported,
    loaded: Option<(LibraryId, Program)>,
    pub level: Arc<Level>,
}

/// A hash of the kind and place of each fault so far.
type Reported = Arc<Mutex<HashSet<u64>>>;

/// Says whether to go on. It is told how many frames have run.
pub(crate) type BeforeFrame<'a> = &'a mut dyn FnMut(&mut Headless, u64) -> bool;

struct HeadlessHost {
    output: Arc<dyn Output>,
    /// The one that is running, or that ran last.
    frame: AtomicI32,
    reported: Reported,
    hasher: RandomState,
    level: Arc<Level>,
}

impl Host for HeadlessHost {
    fn print(&self, text: &str, line_ends: bool) {
        self.output.print(text, line_ends);
    }

    fn fault(&self, fault: &Fault<'_>) {
        let key = self.hasher.hash_one((
            fault.kind,
            fault.place.file,
            fault.place.line,
            fault.place.column,
            fault.place.length,
        ));
        if self.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(key) {
            self.output.fault(fault, self.frame.load(Ordering::Relaxed));
        }
    }

    fn resolve_with_guid(&self, stage: &Stage, path: &str, guid: &str) -> Option<u64> {
        self.level.resolve(stage, path, guid)
    }
}

impl Headless {
    /// Nothing is loaded yet.
    pub fn with_room_for(program: &Program, settings: Settings, output: Arc<dyn Output>) -> Result<Headless, Error> {
        let (frame, reported, hasher) = (AtomicI32::new(0), Reported::default(), RandomState::new());
        let level = Arc::<Level>::default();
        let host =
            HeadlessHost { output: output.clone(), frame, reported: reported.clone(), hasher, level: level.clone() };
        Ok(Headless {
            world: World::new(&config_for(program, settings), host)?,
            settings,
            output,
            reported,
            loaded: None,
            level,
        })
    }

    /// `None` stands for all of them.
    pub fn start_scene(&mut self, scene: Option<&str>) -> Result<(), Error> {
        self.loaded.clone().map_or(Ok(()), |(library, _)| self.world.start_scene(library, scene))
    }

    pub fn load(&mut self, program: &Program) -> Result<(), Error> {
        self.bind_for(program);
        self.loaded = Some((self.world.load(program)?, program.clone()));
        Ok(())
    }

    /// Faults are reported afresh afterwards.
    pub fn reload(&mut self, program: &Program) -> Result<&[Change], Error> {
        let Some((library, old)) = self.loaded.clone() else { return self.load(program).map(|()| &[][..]) };
        self.bind_for(program);
        self.reported.lock().unwrap_or_else(PoisonError::into_inner).clear();
        let outcome = self.world.reload(library, program).map(drop);
        match outcome {
            Ok(()) => self.loaded = Some((library, program.clone())),
            Err(_) => self.bind_for(&old),
        }
        outcome.map(|()| self.world.changes())
    }

    fn bind_for(&mut self, program: &Program) {
        let (own, bound): (Vec<_>, Vec<_>) = program.manifest().natives.iter().partition(|native| native.has_body);
        own.into_iter().for_each(|native| probe::unbind_next(&mut self.world, &native.name));
        for native in bound {
            let (output, on_cancel, is_action) =
                (self.output.clone(), self.output.clone(), native.action_result.is_some());
            let start = move |call: &mut Call<'_>| {
                output.print(&format!("[host] {call}"), true);
                is_action.then(|| probe::finish_in_a_frame(call));
            };
            let cancelled = format!("[host] cancel {}", native.name);
            let cancel = is_action.then_some(move |_: &Stage, _: u64| on_cancel.print(&cancelled, true));
            probe::bind_next(&mut self.world, &native.name, start, cancel);
        }
    }

    pub fn spawn_on_main(&self, script: &str) -> Result<Instance, Error> {
        self.world.spawn(script, self.world.object_at(crate::assets::MAIN)?.unwrap_or_default(), &[])
    }

    pub fn play(&mut self, before_frame: BeforeFrame<'_>) -> Result<Summary, Error> {
        let (mut frames, mut frame_times, mut peak_bytes, wanted) = (0, Vec::new(), 0, self.settings.frames);
        let is_settled =
            |world: &World, frames: u64| wanted.map_or(frames > 0 && world.is_idle(), |wanted| frames == wanted);
        while !is_settled(&self.world, frames)
            && (frames < MAX_FRAMES || wanted.is_some())
            && before_frame(self, frames)
        {
            self.world.host::<HeadlessHost>()?.frame.fetch_add(1, Ordering::Relaxed);
            let start = Instant::now();
            self.world.frame(self.settings.dt)?;
            frame_times.extend((frames < 1_000_000).then(|| start.elapsed()));
            peak_bytes = peak_bytes.max(self.world.memory().used_bytes);
            frames += 1;
        }
        Ok(Summary {
            gave_up: wanted.is_none() && frames == MAX_FRAMES && !is_settled(&self.world, frames),
            frames,
            counts: self.world.counts(),
            frame_times,
            peak_bytes,
        })
    }
}

/// Room to spare, since only what is used is committed: the queue holds its full count of the largest event.
pub(crate) fn config_for(program: &Program, settings: Settings) -> Config {
    let (manifest, mut config) = (program.manifest(), Config::default());
    let size = |ty| u64::from(manifest.types[ty].size).next_multiple_of(16);
    let globals: u64 = manifest.globals.iter().map(|global| size(global.ty)).sum();
    let largest_script = manifest.scripts.iter().map(|script| u64::from(script.size)).max().unwrap_or(0);
    let largest_event = manifest.events.iter().map(|event| size(event.payload)).max().unwrap_or(0);
    config.heap_bytes = ((256 << 20) + globals + largest_script).min(1 << 31) as u32;
    config.large_event_bytes = (largest_event * u64::from(config.queue_entries + 2)).clamp(1 << 20, 256 << 20) as u32;
    let placements: usize = manifest.scenes().iter().map(|scene| scene.placements.len()).sum();
    config.queue_entries += placements.min(1 << 20) as u32;
    (config.max_instances, config.max_objects) = (1 << 20, (1 << 20) - 1);
    (config.budget, config.seed) = (settings.budget, settings.seed);
    config
}
