//! Loading and unloading a program: checking it against the world, and binding its names.

use super::context::ContextBlock;
use super::library::{self, Catalog, Library, LoadedScript, ScriptId, SharedGlobal};
use super::mailbox::EventType;
use super::waits::Resume;
use crate::error::{Error, ErrorKind};
use crate::natives::Binding;
use crate::program::Program;
use crate::program::abi::{INSTANCE_SLOT, NativeSlot};
use crate::program::manifest::{self, EventKind, Image, Manifest};
use crate::stage::Stage;
use crate::state::{instances, queue};
use crate::value::{Instance, Name, Object};
use std::ptr::{from_ref, null, null_mut};
use std::rc::Rc;
use std::sync::OnceLock;

impl Stage {
    /// Loads a program whole or not at all, and gives its sequence number.
    pub(crate) fn load(&self, program: &Program) -> Result<u64, Error> {
        let manifest = program.manifest();
        let slot = self.check_fit(program)?;
        let context = ContextBlock::new(self, program)?;
        for reference in &manifest.constants.references {
            let object = self.object_at(&reference.path)?.unwrap_or(Object::NONE);
            reference.offsets.iter().for_each(|&offset| context.set_reference(offset, object));
        }
        let catalog = &mut *self.catalog.borrow_mut();
        self.share_globals(catalog, manifest, &context)?;
        let events = self.number_events(catalog, manifest);
        catalog.loads += 1;
        let library = Rc::new(Library {
            slot: slot as u32,
            sequence: catalog.loads,
            program: program.clone(),
            context,
            scripts: manifest.scripts.iter().map(|script| LoadedScript::new(manifest, script, &events)).collect(),
            events,
            bindings: Default::default(),
        });
        library.context.get().library.set(from_ref(&*library).cast());
        link_natives(catalog, &library);
        manifest.names.iter().for_each(|text| _ = catalog.names.insert(Name::new(text).0, text.clone()));
        for (index, script) in manifest.scripts.iter().enumerate() {
            catalog.scripts.entry(&script.name).get_or_insert_default().push(library.script_id(index as u32));
            let hears_broadcasts =
                |handler: &&manifest::Handler| manifest.events[handler.event as usize].kind.is_broadcast();
            for handler in script.handlers.iter().filter(hears_broadcasts) {
                catalog.audiences[library.events[handler.event as usize] as usize].add(&library, index, handler);
            }
        }
        catalog.libraries.resize(catalog.libraries.len().max(slot + 1), None);
        catalog.resumes.resize_with(catalog.libraries.len(), Vec::new);
        catalog.resumes[slot] = Resume::all_of(&library);
        catalog.libraries[slot] = Some(library);
        Ok(catalog.loads)
    }

    /// Runs the queue, stops a library's instances, drops what is queued for them, and forgets it.
    pub(crate) fn unload(&self, sequence: u64) -> Result<(), Error> {
        let library = self.catalog.borrow().loaded().find(|library| library.sequence == sequence).cloned();
        let library = library.ok_or(Error::fixed(ErrorKind::Stale, "that library is not loaded"))?;
        self.run_queue();
        let is_its = |script: u32| ScriptId(script).library() == library.slot as usize;
        for script in &library.scripts {
            let started = script.roster.instances(&self.heap).map(|data| self.heap.bytes.u32(data + INSTANCE_SLOT));
            for index in started.collect::<Vec<u32>>() {
                self.deliver_as(0, 0, || self.stop(&self.catalog.borrow(), index));
            }
        }
        for index in 1..=self.instances.slots.ever_used() {
            let slot = &self.instances.slots[index];
            if slot.phase.get() != instances::FREE && is_its(slot.script.get()) {
                self.remove_instance(&self.catalog.borrow(), index);
            }
        }
        for line in [&self.queue.now, &self.queue.next_frame] {
            self.queue.retain(line, |entry| {
                if is_its(entry.source_script.get()) {
                    entry.source_script.set(ScriptId::NONE.0);
                }
                match entry.kind.get() {
                    queue::BROADCAST | queue::TO_OBJECT => true,
                    queue::DESPAWN_ON_OBJECT => !is_its(entry.subject.get()),
                    _ => self.instances.find(Instance(entry.target.get())).is_some(),
                }
            });
        }
        let catalog = &mut *self.catalog.borrow_mut();
        catalog.libraries[library.slot as usize] = None;
        catalog.resumes[library.slot as usize].clear();
        catalog.audiences.iter_mut().for_each(|audience| audience.forget(&library));
        for script in &library.manifest().scripts {
            catalog.scripts.entry(&script.name).get_or_insert_default().retain(|id| !is_its(id.0));
        }
        self.release_globals(catalog, &library.manifest().globals);
        Ok(())
    }

    /// Binds a native for the libraries that are loaded and those to come.
    pub(crate) fn add_binding(&self, name: &str, binding: Binding) -> Result<(), Error> {
        let catalog = &mut *self.catalog.borrow_mut();
        for library in catalog.loaded() {
            let native = library.manifest().natives.iter().find(|native| native.name == name);
            if let Some(problem) = native.and_then(|native| binding_problem(&library.program, native, Some(&binding))) {
                return Err(Error::new(ErrorKind::Mismatch, problem));
            }
        }
        *catalog.bindings.entry(name) = Some(Rc::new(binding));
        catalog.loaded().for_each(|library| link_natives(catalog, library));
        Ok(())
    }

    /// The number of an event that the host posts. Its signature is checked now, and at every later load.
    pub(crate) fn declare_event(&self, name: &str, signature: &str) -> Result<u32, Error> {
        let catalog = &mut *self.catalog.borrow_mut();
        if let Some((who, other)) = self.event_in_use(catalog, name).filter(|&(_, other)| other != signature) {
            let message = format!("the host declares the event `{name}` as `{signature}`, but {who} has `{other}`");
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let number = self.number_event(catalog, name, signature);
        if !catalog.hosts_events.contains(&number) {
            catalog.hosts_events.push(number);
        }
        Ok(number)
    }

    /// Fills a heap block with an image from a library's constants.
    pub(crate) fn write_image(&self, context: &ContextBlock, image: Image, block: u32, size: u32) {
        self.heap.bytes.edit(block, size, |bytes| {
            let (start, rest) = bytes.split_at_mut(image.len as usize);
            start.copy_from_slice(context.constant(image.offset, image.len));
            rest.fill(0);
        });
    }

    /// Finds a slot for the program, or lists everything that keeps it from loading.
    fn check_fit(&self, program: &Program) -> Result<usize, Error> {
        let (catalog, manifest) = (&*self.catalog.borrow(), program.manifest());
        let binding = |native: &manifest::Native| catalog.bindings.get(&native.name).map(Rc::as_ref);
        let mut problems: Vec<String> =
            manifest.natives.iter().filter_map(|native| binding_problem(program, native, binding(native))).collect();
        let mut compare = |what: &str, name: &str, declared: &str, who: &str, other: Option<&str>| {
            problems.extend(
                other.filter(|&other| other != declared).map(|other| mismatch(what, name, declared, who, other)),
            );
        };
        for event in manifest.events.iter().filter(|event| event.kind == EventKind::Shared) {
            let (name, declared) = (&event.name, &manifest.types[event.payload].signature);
            let (who, other) = self.event_in_use(catalog, name).unzip();
            compare("event", name, declared, who.unwrap_or_default(), other);
        }
        for global in &manifest.globals {
            let other = catalog.globals.get(&global.name).map(|shared| shared.signature.as_str());
            compare("global", &global.name, &manifest.types[global.ty].signature, "a loaded library", other);
        }
        let is_too_large =
            |event: &&manifest::Event| manifest.types[event.payload].size + 32 > self.config.large_event_bytes;
        problems.extend(
            manifest
                .events
                .iter()
                .filter(is_too_large)
                .map(|event| format!("the event `{}` is larger than the config's large_event_bytes", event.name)),
        );
        let slot = catalog.libraries.iter().position(Option::is_none).unwrap_or(catalog.libraries.len());
        if slot >= library::MAX_LIBRARIES || manifest.scripts.len() >= library::MAX_SCRIPTS {
            problems.push("a world holds at most 4,095 libraries of at most 1,048,575 scripts each".into());
        }
        if problems.is_empty() { Ok(slot) } else { Err(Error::new(ErrorKind::Load, problems.join("\n"))) }
    }

    /// Who has declared an event and still relies on it, and its signature.
    fn event_in_use(&self, catalog: &Catalog, name: &str) -> Option<(&'static str, &str)> {
        let number = *catalog.events.get(name)?;
        let library = || catalog.loaded().any(|library| library.events.contains(&number)).then_some("a loaded library");
        let who = catalog.hosts_events.contains(&number).then_some("the host").or_else(library)?;
        Some((who, &self.mailbox.event(number).ok()?.signature))
    }

    fn number_event(&self, catalog: &mut Catalog, name: &str, signature: &str) -> u32 {
        let is_same = |number: &u32| self.mailbox.event(*number).is_ok_and(|known| known.signature == signature);
        catalog.events.get(name).copied().filter(is_same).unwrap_or_else(|| {
            let number = self.mailbox.declare(EventType {
                name: name.into(),
                signature: signature.into(),
                payload: OnceLock::new(),
            });
            *catalog.events.entry(name) = Some(number);
            number
        })
    }

    fn number_events(&self, catalog: &mut Catalog, manifest: &Manifest) -> Vec<u32> {
        let numbers = manifest.events.iter().enumerate().map(|(index, event)| {
            library::private_event_number(event.kind, index).unwrap_or_else(|| {
                let number = self.number_event(catalog, &event.name, &manifest.types[event.payload].signature);
                _ = self
                    .mailbox
                    .event(number)
                    .map(|known| known.payload.get_or_init(|| (manifest.types.clone(), event.payload)));
                number
            })
        });
        let numbers = numbers.collect();
        catalog.audiences.resize_with(self.mailbox.event_count(), Default::default);
        numbers
    }

    fn share_globals(&self, catalog: &mut Catalog, manifest: &Manifest, context: &ContextBlock) -> Result<(), Error> {
        for (index, global) in manifest.globals.iter().enumerate() {
            let (signature, size) = (&manifest.types[global.ty].signature, manifest.types[global.ty].size);
            let block = match catalog.globals.get(&global.name) {
                Some(shared) => shared.block,
                None => {
                    let Some(block) = self.heap.allocate(size) else {
                        self.release_globals(catalog, &manifest.globals[..index]);
                        return Err(
                            Error::HEAP_FULL.about(format_args!("the global `{}` needs {size} bytes", global.name))
                        );
                    };
                    self.write_image(context, global.initial, block, size);
                    block
                }
            };
            let fresh = || SharedGlobal { signature: signature.clone(), block, size, users: 0 };
            catalog.globals.entry(&global.name).get_or_insert_with(fresh).users += 1;
            context.set_global(index as u32, self.heap.bytes.address(block, size));
        }
        Ok(())
    }

    fn release_globals(&self, catalog: &mut Catalog, globals: &[manifest::Global]) {
        for global in globals {
            let entry = catalog.globals.entry(&global.name);
            entry.iter_mut().for_each(|shared| shared.users -= 1);
            if let Some(unused) = entry.take_if(|shared| shared.users == 0) {
                self.heap.free(unused.block, unused.size);
            }
        }
    }
}

fn mismatch(what: &str, name: &str, declared: &str, who: &str, other: &str) -> String {
    format!("the {what} `{name}` is `{declared}` in the scripts, but {who} has `{other}`")
}

fn binding_problem(program: &Program, native: &manifest::Native, binding: Option<&Binding>) -> Option<String> {
    let (name, declared) = (&native.name, native.signature(&program.manifest().types));
    match binding {
        None if native.has_body => None,
        None => Some(format!("the native `{name}{declared}` has no body, and the host has bound nothing to it")),
        Some(binding) if binding.cancel.is_some() != native.action_result.is_some() => {
            let (own, bound) = if binding.cancel.is_some() { ("no", "one") } else { ("an", "a function") };
            Some(format!("the native `{name}` is {own} action in the scripts, but the host has bound it as {bound}"))
        }
        Some(Binding { signature: Some(bound), .. }) if *bound != declared => {
            Some(mismatch("native", name, &declared, "the host", bound))
        }
        Some(binding) if !binding.passes_like(native, &program.manifest().types) => {
            Some(format!("a `Value` that the native `{name}` takes or gives has the wrong `SIZE` or `Passing`"))
        }
        Some(Binding { packed: None, .. }) if !program.code().calls_natives_directly() => {
            Some(format!("the interpreter cannot call the C function bound to `{name}`"))
        }
        Some(_) => None,
    }
}

fn link_natives(catalog: &Catalog, library: &Library) {
    let natives = &library.manifest().natives;
    let bindings: Vec<_> = natives.iter().map(|native| catalog.bindings.get(&native.name).cloned()).collect();
    for (index, (native, binding)) in natives.iter().zip(&bindings).enumerate() {
        let slot = match binding {
            None => NativeSlot { function: null(), user: null_mut() },
            Some(binding) => binding.direct.unwrap_or(NativeSlot {
                function: library.program.code().entry(native.adapter) as *const _,
                user: library.context.address().cast(),
            }),
        };
        library.context.set_native(index as u32, slot);
    }
    library.bindings.replace(bindings);
}
