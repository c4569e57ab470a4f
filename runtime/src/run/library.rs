//! What a world knows about its loaded programs. It changes only when one is loaded or unloaded.

use super::audience::Audience;
use super::by_name::{ByName, Names};
use super::context::ContextBlock;
use super::waits::Resume;
use crate::natives::Binding;
use crate::packed::Target;
use crate::program::Program;
use crate::program::manifest::{self, Awaited, EventKind, Manifest};
use crate::program::outline::Outline;
use crate::saves::SavedMember;
use crate::state::roster::Roster;
use std::any::Any;
use std::cell::{Cell, OnceCell};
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
    pub saved: Vec<SavedMember>,
    pub has_actions: bool,
    /// Behind `Any`, so that a game that never reads one has no code to free it.
    outline: OnceCell<Box<dyn Any>>,
}

pub(crate) struct SharedGlobal {
    pub signature: String,
    pub block: Cell<u32>,
    pub size: u32,
    pub users: u32,
}

#[derive(Default)]
pub(crate) struct Catalog {
    pub libraries: Vec<Option<Rc<Library>>>,
    /// Their slots, in load order.
    pub order: Vec<u32>,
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
    pub names: Names,
}

impl Catalog {
    pub fn loaded(&self) -> impl Iterator<Item = &Rc<Library>> {
        self.libraries.iter().flatten()
    }

    pub fn in_order(&self) -> impl Iterator<Item = &Rc<Library>> {
        self.order.iter().flat_map(|&slot| &self.libraries[slot as usize])
    }

    /// What a script is sorted by in program order.
    #[inline]
    pub fn place_of(&self, script: u32) -> (u64, u32) {
        (self.library_of(ScriptId(script)).sequence, script)
    }

    /// A global, if any library but that one has it.
    pub fn global_of_others(&self, name: &str, but: Option<&Library>) -> Option<&SharedGlobal> {
        self.globals.get(name).filter(|shared| shared.users > 1 || but.is_none_or(|but| !but.declares_global(name)))
    }

    /// Puts a library after the others.
    pub fn add(&mut self, library: &Rc<Library>) {
        let (manifest, slot) = (library.manifest(), library.slot as usize);
        manifest.names.iter().for_each(|text| _ = self.names.add(text));
        for (index, script) in manifest.scripts.iter().enumerate() {
            self.scripts.entry(&script.name).get_or_insert_default().push(library.script_id(index as u32));
            for handler in
                script.handlers.iter().filter(|handler| manifest.events[handler.event as usize].kind.is_broadcast())
            {
                let audience = &mut self.audiences[library.events[handler.event as usize] as usize];
                audience.add(library, index, handler);
                audience.recount(0, library.scripts[index].roster.started());
            }
        }
        self.libraries.resize(self.libraries.len().max(slot + 1), None);
        self.resumes.resize_with(self.libraries.len(), Vec::new);
        self.resumes[slot] = Resume::all_of(library);
        self.libraries[slot] = Some(library.clone());
        self.order.push(library.slot);
    }

    pub fn remove(&mut self, library: &Library) {
        self.libraries[library.slot as usize] = None;
        self.order.retain(|&slot| slot != library.slot);
        self.resumes[library.slot as usize].clear();
        self.audiences.iter_mut().for_each(|audience| audience.forget(library));
        for script in &library.manifest().scripts {
            self.scripts.entry(&script.name).get_or_insert_default().retain(|id| id.library() != library.slot as usize);
        }
    }

    /// Puts a library in the place of the one in its slot.
    pub fn replace(&mut self, new: &Rc<Library>) {
        let all: Vec<Rc<Library>> = self.in_order().cloned().collect();
        all.iter().for_each(|library| self.remove(library));
        self.audiences.fill_with(Audience::default);
        all.iter().for_each(|library| self.add(if library.slot == new.slot { new } else { library }));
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
    pub fn new(slot: u32, sequence: u64, program: &Program, context: ContextBlock, events: Vec<u32>) -> Rc<Library> {
        let scripts = program
            .manifest()
            .scripts
            .iter()
            .map(|script| LoadedScript::new(program.manifest(), script, &events))
            .collect();
        let library = Rc::new(Library {
            slot,
            sequence,
            program: program.clone(),
            context,
            scripts,
            events,
            bindings: Default::default(),
        });
        library.context.get().library.set(Rc::as_ptr(&library).cast());
        library
    }

    /// What its manifest says of a script.
    #[inline]
    pub fn declared(&self, script: usize) -> &manifest::Script {
        &self.manifest().scripts[script]
    }

    pub fn target(&self) -> Target<'_> {
        Target { manifest: self.manifest(), context: &self.context }
    }

    pub fn outline(&self, script: usize) -> &Outline {
        let outline =
            self.scripts[script].outline.get_or_init(|| Box::new(Outline::decode(&self.declared(script).outline)));
        outline.downcast_ref().unwrap_or_else(|| unreachable!("nothing else is put there"))
    }

    fn declares_global(&self, name: &str) -> bool {
        self.manifest().globals.iter().any(|global| global.name == name)
    }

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

/// The position in its manifest of the output with that number.
pub(crate) fn output_of(number: u32) -> Option<usize> {
    number.checked_sub(FIRST_OUTPUT).map(|output| output as usize)
}

impl LoadedScript {
    pub fn new(manifest: &Manifest, script: &manifest::Script, events: &[u32]) -> LoadedScript {
        let mut singles: Vec<(u32, u32)> = Vec::new();
        for (event, entry) in
            script.handlers.iter().filter_map(|handler| Some((events[handler.event as usize], handler.single?)))
        {
            singles.insert(singles.partition_point(|&(earlier, _)| earlier <= event), (event, entry));
        }
        let mut waits = script.waiters.iter().flat_map(|waiter| &waiter.waits);
        let has_actions = waits.any(|wait| matches!(wait.awaited, Awaited::Action { .. }));
        let heard = script.handlers.iter().map(|handler| handler.event as usize);
        let broadcasts = heard.filter(|&event| manifest.events[event].kind.is_broadcast()).map(|event| events[event]);
        LoadedScript {
            roster: Roster::new(script),
            singles,
            broadcasts: broadcasts.collect(),
            saved: SavedMember::all_of(manifest, script),
            has_actions,
            outline: OnceCell::new(),
        }
    }

    /// The entries that offer an event to one instance, in program order.
    #[inline]
    pub fn entries_for(&self, event: u32) -> impl Iterator<Item = u32> + '_ {
        let first = self.singles.partition_point(|&(handled, _)| handled < event);
        self.singles[first..].iter().take_while(move |&&(handled, _)| handled == event).map(|&(_, entry)| entry)
    }
}
