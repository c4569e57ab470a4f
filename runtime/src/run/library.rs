//! What a world knows about its loaded programs. It changes only when one is loaded or unloaded.

use super::audience::Audience;
use super::by_name::{ByName, SmallMap};
use super::context::ContextBlock;
use super::waits::Resume;
use crate::natives::Binding;
use crate::program::Program;
use crate::program::manifest::{self, EventKind, Manifest};
use crate::state::roster::Roster;
use std::rc::Rc;

pub(crate) const MAX_LIBRARIES: usize = 4095;
pub(crate) const MAX_SCRIPTS: usize = 1 << 20;

/// A library's slot in the high 12 bits, and a script of it in the low 20.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ScriptId(pub u32);

impl ScriptId {
    pub const NONE: ScriptId = ScriptId(u32::MAX);

    #[inline]
    pub fn library(self) -> usize {
        self.0 as usize / MAX_SCRIPTS
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize % MAX_SCRIPTS
    }
}

// Events are numbered world-wide. Those that one instance alone hears are numbered within their library.
pub(crate) const TICK: u32 = 0;
pub(crate) const START: u32 = u32::MAX;
pub(crate) const STOP: u32 = u32::MAX - 1;
const FIRST_OUTPUT: u32 = 1 << 31;

pub(crate) struct Library {
    pub slot: u32,
    /// Counts loads, and gives libraries their place in program order.
    pub sequence: u64,
    pub program: Program,
    pub context: ContextBlock,
    /// The world's number for each of the manifest's events.
    pub events: Vec<u32>,
    pub scripts: Vec<LoadedScript>,
    pub bindings: std::cell::RefCell<Vec<Option<Rc<Binding>>>>,
}

pub(crate) struct LoadedScript {
    pub roster: Roster,
    /// Each handler's event and its entry for one instance, by event and then in program order.
    singles: Vec<(u32, u32)>,
    /// The event of each handler that hears broadcasts.
    pub broadcasts: Vec<u32>,
    /// Each saved member, with the key that it is stored under.
    pub saved: Vec<(u32, u64)>,
}

pub(crate) struct SharedGlobal {
    pub signature: String,
    pub block: u32,
    pub size: u32,
    pub users: u32,
}

#[derive(Default)]
pub(crate) struct Catalog {
    pub libraries: Vec<Option<Rc<Library>>>,
    pub loads: u64,
    /// By event.
    pub audiences: Vec<Audience>,
    /// By library, and then by script.
    pub resumes: Vec<Vec<Vec<Resume>>>,
    pub events: ByName<u32>,
    /// The events that the host has declared, whose signatures cannot change.
    pub hosts_events: Vec<u32>,
    /// By name, in load order.
    pub scripts: ByName<Vec<ScriptId>>,
    pub globals: ByName<SharedGlobal>,
    pub bindings: ByName<Rc<Binding>>,
    pub names: SmallMap<u64, String>,
}

impl Catalog {
    pub fn loaded(&self) -> impl Iterator<Item = &Rc<Library>> {
        self.libraries.iter().flatten()
    }

    /// Changes which instances of a script have started, and keeps the counts of its listeners in step.
    pub fn changing_roster<R>(&self, script: &LoadedScript, change: impl FnOnce(&Roster) -> R) -> R {
        let (before, result) = (script.roster.started(), change(&script.roster));
        for &event in &script.broadcasts {
            self.audiences[event as usize].recount(before, script.roster.started());
        }
        result
    }

    /// The library of a script that has instances, or that was just looked up.
    #[inline]
    pub fn library_of(&self, script: ScriptId) -> &Library {
        match &self.libraries[script.library()] {
            Some(library) => library,
            None => unreachable!("unloading a library removes its instances"),
        }
    }
}

impl Library {
    #[inline]
    pub fn manifest(&self) -> &Manifest {
        self.program.manifest()
    }

    pub fn script_id(&self, index: u32) -> ScriptId {
        ScriptId(self.slot * MAX_SCRIPTS as u32 + index)
    }
}

/// The number of an event that is not shared between libraries.
pub(crate) fn private_event_number(kind: EventKind, index: usize) -> Option<u32> {
    match kind {
        EventKind::Start => Some(START),
        EventKind::Stop => Some(STOP),
        EventKind::Tick => Some(TICK),
        EventKind::Output => Some(FIRST_OUTPUT + index as u32),
        EventKind::Shared => None,
    }
}

impl LoadedScript {
    pub fn new(manifest: &Manifest, script: &manifest::Script, events: &[u32]) -> LoadedScript {
        let mut singles: Vec<(u32, u32)> = Vec::new();
        for (event, entry) in
            script.handlers.iter().filter_map(|handler| Some((events[handler.event as usize], handler.single?)))
        {
            singles.insert(singles.partition_point(|&(earlier, _)| earlier <= event), (event, entry));
        }
        let members = (0..).zip(&script.members).filter(|(_, member)| member.kind == manifest::MemberKind::SavedVar);
        let key = |member: &manifest::Member| {
            crate::Name::new(&format!("{}.{}: {}", script.name, member.name, manifest.types[member.ty].signature)).0
        };
        let saved = members.map(|(index, member)| (index, key(member))).collect();
        let heard = script.handlers.iter().map(|handler| handler.event as usize);
        let broadcasts = heard.filter(|&event| manifest.events[event].kind.is_broadcast()).map(|event| events[event]);
        LoadedScript { roster: Roster::new(script), singles, broadcasts: broadcasts.collect(), saved }
    }

    /// The entries that offer an event to one instance, in program order.
    #[inline]
    pub fn entries_for(&self, event: u32) -> impl Iterator<Item = u32> + '_ {
        let first = self.singles.partition_point(|&(handled, _)| handled < event);
        self.singles[first..].iter().take_while(move |&&(handled, _)| handled == event).map(|&(_, entry)| entry)
    }
}
