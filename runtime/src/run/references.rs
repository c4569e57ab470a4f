//! Objects by path and by GUID: adding them, asking the host for them, and keeping each `@` reference on its own.
//!
//! A `guid` here is marked as in [`Address`](crate::program::manifest::Address), or empty.

use super::library::Library;
use crate::error::{Error, ErrorKind};
use crate::program::abi::{GUID_MARK, MAX_GUID_BYTES, MAX_PATH_BYTES};
use crate::program::manifest::Reference;
use crate::recording::{Deed, Sight};
use crate::stage::Stage;
use crate::state::paths;
use crate::value::{Object, Text};
use crate::world::World;
use std::fmt::Write;

impl Stage {
    /// Makes an object known under a path, with the host's own id for it. The path may be empty.
    ///
    /// Each `@path` in a script gives this object from now on.
    pub fn add_object(&self, path: &str, id: u64) -> Result<Object, Error> {
        self.added(path, "", id)
    }

    /// The same for an object that has a GUID, of up to 128 bytes. Scripts that were compiled with it find the object
    /// whatever its path is now, and so do save games.
    pub fn add_object_with_guid(&self, path: &str, guid: &str, id: u64) -> Result<Object, Error> {
        let mut marked = Text::<{ MAX_GUID_BYTES as usize + 1 }>::default();
        let too_long = |_| Error::fixed(ErrorKind::InvalidArgument, "the GUID is longer than 128 bytes");
        write!(marked, "{GUID_MARK}{guid}").map_err(too_long)?;
        self.added(path, if guid.is_empty() { "" } else { &marked }, id)
    }

    /// Gives an object that has a GUID another path, when it has been moved or renamed. The path may be empty.
    pub fn move_object(&self, object: Object, path: &str) -> Result<(), Error> {
        self.objects.live(object).ok_or(Error::STALE_OBJECT)?;
        let has_no_guid =
            Error::fixed(ErrorKind::InvalidArgument, "an object with no GUID is saved by its path, and keeps it");
        self.objects.guid_of(object).ok_or(has_no_guid)?;
        if self.path(object).unwrap_or_default() != path {
            self.require_free(path, "")?;
            self.objects.rename(&self.heap, object, path)?;
            self.note(Deed::MoveObject { object: object.0, path });
            self.update_references_to(path);
        }
        Ok(())
    }

    /// The object at a path, if it has been added or the [`Host`](crate::Host) resolves it.
    pub fn object_at(&self, path: &str) -> Result<Option<Object>, Error> {
        if self.objects.find(&self.heap, path).is_none() { self.asked_for(path, "") } else { self.resolved(path, "") }
    }

    /// The path of an object that has one. A destroyed object keeps it until the queue has run.
    pub fn path(&self, object: Object) -> Option<&str> {
        self.objects.path_of(object).map(|path| paths::text_of(&self.heap, path))
    }

    /// Its GUID, likewise.
    pub fn guid(&self, object: Object) -> Option<&str> {
        self.objects.guid_of(object).map(|guid| unmarked(paths::text_of(&self.heap, guid)))
    }

    pub(crate) fn added(&self, path: &str, guid: &str, id: u64) -> Result<Object, Error> {
        self.new_object(path, guid, id).inspect(|_| self.note(Deed::AddObject { path, guid, id }))
    }

    /// As [`resolved`](Self::resolved), when it is the host that asks.
    pub(crate) fn asked_for(&self, path: &str, guid: &str) -> Result<Option<Object>, Error> {
        self.note(Deed::Resolve { path, guid });
        self.resolved(path, guid)
    }

    /// The host is asked if the world does not know the object.
    pub(crate) fn resolved(&self, path: &str, guid: &str) -> Result<Option<Object>, Error> {
        if path.len() + guid.len() > 0 && self.identified(path, guid).is_none() {
            let (guid_alone, shown) = (unmarked(guid), if path.is_empty() { unmarked(guid) } else { path });
            let id = self
                .call_host(|host| self.seen(Sight::Resolve(shown, host.resolve_with_guid(self, path, guid_alone))))
                .flatten();
            // The host may have added it meanwhile, and an object with another GUID may have its path.
            let is_free = |text: &str| self.objects.find(&self.heap, text).is_none();
            if let Some(id) = id.filter(|_| is_free(path) && is_free(guid)) {
                self.new_object(path, guid, id)?;
            }
        }
        Ok(self.identified(path, guid))
    }

    /// Points a library's reference at the object that is there now, if there is one.
    pub(crate) fn update_reference(&self, library: &Library, reference: &Reference) {
        match self.identified(&reference.to.path, &reference.to.guid) {
            Some(_) if self.delivering.get() => {
                self.has_new_references.set(true);
                self.note_held_change();
            }
            Some(object) => library.context.set_reference(reference, object),
            None => {}
        }
    }

    pub(crate) fn resolve_references(&self) -> Result<(), Error> {
        let libraries: Vec<_> = self.catalog().in_order().cloned().collect();
        for library in libraries {
            for reference in &library.manifest().constants.references {
                let object = self.resolved(&reference.to.path, &reference.to.guid)?;
                library.context.set_reference(reference, object.unwrap_or_default());
            }
        }
        Ok(())
    }

    /// One that was added by its path alone takes the GUID, unless saved variables may be reserved under that path.
    fn identified(&self, path: &str, guid: &str) -> Option<Object> {
        let object = self.objects.find_either(&self.heap, path, guid)?;
        if self.objects.guid_of(object).is_none() && self.objects.live(object)?.first_instance.get() == 0 {
            self.objects.give_guid(&self.heap, object, guid);
        }
        Some(object)
    }

    fn update_references_to(&self, text: &str) {
        for library in self.catalog().loaded() {
            if let Some(reference) = library.manifest().reference(text) {
                self.update_reference(library, reference);
            }
        }
    }

    fn require_free(&self, path: &str, guid: &str) -> Result<(), Error> {
        let is_taken = |text: &str| self.objects.find(&self.heap, text).is_some();
        let problem = match () {
            () if path.len() > MAX_PATH_BYTES as usize => "is longer than 1,024 bytes",
            () if path.starts_with(GUID_MARK) => "starts with a zero byte",
            () if is_taken(path) => "already has an object",
            () if is_taken(guid) => "comes with the GUID of another object",
            () => "",
        };
        if problem.is_empty() {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::InvalidArgument, format!("the path `{path}` {problem}")))
        }
    }

    fn new_object(&self, path: &str, guid: &str, id: u64) -> Result<Object, Error> {
        self.require_free(path, guid)?;
        let object = self.objects.add(&self.heap, path, guid, id)?;
        self.update_references_to(guid);
        self.update_references_to(path);
        Ok(object)
    }
}

impl World {
    /// Asks the host again for each `@` reference that has no object, as after a level has streamed in or out. One that
    /// still has none is `none` afterwards. A placed script gets the objects that its params have lacked.
    pub fn resolve_references(&mut self) -> Result<(), Error> {
        self.note(Deed::ResolveReferences);
        self.run(Stage::resolve_references)?;
        self.complete_placed_params()
    }
}

fn unmarked(guid: &str) -> &str {
    guid.get(1..).unwrap_or_default()
}
