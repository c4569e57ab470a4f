//! Loading and unloading a program: checking it against the world, and binding its names.

use super::context::ContextBlock;
use super::library::{self, Catalog, Library, ScriptId, SharedGlobal};
use super::mailbox::EventType;
use crate::changes::Changes;
use crate::error::{Error, ErrorKind};
use crate::natives::Binding;
use crate::program::Program;
use crate::program::abi::{INSTANCE_SLOT, NativeSlot};
use crate::program::manifest::{self, EventKind, Image, Manifest};
use crate::program::types::{Type, Types};
use crate::recording::Deed;
use crate::stage::Stage;
use crate::state::queue;
use crate::value::{Instance, Name};
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

impl Stage {
    /// Loads a program whole or not at all. It gives its sequence number, and what became of its saved variables.
    pub(crate) fn load(&self, program: &Program) -> Result<(u64, Changes), Error> {
        let (manifest, slot) = (program.manifest(), self.check_fit(program, None)?);
        let (sequence, mut changes) = (self.catalog().loads + 1, Changes::default());
        self.note_program(program, Deed::Load(sequence));
        let context = ContextBlock::new(self, program)?;
        for reference in &manifest.constants.references {
            context
                .set_reference(reference, self.resolved(&reference.to.path, &reference.to.guid)?.unwrap_or_default());
        }
        let catalog = &mut *self.catalog.borrow_mut();
        self.share_globals(catalog, manifest, &context)?;
        let events = self.number_events(catalog, manifest, &|ty| (manifest.types.clone(), ty));
        let library = Library::new(slot as u32, sequence, program, context, events);
        catalog.loads = sequence;
        catalog.add(&library);
        self.link(catalog, &library);
        if let Some(adopt) = self.adopt_on_load.get() {
            adopt(self, catalog, &library, &mut changes);
        }
        Ok((sequence, changes))
    }

    pub(crate) fn library(&self, sequence: u64) -> Result<Rc<Library>, Error> {
        let library = self.catalog().loaded().find(|library| library.sequence == sequence).cloned();
        library.ok_or(Error::fixed(ErrorKind::Stale, "that library is not loaded"))
    }

    /// Runs the queue, stops a library's instances, drops what is queued for them, and forgets it.
    pub(crate) fn unload(&self, sequence: u64) -> Result<(), Error> {
        let library = self.library(sequence)?;
        self.note(Deed::Unload(sequence));
        self.expect_orphans();
        self.run_queue();
        let is_its = |script: u32| ScriptId(script).library() == library.slot as usize;
        for script in &library.scripts {
            let started = script.roster.instances(&self.heap).map(|data| self.heap.bytes.u32(data + INSTANCE_SLOT));
            for index in started.collect::<Vec<u32>>() {
                self.deliver_as(0, 0, || self.stop(&self.catalog(), index));
            }
        }
        for (index, _) in self.instances.existing().filter(|(_, slot)| is_its(slot.script.get())) {
            self.remove_instance(&self.catalog(), index);
        }
        self.renumber_scripts(&|id| if is_its(id.0) { ScriptId::NONE } else { id });
        self.queue.retain_all(&mut |entry| match entry.kind.get() {
            queue::BROADCAST | queue::TO_OBJECT | queue::DESPAWN_ON_OBJECT => true,
            _ => self.instances.find(Instance(entry.target.get())).is_some(),
        });
        let catalog = &mut *self.catalog.borrow_mut();
        catalog.remove(&library);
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
        self.note(Deed::Bind { name, is_action: binding.cancel.is_some() });
        *catalog.bindings.entry(name) = Some(Rc::new(binding));
        catalog.loaded().for_each(|library| self.link(catalog, library));
        Ok(())
    }

    /// Binds or unbinds a native for the programs to come alone, so that it may have another form in those.
    pub(crate) fn rebind(&self, name: &str, binding: Option<Binding>) {
        self.note(Deed::Rebind { name, is_action: binding.as_ref().map(|binding| binding.cancel.is_some()) });
        *self.catalog.borrow_mut().bindings.entry(name) = binding.map(Rc::new);
    }

    /// The number of an event that the host posts. Its signature is checked now, and at every later load.
    pub(crate) fn declare_event(&self, name: &str, signature: &str) -> Result<u32, Error> {
        let catalog = &mut *self.catalog.borrow_mut();
        if let Some((who, other)) = self.event_in_use(catalog, name, None).filter(|&(_, other)| other != signature) {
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
    pub(crate) fn check_fit(&self, program: &Program, replaced: Option<&Library>) -> Result<usize, Error> {
        let (catalog, manifest) = (&*self.catalog(), program.manifest());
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
            let (who, other) = self.event_in_use(catalog, name, replaced).unzip();
            compare("event", name, declared, who.unwrap_or_default(), other);
        }
        for global in &manifest.globals {
            let other = catalog.global_of_others(&global.name, replaced).map(|shared| shared.signature.as_str());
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
        if slot >= library::MAX_LIBRARIES && replaced.is_none() || manifest.scripts.len() >= library::MAX_SCRIPTS {
            problems.push("a world holds at most 4,095 libraries of at most 1,048,575 scripts each".into());
        }
        if problems.is_empty() { Ok(slot) } else { Err(Error::new(ErrorKind::Load, problems.join("\n"))) }
    }

    /// Who has declared an event and still relies on it, and its signature.
    fn event_in_use(&self, catalog: &Catalog, name: &str, but: Option<&Library>) -> Option<(&'static str, &str)> {
        let number = *catalog.events.get(name)?;
        let mut others = catalog.loaded().filter(|library| but.is_none_or(|but| but.slot != library.slot));
        let library = || others.any(|library| library.events.contains(&number)).then_some("a loaded library");
        let who = catalog.hosts_events.contains(&number).then_some("the host").or_else(library)?;
        Some((who, &self.mailbox.event(number).ok()?.signature))
    }

    fn number_event(&self, catalog: &mut Catalog, name: &str, signature: &str) -> u32 {
        let is_same = |number: &u32| self.mailbox.event(*number).is_ok_and(|known| known.signature == signature);
        // One that is changed back gets its earlier number.
        let known = catalog
            .events
            .get(name)
            .and_then(|&last| std::iter::once(last).chain(1..self.mailbox.event_count() as u32).find(is_same));
        let number = known.unwrap_or_else(|| {
            let (name, key) = (name.into(), Name::new(signature).0);
            self.mailbox.declare(EventType { name, signature: signature.into(), key, payload: OnceLock::new() })
        });
        *catalog.events.entry(name).insert(number)
    }

    /// `lasting` gives a type in a table that the world keeps.
    pub(crate) fn number_events(
        &self,
        catalog: &mut Catalog,
        manifest: &Manifest,
        lasting: &dyn Fn(Type) -> (Arc<Types>, Type),
    ) -> Vec<u32> {
        let numbers = manifest.events.iter().enumerate().map(|(index, event)| {
            library::private_event_number(event.kind, index).unwrap_or_else(|| {
                let number = self.number_event(catalog, &event.name, &manifest.types[event.payload].signature);
                _ = self.mailbox.event(number).map(|known| known.payload.get_or_init(|| lasting(event.payload)));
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
                Some(shared) => shared.block.get(),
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
            let fresh = || SharedGlobal { signature: signature.clone(), block: block.into(), size, users: 0 };
            catalog.globals.entry(&global.name).get_or_insert_with(fresh).users += 1;
            context.set_global(index as u32, self.heap.bytes.address(block, size));
        }
        Ok(())
    }

    pub(crate) fn release_globals(&self, catalog: &mut Catalog, globals: &[manifest::Global]) {
        for global in globals {
            let entry = catalog.globals.entry(&global.name);
            entry.iter_mut().for_each(|shared| shared.users -= 1);
            if let Some(unused) = entry.take_if(|shared| shared.users == 0) {
                self.heap.free(unused.block.get(), unused.size);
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

impl Stage {
    /// Fills in the ways from a library's code to the host.
    pub(crate) fn link(&self, catalog: &Catalog, library: &Library) {
        let natives = &library.manifest().natives;
        let bindings: Vec<_> = natives.iter().map(|native| catalog.bindings.get(&native.name).cloned()).collect();
        library.bindings.replace(bindings);
        self.fill_native_slots(library);
        library.context.route_prints(self);
        self.profiler.borrow().iter().for_each(|profiler| profiler.linked(self, library));
    }

    pub(crate) fn fill_native_slots(&self, library: &Library) {
        let (natives, is_watched) = (&library.manifest().natives, self.is_tapped.get() || self.detour.get().is_some());
        for (index, (native, binding)) in natives.iter().zip(&*library.bindings.borrow()).enumerate() {
            let slot = match binding {
                None => NativeSlot { function: null(), user: null_mut() },
                Some(binding) => binding.direct.filter(|_| !is_watched).unwrap_or(NativeSlot {
                    function: library.program.code().entry(native.adapter) as *const _,
                    user: library.context.address().cast(),
                }),
            };
            library.context.set_native(index as u32, slot);
        }
    }
}
