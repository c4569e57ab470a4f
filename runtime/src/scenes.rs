//! Starting the scripts that a scene places, and following its edits over a reload.
//!
//! All of it is done with the calls that a host would make, so a recording needs nothing of the scenes.

use crate::changes::{ChangeKind, Changes};
use crate::error::{Error, ErrorKind};
use crate::program::manifest::Address;
use crate::program::placements::{Given, Placement, Scene};
use crate::program::types::TypeInfo;
use crate::run::by_name::SmallMap;
use crate::run::library::Library;
use crate::stage::Stage;
use crate::state::queue;
use crate::value::{Argument, Instance, Name, Object, Value};
use crate::world::{LibraryId, World};

/// A param's value, with its objects found.
#[derive(Default)]
struct Filled<'a> {
    start: &'a [u8],
    objects: Vec<(u32, Object)>,
}

/// What makes a placement the same in another version of its scene.
type Identity<'a> = (&'a str, &'a str, u32);

impl World {
    /// Says that a scene has streamed in: it [resolves references](Self::resolve_references), and queues the start of
    /// each script that the scene places. The name is its file's path in the project; `None` stands for all of them.
    ///
    /// It passes over an object that is not there or has the script already, so after an error it can be called again.
    pub fn start_scene(&mut self, library: LibraryId, scene: Option<&str>) -> Result<(), Error> {
        self.start_scene_as(queue::SPAWN, library, scene)
    }

    /// The same, with spawns that are [not urgent](Stage::spawn_not_urgent).
    pub fn start_scene_not_urgent(&mut self, library: LibraryId, scene: Option<&str>) -> Result<(), Error> {
        self.start_scene_as(queue::SPAWN_NOT_URGENT, library, scene)
    }

    fn start_scene_as(&mut self, kind: u8, id: LibraryId, name: Option<&str>) -> Result<(), Error> {
        let library = self.library(id.0)?;
        let (scenes, is_chosen) =
            (library.manifest().scenes(), |scene: &&Scene| name.is_none_or(|name| name == scene.name));
        if let Some(name) = name.filter(|_| !scenes.iter().any(|scene| is_chosen(&scene))) {
            let all: Vec<&str> = scenes.iter().map(|scene| scene.name.as_str()).collect();
            let all = if all.is_empty() { "it has none".into() } else { format!("it has `{}`", all.join("`, `")) };
            return Err(Error::new(ErrorKind::NotFound, format!("the program has no scene named `{name}`; {all}")));
        }
        self.resolve_references()?;
        if !self.started_scenes.contains(&started(id, name)) {
            self.started_scenes.push(started(id, name));
        }
        for scene in scenes.iter().filter(is_chosen) {
            scene.names.iter().for_each(|text| _ = self.add_name(text));
            for placement in &scene.placements {
                let Placement { script, on: Address { path, .. }, .. } = placement;
                self.place(kind, &library, placement)
                    .map_err(|error| error.about(format_args!("placing `{script}` on `{path}`")))?;
            }
        }
        Ok(())
    }

    /// Gives running placements the objects that have come since they started.
    pub(crate) fn complete_placed_params(&self) -> Result<(), Error> {
        let libraries: Vec<_> =
            self.catalog().in_order().filter(|_| !self.started_scenes.is_empty()).cloned().collect();
        for library in &libraries {
            for placement in self.started_scenes_of(library).iter().flat_map(|scene| &scene.placements) {
                let Some(instance) = self.placed_instance(library, placement) else { continue };
                let mut with_objects = placement.params.iter().filter(|param| !param.objects.is_empty());
                with_objects.try_for_each(|param| self.complete_param(instance, param))?;
            }
        }
        Ok(())
    }

    fn started_scenes_of(&self, library: &Library) -> Vec<Scene> {
        let has_started =
            |name: Option<&str>| self.started_scenes.contains(&started(LibraryId(library.sequence), name));
        Vec::from_iter(
            library.manifest().scenes().into_iter().filter(|scene| has_started(None) || has_started(Some(&scene.name))),
        )
    }

    /// In the scenes that have been started: starts what is new, stops what is gone, and sets the params that differ.
    pub(crate) fn follow_scenes(&mut self, id: LibraryId, old: &Library, changes: &mut Changes) -> Result<(), Error> {
        let new = self.library(id.0)?;
        if self.started_scenes.is_empty() || old.manifest().scenes == new.manifest().scenes {
            return Ok(());
        }
        let [before, now] = [old, &new].map(|library| self.started_scenes_of(library));
        now.iter().flat_map(|scene| &scene.names).for_each(|text| _ = self.add_name(text));
        let [before, now] = [&before, &now].map(|scenes| scenes.iter().flat_map(|scene| &scene.placements));
        let mut unmatched: SmallMap<Identity<'_>, _> = before.clone().map(|was| (was.identity(), was)).collect();
        let now = Vec::from_iter(now.map(|placement| (placement, unmatched.remove(&placement.identity()))));
        let mut report = |kind: ChangeKind, subject: &str, placement: &Placement, outcome: Result<bool, Error>| {
            let (kind, reason, count) = match outcome {
                Ok(is_done) => (kind, String::new(), is_done.into()),
                Err(error) => (ChangeKind::Dropped, error.to_string(), 1),
            };
            changes.add(kind, &placement.script, format_args!("{subject}"), &reason, count);
        };
        // One that is only named another way now, as when its object has been given a GUID, goes on.
        let running = |placement: &Placement| self.placed_instance(&new, placement);
        let claimed: SmallMap<u64, ()> =
            now.iter().filter_map(|(placement, _)| Some((running(placement)?.0, ()))).collect();
        let gone = before.filter(|was| unmatched.contains_key(&was.identity()));
        let gone = Vec::from_iter(gone.filter_map(|was| Some((was, running(was)?))));
        for (was, instance) in gone.into_iter().filter(|(_, instance)| !claimed.contains_key(&instance.0)) {
            report(ChangeKind::Dropped, "a placement", was, self.despawn(instance).map(|()| true));
        }
        for (placement, was) in now {
            match was {
                None => report(ChangeKind::Added, "a placement", placement, self.place(queue::SPAWN, &new, placement)),
                Some(was) => {
                    report(ChangeKind::Reset, "the placed params", placement, self.set_params(&new, was, placement))
                }
            }
        }
        Ok(())
    }
}

/// What a world keeps of a call that starts scenes.
fn started(library: LibraryId, scene: Option<&str>) -> u64 {
    Name::new(scene.unwrap_or_default()).0 ^ library.0
}

impl Stage {
    /// Says whether it has queued a start.
    fn place(&self, kind: u8, library: &Library, placement: &Placement) -> Result<bool, Error> {
        let on = self.asked_for(&placement.on.path, &placement.on.guid)?;
        let Some(on) = on.filter(|_| self.placed_instance(library, placement).is_none()) else { return Ok(false) };
        let values: Vec<Filled<'_>> =
            placement.params.iter().map(|param| self.filled(param)).collect::<Result<_, _>>()?;
        let params = placement.params.iter().zip(&values).map(|(param, value)| (&*param.name, value as &dyn Argument));
        let Some(script) = self.script_in(library, &placement.script) else { return Ok(false) };
        self.spawn_script(kind, library.script_id(script), on, params).map(|_| true)
    }

    /// Says whether any differed.
    fn set_params(&self, library: &Library, was: &Placement, now: &Placement) -> Result<bool, Error> {
        let running = self.placed_instance(library, now).zip(self.script_in(library, &now.script));
        let Some((instance, script)) = running.filter(|_| was.params != now.params) else { return Ok(false) };
        for param in now.params.iter().filter(|param| !was.params.contains(param)) {
            self.write_member(instance, &param.name, &self.filled(param)?)?;
        }
        let (manifest, has) =
            (library.manifest(), |of: &Placement, name: &str| of.params.iter().any(|own| own.name == name));
        let script = &manifest.scripts[script as usize];
        let image = library.context.constant(script.image.offset, script.image.len);
        for param in script.members.iter().filter(|member| has(was, &member.name) && !has(now, &member.name)) {
            let default = image.get(param.offset as usize..).unwrap_or_default();
            let start = &default[..default.len().min(manifest.types[param.ty].size as usize)];
            param
                .kind
                .is_param()
                .then(|| self.write_member(instance, &param.name, &Filled { start, ..Filled::default() }))
                .transpose()?;
        }
        Ok(true)
    }

    fn complete_param(&self, instance: Instance, param: &Given) -> Result<(), Error> {
        // An instance that has yet to start has just been given what there is.
        let Ok(value) = self.read_member(instance, &param.name, |_, bytes| Ok(bytes.to_vec())) else { return Ok(()) };
        let mut objects = Vec::new();
        for (offset, to) in &param.objects {
            if self.objects.live(Object::read(&value[*offset as usize..])).is_none() {
                objects.extend(self.asked_for(&to.path, &to.guid)?.map(|object| (*offset, object)));
            }
        }
        if objects.is_empty() {
            Ok(())
        } else {
            self.write_member(instance, &param.name, &Filled { start: &value, objects })
        }
    }

    fn filled<'a>(&self, given: &'a Given) -> Result<Filled<'a>, Error> {
        let find =
            |(offset, to): &(u32, Address)| Ok((*offset, self.asked_for(&to.path, &to.guid)?.unwrap_or_default()));
        Ok(Filled { start: &given.start, objects: given.objects.iter().map(find).collect::<Result<_, Error>>()? })
    }

    pub(crate) fn script_in(&self, library: &Library, name: &str) -> Option<u32> {
        let catalog = self.catalog();
        let id = catalog.scripts.get(name)?.iter().find(|id| id.library() == library.slot as usize)?;
        Some(id.index() as u32)
    }

    fn placed_instance(&self, library: &Library, placement: &Placement) -> Option<Instance> {
        let object = self.objects.find_either(&self.heap, &placement.on.path, &placement.on.guid)?;
        let script = library.script_id(self.script_in(library, &placement.script)?);
        let instances = self.instances.on_object(self.objects.live(object)?);
        let mut staying = instances.filter(|(_, slot)| slot.script.get() == script.0 && slot.doomed.get() == 0);
        staying.nth(placement.repeat as usize).map(|(index, _)| self.instances.handle(index))
    }
}

impl Placement {
    fn identity(&self) -> Identity<'_> {
        (self.on.key(), &self.script, self.repeat)
    }
}

impl Argument for Filled<'_> {
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        let misfit = || Error::new(ErrorKind::Mismatch, format!("the placed value is no `{}`", info.signature));
        room.fill(0);
        room.get_mut(..self.start.len()).ok_or_else(misfit)?.copy_from_slice(self.start);
        for (offset, object) in &self.objects {
            object.write(room.get_mut(*offset as usize..*offset as usize + Object::SIZE).ok_or_else(misfit)?);
        }
        Ok(())
    }
}
