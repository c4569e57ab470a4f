//! Choosing the frames to time, and reading the clock.

use super::ledger::{FRAME_ROW, Frame, Ledger};
use super::names::Crowd;
use super::report::{Profile, Span};
use super::{Observer, ProfileHooks, ProfileOptions, Zone, detours};
use crate::error::{Error, ErrorKind};
use crate::run::library::Library;
use crate::stage::Stage;
use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub(super) struct Profiler {
    one_frame_in: u32,
    /// Apart from the world's, so that scripts draw the same numbers.
    random: Cell<u64>,
    started: Instant,
    /// What a reading of the clock takes, and how many there have been. A call's time leaves out those made during it.
    reading_cost: u64,
    readings: Cell<u64>,
    /// The one that is running, or else the next: what runs between frames counts towards that.
    frame: Cell<Frame>,
    /// Of all frames, timed or not.
    frames_time: Cell<u64>,
    worst_frame: Cell<(u64, u64)>,
    ledger: RefCell<Ledger>,
    spans: RefCell<VecDeque<Span>>,
    max_spans: usize,
    dropped_spans: Cell<u64>,
    hooks: Option<RefCell<Box<dyn ProfileHooks>>>,
}

impl Profiler {
    pub fn new(options: ProfileOptions) -> Result<Profiler, Error> {
        if options.one_frame_in == 0 {
            return Err(Error::fixed(ErrorKind::InvalidArgument, "one_frame_in must be 1 or more"));
        }
        let (mut spans, max_spans) = (VecDeque::new(), options.trace_spans as usize);
        spans
            .try_reserve_exact(max_spans)
            .map_err(|_| Error::fixed(ErrorKind::OutOfMemory, "there is no memory for so many trace_spans"))?;
        Ok(Profiler {
            one_frame_in: options.one_frame_in,
            random: Cell::new(0x9E37_79B9_7F4A_7C15),
            reading_cost: reading_cost(),
            started: Instant::now(),
            readings: Cell::new(0),
            frame: Cell::new(Frame { serial: 0, number: 0 }),
            frames_time: Cell::new(0),
            worst_frame: Cell::new((0, 0)),
            ledger: RefCell::new(Ledger::new()),
            spans: RefCell::new(spans),
            max_spans,
            dropped_spans: Cell::new(0),
            hooks: options.hooks.map(RefCell::new),
        })
    }

    pub fn of(stage: &Stage) -> Option<Ref<'_, Profiler>> {
        Ref::filter_map(stage.profiler.borrow(), |observer| (observer.as_deref()? as &dyn Any).downcast_ref()).ok()
    }

    /// At random, since a fixed stride would always see, or always miss, what scripts do every so many frames.
    pub fn choose_for_next_frame(&self, stage: &Stage) {
        self.frame.update(|frame| Frame { serial: frame.serial + 1, number: stage.frame.get() + 1 });
        self.random.update(|state| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        detours::set(stage, ((self.random.get() >> 32) * u64::from(self.one_frame_in)) >> 32 == 0);
    }

    pub fn row_of_entry(&self, library: &Library, entry: u32) -> Option<(u32, Crowd)> {
        *self.ledger.borrow().libraries.get(library.slot as usize)?.entries.get(entry as usize)?
    }

    pub fn row_of_native(&self, library: &Library, native: u32) -> Option<u32> {
        self.ledger.borrow().libraries.get(library.slot as usize)?.natives.get(native as usize).copied()
    }

    /// `run` gives how many calls it made, and how many instances it tested for that.
    #[inline]
    pub fn time(&self, stage: &Stage, row: u32, run: impl FnOnce() -> [u32; 2]) {
        self.tell_hooks(stage, row, |hooks, zone| hooks.begin(zone));
        let (readings_before, start) = (self.readings.get(), self.now());
        let counts = run();
        let length = self.now() - start;
        let overhead = (self.readings.get() - readings_before - 1) * self.reading_cost;
        self.ledger.borrow_mut().add(row, self.frame.get(), length.saturating_sub(overhead), counts);
        if self.max_spans > 0 {
            self.keep(Span { row, counts, frame: self.frame.get().number as u32, start, length });
        }
        self.tell_hooks(stage, row, |hooks, zone| hooks.end(zone));
    }

    pub fn profile(&self) -> Profile {
        let (worst_time, worst_frame) = self.worst_frame.get();
        let mut profile = Profile::of(self.ledger.borrow().rows().collect(), self.spans.borrow().clone().into());
        profile.frames = self.frame.get().serial - 1;
        profile.time = Duration::from_nanos(self.frames_time.get());
        (profile.worst_time, profile.worst_frame) = (Duration::from_nanos(worst_time), worst_frame);
        profile.dropped_spans = self.dropped_spans.get();
        profile
    }

    #[inline]
    fn now(&self) -> u64 {
        self.readings.update(|readings| readings + 1);
        self.started.elapsed().as_nanos() as u64
    }

    fn keep(&self, span: Span) {
        let mut spans = self.spans.borrow_mut();
        if spans.len() == self.max_spans {
            spans.pop_front();
            self.dropped_spans.update(|dropped| dropped + 1);
        }
        spans.push_back(span);
    }

    #[inline]
    fn tell_hooks(&self, stage: &Stage, row: u32, tell: fn(&mut dyn ProfileHooks, Zone<'_>)) {
        if let Some(hooks) = &self.hooks {
            stage.call_host(|_| tell(&mut **hooks.borrow_mut(), self.ledger.borrow().zone(row)));
        }
    }
}

impl Observer for Profiler {
    fn linked(&self, stage: &Stage, library: &Library) {
        self.ledger.borrow_mut().open_rows_for(library);
        detours::route_natives(stage, library);
    }

    fn run_frame(&self, stage: &Stage, dt: f64) {
        let (number, start) = (stage.frame.get() + 1, self.now());
        self.frame.update(|frame| Frame { number, ..frame });
        match stage.detour.get() {
            Some(_) => self.time(stage, FRAME_ROW, || {
                stage.run_frame(dt);
                [1, 0]
            }),
            None => stage.run_frame(dt),
        }
        let length = self.now() - start;
        self.frames_time.update(|time| time + length);
        self.worst_frame.update(|worst| worst.max((length, number)));
        self.choose_for_next_frame(stage);
    }
}

/// The best of a few rounds, in nanoseconds.
fn reading_cost() -> u64 {
    const READINGS: u64 = 32;
    let round = |_| {
        let start = Instant::now();
        (0..READINGS).fold(0, |_, _| std::hint::black_box(start.elapsed().as_nanos() as u64)) / READINGS
    };
    (0..8).map(round).min().unwrap_or(0)
}
