//! Timing handlers and natives. A game that never starts the profiler links none of this.

mod advice;
mod detours;
mod ledger;
mod names;
mod profiler;
mod report;
mod table;
mod trace;

use crate::error::{Error, ErrorKind};
use crate::run::library::Library;
use crate::stage::Stage;
use crate::world::World;
use profiler::Profiler;
use std::any::Any;
use std::ffi::CStr;

pub use advice::{Advice, AdviceKind};
pub use report::{Profile, ProfileRow, RowKind, Span};

/// How to profile.
#[non_exhaustive]
pub struct ProfileOptions {
    /// Handlers and natives are timed in one frame out of this many, chosen at random. The default is 16, and 1 is exact.
    pub one_frame_in: u32,
    /// How many of the latest calls to keep for [`Profile::trace`], at 32 bytes each. The default is none.
    pub trace_spans: u32,
    /// Told of each call in the frames that are timed.
    pub hooks: Option<Box<dyn ProfileHooks>>,
}

/// An engine's own profiler. Calls nest: a frame holds handlers, and a handler natives.
pub trait ProfileHooks: Send {
    /// Something is about to run.
    fn begin(&mut self, zone: Zone<'_>);
    /// What began last has ended.
    fn end(&mut self, zone: Zone<'_>);
}

/// A frame, a handler or a native, as the hooks see it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Zone<'a> {
    /// A small number that stands for this name until the profiler is stopped or started again.
    pub id: u32,
    /// Such as `Door: on Used`.
    pub name: &'a str,
    /// The same text, which stays at its address for as long as the id lasts.
    pub c_name: &'a CStr,
}

/// The profiler, as the rest of the runtime sees it.
pub(crate) trait Observer: Any {
    /// A library has been loaded, or its natives bound again.
    fn linked(&self, stage: &Stage, library: &Library);
    fn run_frame(&self, stage: &Stage, dt: f64);
}

impl Default for ProfileOptions {
    fn default() -> ProfileOptions {
        ProfileOptions { one_frame_in: 16, trace_spans: 0, hooks: None }
    }
}

impl World {
    /// Starts the profiler afresh. It goes on through loads and reloads, and frames still allocate nothing.
    ///
    /// ```
    /// use cuewire_runtime::{Config, ProfileOptions, World};
    ///
    /// let mut world = World::new(&Config::default(), ())?;
    /// world.start_profiling(ProfileOptions::default())?;
    /// world.frame(1.0 / 60.0)?;
    /// println!("{}", world.profile()?);
    /// # Ok::<(), cuewire_runtime::Error>(())
    /// ```
    pub fn start_profiling(&mut self, options: ProfileOptions) -> Result<(), Error> {
        let profiler = Profiler::new(options)?;
        self.catalog().loaded().for_each(|library| profiler.linked(self, library));
        profiler.choose_for_next_frame(self);
        self.profiler.replace(Some(Box::new(profiler)));
        Ok(())
    }

    /// What the profiler has measured so far. It is an error if it is not running.
    pub fn profile(&self) -> Result<Profile, Error> {
        let profile = Profiler::of(self).map(|profiler| profiler.profile());
        profile.ok_or(Error::fixed(ErrorKind::NotFound, "the profiler has not been started"))
    }

    /// Stops the profiler, and forgets what it has measured.
    pub fn stop_profiling(&mut self) {
        detours::set(self, false);
        self.profiler.take();
    }
}
