//! Reserving, storing and restoring the saved variables of an instance. None of it allocates.

use super::records::Record;
use crate::packed::{Description, Reader, pack, unpack_unchanged};
use crate::program::abi::GUID_MARK;
use crate::program::manifest::{Manifest, Member, Script};
use crate::run::library::{Library, ScriptId};
use crate::stage::Stage;
use crate::state::paths;
use crate::value::{Name, Object};

/// A saved variable or state of a script.
pub(crate) struct SavedMember {
    pub member: u32,
    pub size: u32,
    pub description: Vec<u8>,
    pub key: u64,
}

impl SavedMember {
    pub fn all_of(manifest: &Manifest, script: &Script) -> Vec<SavedMember> {
        let mut all = Vec::new();
        for (member, info) in (0..).zip(&script.members).filter(|(_, info)| info.kind.is_saved()) {
            let description = Description::encode(&script.name, info, &manifest.types);
            let (size, key) = (manifest.types[info.ty].size, Name::of_bytes(&description).0);
            all.push(SavedMember { member, size, description, key });
        }
        all
    }
}

impl Stage {
    /// Makes sure that each saved member of a script has a record under an object's GUID, or else its path.
    pub(crate) fn reserve_saved(&self, saved: &[SavedMember], on: Object) -> bool {
        let Some(path) = self.objects.key_of(on) else { return true };
        saved.iter().all(|saved| self.reserve_record(path, saved).is_some())
    }

    /// A record from a save game has only the room that its value takes, and is moved to one that can take any.
    pub(super) fn reserve_record(&self, path: u32, saved: &SavedMember) -> Option<Record<'_>> {
        let found = self.find_record(path, saved.key);
        if let Some(found) = found.filter(|found| found.room() >= saved.size) {
            return Some(found);
        }
        let record = self.new_record(&saved.description, saved.size)?;
        record.attach(path);
        if let Some(small) = found {
            record.copy_from(small);
            small.remove_from(path);
        }
        Some(record)
    }

    /// States are stored before they are left, and variables after `Stop`.
    pub(crate) fn store_saved(&self, library: &Library, index: u32, states: bool) {
        for (saved, member, value) in self.saved_members(library, index) {
            let path = self.objects.key_of(self.self_of(index)).filter(|_| member.kind.is_state() == states);
            if let Some(mut record) = path.and_then(|path| self.find_record(path, saved.key)) {
                record.clear();
                pack(&library.manifest().types, member.ty, self.heap.bytes.view(value, saved.size), &mut record);
            }
        }
    }

    /// Gives a member its stored value, if it is saved and has one.
    pub(crate) fn restore_saved(&self, library: &Library, index: u32, wanted: u32) -> Option<()> {
        let (saved, member, value) = self.saved_members(library, index).find(|(saved, ..)| saved.member == wanted)?;
        let record = self.stored_record(self.self_of(index), saved.key)?;
        // The host may touch the variable while it is asked for objects, so that comes first.
        for key in record.object_paths().map(|key| paths::text_of(&self.heap, key)) {
            _ = if key.starts_with(GUID_MARK) { self.resolved("", key) } else { self.resolved(key, "") };
        }
        let object = |number: u32| self.objects.at_path(&self.heap, record.object_path(number)).unwrap_or_default();
        self.heap.bytes.edit(value, saved.size, |room| {
            room.fill(0);
            unpack_unchanged((&library.manifest().types, member.ty), &mut Reader(record.value()), &object, room)
        })
    }

    /// A value from before the object had a GUID is under its path, and is moved.
    fn stored_record(&self, on: Object, key: u64) -> Option<Record<'_>> {
        let record = self.find_record(self.objects.key_of(on)?, key)?;
        if !record.is_filled() {
            let path = self.objects.path_of(on)?;
            let older = self.find_record(path, key).filter(|older| older.is_filled())?;
            record.copy_from(older);
            older.remove_from(path);
        }
        Some(record)
    }

    /// Each with the heap offset of its value.
    pub(super) fn saved_members<'a>(
        &self,
        library: &'a Library,
        index: u32,
    ) -> impl Iterator<Item = (&'a SavedMember, &'a Member, u32)> + use<'a> {
        let slot = &self.instances.slots[index];
        let (script, data) = (ScriptId(slot.script.get()).index(), slot.data.get());
        library.scripts[script].saved.iter().map(move |saved| {
            let member = &library.declared(script).members[saved.member as usize];
            (saved, member, data + member.offset)
        })
    }
}
