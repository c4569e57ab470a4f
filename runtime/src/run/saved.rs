//! Saved variables: records that hang off an object's path and outlive the instance and the object.

use super::library::{Library, ScriptId};
use crate::program::manifest::Member;
use crate::stage::Stage;
use crate::state::paths;
use crate::value::Object;

// A record is a heap block with these fields. In its value, each object is replaced by its path.
const NEXT: u32 = 0;
const FILLED: u32 = 4;
const KEY: u32 = 8;
pub(crate) const VALUE: u32 = 16;

impl Stage {
    /// Makes sure that each saved variable of a script has a record under an object's path.
    pub(crate) fn reserve_saved(&self, library: &Library, script: usize, on: Object) -> bool {
        let (Some(path), heap, manifest) = (self.objects.path_of(on), &self.heap, library.manifest()) else {
            return true;
        };
        for &(member, key) in &library.scripts[script].saved {
            if self.find_record(on, key).is_none() {
                let size = manifest.types[manifest.scripts[script].members[member as usize].ty].size;
                let Some(record) = heap.allocate(VALUE + size) else { return false };
                heap.bytes.set_u32(record + NEXT, heap.bytes.u32(path + paths::SAVED));
                heap.bytes.set_u32(record + FILLED, 0);
                heap.bytes.set_u64(record + KEY, key);
                heap.bytes.set_u32(path + paths::SAVED, record);
                paths::hold(heap, path);
            }
        }
        true
    }

    pub(crate) fn store_saved(&self, library: &Library, index: u32) {
        let (heap, types) = (&self.heap, &library.manifest().types);
        for (_, member, record) in self.records_of(library, index) {
            let size = types[member.ty].size;
            let map_objects = |map: &mut dyn FnMut(usize, u64) -> u64| {
                heap.bytes.edit(record + VALUE, size, |value| types.map_objects(member.ty, value, 0, map));
            };
            if heap.bytes.u32(record + FILLED) != 0 {
                map_objects(&mut |_, path| {
                    if path != 0 {
                        self.objects.paths.release(heap, path as u32);
                    }
                    0
                });
            }
            heap.bytes.copy_within(self.instances.slots[index].data.get() + member.offset, record + VALUE, size);
            map_objects(&mut |_, object| {
                self.objects.path_of(Object(object)).inspect(|&path| paths::hold(heap, path)).map_or(0, u64::from)
            });
            heap.bytes.set_u32(record + FILLED, 1);
        }
    }

    /// Gives a saved variable its stored value, if it has one.
    pub(crate) fn restore_saved(&self, library: &Library, index: u32, wanted: u32) -> bool {
        let (heap, types) = (&self.heap, &library.manifest().types);
        let mut records = self.records_of(library, index);
        let Some((_, member, record)) = records.find(|&(member, ..)| member == wanted) else { return false };
        if heap.bytes.u32(record + FILLED) == 0 {
            return false;
        }
        let (variable, size) = (self.instances.slots[index].data.get() + member.offset, types[member.ty].size);
        heap.bytes.copy_within(record + VALUE, variable, size);
        // The host may be asked for objects, and may touch the variable meanwhile; the record it cannot reach.
        heap.bytes.edit(record + VALUE, size, |value| {
            types.map_objects(member.ty, value, 0, &mut |offset, path| {
                let object = (path != 0).then(|| self.object_at(paths::text_of(heap, path as u32)).ok());
                heap.bytes.set_u64(variable + offset as u32, object.flatten().flatten().unwrap_or(Object::NONE).0);
                path
            });
        });
        true
    }

    fn records_of<'a>(&'a self, library: &'a Library, index: u32) -> impl Iterator<Item = (u32, &'a Member, u32)> {
        let script = ScriptId(self.instances.slots[index].script.get()).index();
        let members = &library.manifest().scripts[script].members;
        library.scripts[script].saved.iter().filter_map(move |&(member, key)| {
            Some((member, &members[member as usize], self.find_record(self.self_of(index), key)?))
        })
    }

    fn find_record(&self, object: Object, key: u64) -> Option<u32> {
        let mut record = self.heap.bytes.u32(self.objects.path_of(object)? + paths::SAVED);
        while record != 0 && self.heap.bytes.u64(record + KEY) != key {
            record = self.heap.bytes.u32(record + NEXT);
        }
        (record != 0).then_some(record)
    }
}
