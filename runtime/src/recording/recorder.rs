//! Writing a recording.

use super::file::{Item, MAGIC, VERSION, chunk_header, config_item};
use super::moments::{Moment, Observer};
use super::{Deed, Sight, Tap};
use crate::error::{Error, ErrorKind};
use crate::natives::Call;
use crate::program::Program;
use crate::run::by_name::SmallMap;
use crate::stage::Stage;
use crate::world::World;
use std::cell::RefCell;
use std::io::{self, Write};
use twox_hash::XxHash3_64;

/// A chunk is written early once it is this long.
const CHUNK_BYTES: usize = 1 << 20;

struct Recorder(RefCell<Tape>);

struct Tape {
    /// After an error, nothing more is written.
    out: io::Result<Box<dyn Write + Send>>,
    chunk: Vec<u8>,
    observer: Observer,
    /// The number of each file written so far, by the hash of its name and text.
    sources: SmallMap<u64, u32>,
}

impl World {
    /// Starts to record all that enters the world, for `cuewire replay`. It is written and flushed at the start and end of
    /// each frame, so a crash loses little. Frames are slower meanwhile, and allocate.
    ///
    /// A recording that starts before the first [`load`](Self::load) can be replayed with changed scripts too. A later one
    /// starts with a snapshot.
    pub fn record(&mut self, out: impl Write + Send + 'static) -> Result<(), Error> {
        self.start_recording(Box::new(out))
    }

    /// Ends the recording, if there is one. The error is the first that writing it met.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        self.set_tap(None).map_or(Ok(()), |tap| tap.finish().map_err(cannot_write))
    }
}

fn cannot_write(cause: io::Error) -> Error {
    Error::new(ErrorKind::Write, format!("cannot write the recording: {cause}"))
}

impl Stage {
    pub(crate) fn start_recording(&self, mut out: Box<dyn Write + Send>) -> Result<(), Error> {
        if self.is_tapped.get() {
            return Err(Error::fixed(ErrorKind::Busy, "the world is being recorded already"));
        }
        out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat()).map_err(cannot_write)?;
        let is_new = self.catalog().loads == 0 && self.objects.slots.ever_used() == 0 && self.frame.get() == 0;
        let mut snapshot = Vec::new();
        // Another thread may post between measuring and taking it.
        while let Some(len) = (!is_new).then(|| self.take_snapshot(&mut snapshot)).filter(|&len| len > snapshot.len()) {
            snapshot.resize(len, 0);
        }
        let mut tape =
            Tape { out: Ok(out), chunk: Vec::new(), observer: Observer::default(), sources: SmallMap::default() };
        tape.add(&config_item(&self.config));
        self.set_tap(Some(Box::new(Recorder(tape.into()))));
        self.note_the_past(&snapshot);
        Ok(())
    }

    fn note_the_past(&self, snapshot: &[u8]) {
        let catalog = self.catalog();
        let mut bindings: Vec<_> = catalog.bindings.all().collect();
        bindings.sort_unstable_by_key(|&(name, _)| name);
        bindings
            .into_iter()
            .for_each(|(name, binding)| self.note(Deed::Bind { name, is_action: binding.cancel.is_some() }));
        let mut names: Vec<&String> = catalog.names.texts.iter().collect();
        names.sort_unstable();
        names.into_iter().for_each(|text| self.note(Deed::AddName(text)));
        catalog
            .in_order()
            .for_each(|library| self.note_program(&library.program, Deed::LoadedBefore(library.sequence)));
        if !snapshot.is_empty() {
            self.note(Deed::Restore(snapshot));
            self.seen(Sight::Return);
        }
    }
}

impl Tape {
    fn add(&mut self, item: &Item<'_>) {
        self.chunk = postcard::to_extend(item, std::mem::take(&mut self.chunk)).unwrap_or_default();
        if self.chunk.len() >= CHUNK_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let Some(out) = self.out.as_mut().ok().filter(|_| !self.chunk.is_empty()) else { return self.chunk.clear() };
        if let Err(error) =
            out.write_all(&[&chunk_header(&self.chunk)[..], &self.chunk].concat()).and_then(|()| out.flush())
        {
            self.out = Err(error);
        }
        self.chunk.clear();
    }
}

impl Tap for Recorder {
    fn deed(&self, deed: Deed<'_>) {
        let (tape, starts_a_frame) = (&mut *self.0.borrow_mut(), matches!(deed, Deed::Frame(_)));
        tape.add(&Item::Deed(deed));
        starts_a_frame.then(|| tape.flush());
    }

    fn program(&self, program: &Program) {
        let (tape, mut files) = (&mut *self.0.borrow_mut(), Vec::new());
        for (name, text) in program.sources().iter() {
            let (hash, next) = (
                XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(name.as_bytes()), text.as_bytes()),
                tape.sources.len() as u32,
            );
            files.push(*tape.sources.entry(hash).or_insert(next));
            if files.last() == Some(&next) {
                tape.add(&Item::Source { name, text });
            }
        }
        tape.add(&Item::Program { source_hash: program.manifest().source_hash, files });
    }

    fn sight(&self, stage: &Stage, sight: Sight<'_>) -> Option<u64> {
        let tape = &mut *self.0.borrow_mut();
        tape.observer.moment(stage, sight).into_iter().for_each(|moment| tape.add(&Item::Moment(moment)));
        matches!(sight, Sight::Return).then(|| tape.flush());
        if let Sight::Resolve(_, id) = sight { id } else { None }
    }

    fn native(&self, call: &mut Call<'_>, run: &dyn Fn(&mut Call<'_>)) {
        let (moment, mut answer) = (Moment::of_call(call), Vec::new());
        run(call);
        (0..=call.native.params.len())
            .for_each(|position| answer.extend_from_slice(call.room_to_write(position).unwrap_or_default()));
        self.0.borrow_mut().add(&Item::Moment(Moment { answer: answer.into(), ..moment }));
    }

    fn flush(&self) {
        self.0.borrow_mut().flush();
    }

    fn finish(&self) -> io::Result<()> {
        let tape = &mut *self.0.borrow_mut();
        if tape.out.is_ok() {
            tape.add(&Item::End);
            tape.flush();
        }
        std::mem::replace(&mut tape.out, Err(io::ErrorKind::Other.into())).map(drop)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // There is nobody left to tell of an error.
        _ = self.finish();
    }
}
