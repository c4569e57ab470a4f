//! A compiled program: what it declares, and its code.

pub mod abi;
pub mod cpu;
pub(crate) mod data;
mod decode;
pub mod library;
pub mod manifest;
pub mod outline;
pub mod placements;
pub mod types;

use abi::Code;
use manifest::{EventKind, Manifest};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Compiled scripts, ready to load into any number of worlds. Its code is freed with the last clone.
#[derive(Clone)]
pub struct Program(Arc<Parts>);

/// The name and text of each file.
pub type SourceTexts = Arc<[(String, Arc<str>)]>;

struct Parts {
    manifest: Manifest,
    code: Code,
    /// For recordings. A built library has none.
    sources: SourceTexts,
    fingerprint: OnceLock<u64>,
}

impl Program {
    #[doc(hidden)]
    pub fn new(manifest: Manifest, code: Code, sources: SourceTexts) -> Program {
        Program(Arc::new(Parts { manifest, code, sources, fingerprint: OnceLock::new() }))
    }

    pub(crate) fn sources(&self) -> &SourceTexts {
        &self.0.sources
    }

    pub(crate) fn fingerprint(&self, work_out: fn(&Manifest) -> u64) -> u64 {
        *self.0.fingerprint.get_or_init(|| work_out(self.manifest()))
    }

    #[doc(hidden)]
    #[inline]
    pub fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    #[inline]
    pub(crate) fn code(&self) -> &Code {
        &self.0.code
    }

    /// The names of its scripts, in program order.
    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        self.manifest().scripts.iter().map(|script| script.name.as_str())
    }

    /// The names of its project's scenes, for [`World::start_scene`](crate::World::start_scene).
    pub fn scenes(&self) -> impl Iterator<Item = String> {
        self.manifest().scenes().into_iter().map(|scene| scene.name)
    }

    /// The names of the events that a host can post to it.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        let events = self.manifest().events.iter();
        events.filter(|event| event.kind == EventKind::Shared).map(|event| event.name.as_str())
    }

    /// The names of the natives that have no body, which a host must bind before loading it.
    pub fn required_natives(&self) -> impl Iterator<Item = &str> {
        self.manifest().natives.iter().filter(|native| !native.has_body).map(|native| native.name.as_str())
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("scripts", &self.scripts().collect::<Vec<_>>()).finish()
    }
}
