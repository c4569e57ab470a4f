//! Recording all that enters a world, and playing it back with no host.
//!
//! A recording is the host's *deeds* in order. After each time that the world has shown the host something or asked it
//! something comes a *moment*, so the deeds before a moment are those done from inside it. A replay does the deeds, and
//! compares the moments with its own.

pub mod file;
mod moments;
mod recorder;
pub mod replay;

use crate::fault::Fault;
use crate::natives::Call;
use crate::program::Program;
use crate::stage::Stage;
use serde::{Deserialize, Serialize};

/// Something that the host has done. Handles are their bits, which a replay repeats. New ones go at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Deed<'a> {
    Bind {
        name: &'a str,
        is_action: bool,
    },
    AddName(&'a str),
    /// These three follow their program, and have the library's id.
    Load(u64),
    LoadedBefore(u64),
    Reload(u64),
    Unload(u64),
    Frame(f64),
    RunQueue,
    Restore(&'a [u8]),
    LoadSave(&'a [u8]),
    AddObject {
        path: &'a str,
        guid: &'a str,
        id: u64,
    },
    Resolve {
        path: &'a str,
        guid: &'a str,
    },
    ResolveReferences,
    Destroy(u64),
    /// A param of the spawn that follows.
    Param {
        name: &'a str,
        value: &'a [u8],
    },
    /// One that is refused still uses up a handle.
    Spawn {
        kind: u8,
        library: u64,
        script: &'a str,
        on: u64,
        is_refused: bool,
    },
    Despawn(u64),
    Set {
        instance: u64,
        name: &'a str,
        value: &'a [u8],
    },
    Post {
        event: &'a str,
        to: u64,
        fields: &'a [u8],
    },
    Finish {
        ticket: u64,
        result: &'a [u8],
    },
    FinishInAFrame,
    Fail(&'a str),
    /// For the programs to come: an action, a function, or nothing.
    Rebind {
        name: &'a str,
        is_action: Option<bool>,
    },
    MoveObject {
        object: u64,
        path: &'a str,
    },
}

/// What the host has just been shown or asked.
#[derive(Clone, Copy)]
pub(crate) enum Sight<'a> {
    Print(&'a str, bool),
    Fault(&'a Fault<'a>),
    Cancel(&'a str, u64),
    Resolve(&'a str, Option<u64>),
    /// Posts and finishes from other threads have had their chance to come in.
    Inbox,
    FrameEnd,
    /// A call that may run scripts has returned.
    Return,
}

/// What a world tells while it is recorded or replayed. A game that does neither links none of their code.
pub(crate) trait Tap {
    fn deed(&self, deed: Deed<'_>);
    fn program(&self, program: &Program);
    /// Gives the answer to a `Resolve`.
    fn sight(&self, stage: &Stage, sight: Sight<'_>) -> Option<u64>;
    fn native(&self, call: &mut Call<'_>, run: &dyn Fn(&mut Call<'_>));
    fn flush(&self) {}
    fn finish(&self) -> std::io::Result<()>;
}

impl Stage {
    #[inline]
    pub(crate) fn note(&self, deed: Deed<'_>) {
        if self.is_tapped.get() {
            self.with_tap(&mut |tap| tap.deed(deed.clone()));
        }
    }

    pub(crate) fn note_program(&self, program: &Program, deed: Deed<'_>) {
        self.with_tap(&mut |tap| tap.program(program));
        self.note(deed);
    }

    #[inline]
    pub(crate) fn seen(&self, sight: Sight<'_>) -> Option<u64> {
        let mut answer = if let Sight::Resolve(_, id) = sight { id } else { None };
        if self.is_tapped.get() {
            self.with_tap(&mut |tap| answer = tap.sight(self, sight));
        }
        answer
    }

    #[cold]
    pub(crate) fn with_tap(&self, tell: &mut dyn FnMut(&dyn Tap)) {
        self.tap.borrow().iter().for_each(|tap| tell(&**tap));
    }

    /// With a tap, natives, prints and typed posts leave their shortest ways, which have no room for a test.
    pub(crate) fn set_tap(&self, tap: Option<Box<dyn Tap>>) -> Option<Box<dyn Tap>> {
        self.is_tapped.set(tap.is_some());
        self.trusted_stamps.iter().for_each(|stamp| stamp.set(0));
        let catalog = self.catalog();
        catalog.loaded().for_each(|library| self.link(&catalog, library));
        self.tap.replace(tap)
    }
}
