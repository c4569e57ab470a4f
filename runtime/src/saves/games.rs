//! Making a save game of a world's saved variables, and putting one in their place.

use super::file::{Entry, SaveFile};
use super::records::Record;
use crate::changes::{Change, Changes};
use crate::error::{Error, ErrorKind};
use crate::packed::{Description, Sink, Token, pack, put_number};
use crate::recording::Deed;
use crate::run::library::Catalog;
use crate::stage::Stage;
use crate::state::paths;
use crate::value::Object;
use crate::world::World;
use std::collections::{BTreeMap, BTreeSet};

/// A packed value, and the paths of its objects.
struct Value<'a> {
    stage: &'a Stage,
    bytes: Vec<u8>,
    objects: Vec<&'a str>,
}

impl World {
    /// A save game: every saved variable and saved state, of running instances, stopped ones, and levels that are not
    /// loaded. The same values give the same bytes.
    pub fn save(&self) -> Vec<u8> {
        let catalog = self.catalog();
        let values = self.saved_values(&catalog);
        let descriptions: BTreeSet<&[u8]> = values.keys().map(|&(_, description)| description).collect();
        let paths = values.iter().flat_map(|((path, _), value)| value.objects.iter().chain([path]));
        let mut file = SaveFile {
            variables: descriptions
                .into_iter()
                .filter_map(|bytes| Some((bytes, Description::decode(bytes)?)))
                .collect(),
            paths: BTreeSet::from_iter(paths.copied()).into_iter().collect(),
            names: Vec::new(),
            entries: Vec::new(),
        };
        let mut names = BTreeSet::new();
        for (&(path, description), value) in &values {
            let number = |path: &&str| file.paths.partition_point(|earlier| earlier < path) as u32;
            let variable = file.variables.partition_point(|(earlier, _)| *earlier < description);
            file.variables[variable].1.walk(&value.bytes, &mut |token| {
                if let Token::Name(name) = token {
                    names.extend(catalog.names.text_of(name));
                }
            });
            let objects = value.objects.iter().map(number).collect();
            file.entries.push(Entry { path: number(&path), variable: variable as u32, objects, value: &value.bytes });
        }
        file.names.extend(names);
        file.write()
    }

    /// Puts a save game in place of all that is stored. Instances get its values as they start, so none that saves
    /// anything may be running. If this fails, the world is unchanged.
    ///
    /// It gives what became of each entry. For a script that is loaded later, [`changes`](Self::changes) says then.
    pub fn load_save(&mut self, save: &[u8]) -> Result<&[Change], Error> {
        self.changes = self.run(|stage| stage.load_save(save))?.list;
        Ok(&self.changes)
    }
}

impl Stage {
    /// By path and description. Of several instances of a script on an object, the last counts, as it would on stopping.
    fn saved_values<'a>(&'a self, catalog: &'a Catalog) -> BTreeMap<(&'a str, &'a [u8]), Value<'a>> {
        let (mut values, text) = (BTreeMap::new(), |path: u32| paths::text_of(&self.heap, path));
        for (path, record) in self.stored_records() {
            let value =
                Value { stage: self, bytes: record.value().into(), objects: record.object_paths().map(text).collect() };
            values.insert((text(path), record.description()), value);
        }
        for index in self.instances.started_in_order() {
            let (library, _) = self.script_of(catalog, index);
            let Some(path) = self.saved_as(self.self_of(index)) else { continue };
            for (saved, member, offset) in self.saved_members(library, index) {
                let mut value = Value { stage: self, bytes: Vec::new(), objects: Vec::new() };
                pack(&library.manifest().types, member.ty, self.heap.bytes.view(offset, saved.size), &mut value);
                values.insert((path, &saved.description[..]), value);
            }
        }
        values
    }

    fn saved_as(&self, object: Object) -> Option<&str> {
        self.objects.key_of(object).map(|key| paths::text_of(&self.heap, key))
    }

    pub(crate) fn load_save(&self, save: &[u8]) -> Result<Changes, Error> {
        let (file, catalog) = (SaveFile::read(save)?, self.catalog());
        self.refuse_if_any_saver_runs(&catalog)?;
        self.note(Deed::LoadSave(save));
        let (mut held, mut records) = (Vec::new(), Vec::new());
        let has_room = self.make_records(&file, &mut held, &mut records).is_some();
        if has_room {
            self.stored_records().into_iter().for_each(|(path, record)| self.empty_record(&catalog, path, record));
        }
        for (entry, record) in file.entries.iter().zip(records) {
            match has_room {
                true => self.put_record(held[entry.path as usize], record),
                false => record.free(),
            }
        }
        held.into_iter().for_each(|path| self.objects.paths.release(&self.heap, path));
        let mut changes = Changes::default();
        has_room.then(|| self.adopt_records(&catalog, None, &[], &mut changes)).ok_or(Error::HEAP_FULL)?;
        Ok(changes)
    }

    fn refuse_if_any_saver_runs(&self, catalog: &Catalog) -> Result<(), Error> {
        for (index, _) in self.instances.existing().filter(|(_, slot)| slot.has_started()) {
            let (library, script) = self.script_of(catalog, index);
            let on = self.self_of(index);
            if let Some((path, _)) = self.path(on).or(self.guid(on)).zip(self.saved_members(library, index).next()) {
                let help = "first despawn the scripts that save anything and run the queue, or unload them";
                let message = format!("cannot load a save while `{}` is running on `{path}`; {help}", script.name);
                return Err(Error::new(ErrorKind::Busy, message));
            }
        }
        Ok(())
    }

    /// Holds each path, and makes a record for each entry, as far as there is room.
    fn make_records<'a>(
        &'a self,
        file: &SaveFile<'_>,
        held: &mut Vec<u32>,
        records: &mut Vec<Record<'a>>,
    ) -> Option<()> {
        for path in &file.paths {
            held.push(self.objects.paths.intern(&self.heap, path.as_bytes())?);
        }
        for entry in &file.entries {
            let room = u32::try_from(entry.value.len() + 4 * entry.objects.len()).ok()?;
            let mut record = self.new_record(file.variables[entry.variable as usize].0, room)?;
            record.put(entry.value);
            entry.objects.iter().for_each(|&path| _ = record.add_object_path(held[path as usize]));
            records.push(record);
        }
        Some(())
    }

    /// An instance that has yet to start keeps the room that it has reserved.
    fn empty_record(&self, catalog: &Catalog, path: u32, record: Record<'_>) {
        let object = self.objects.at_path(&self.heap, path).and_then(|object| self.objects.live(object));
        let mut instances = object.into_iter().flat_map(|object| self.instances.on_object(object));
        let needs_it = |index: u32| {
            self.saved_members(self.script_of(catalog, index).0, index).any(|(saved, ..)| saved.key == record.key())
        };
        if instances.any(|(index, _)| needs_it(index)) { record.clear() } else { record.remove_from(path) }
    }

    fn put_record(&self, path: u32, record: Record<'_>) {
        let Some(reserved) = self.find_record(path, record.key()) else { return record.attach(path) };
        reserved.copy_from(record);
        record.free();
    }
}

impl Sink for Value<'_> {
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn put_object(&mut self, object: Object) {
        let path = self.stage.saved_as(object);
        self.objects.extend(path);
        put_number(&mut self.bytes, path.map_or(0, |_| self.objects.len()));
    }
}
