//! What the queue's entries name by numbers that another world, or another build of the same scripts, gives otherwise.

use super::compatibility::Origin;
use crate::program::manifest::{Manifest, Site};
use crate::run::library::{Catalog, Library, ScriptId, output_of};
use crate::stage::Stage;
use crate::state::queue::{self, Taken};
use crate::value::Instance;
use std::hash::{Hash, Hasher};
use twox_hash::XxHash64;

/// For one entry: the line and the key of the site that queued it, and the position of its output in its script.
pub(super) type Meaning = [u8; 16];

impl Stage {
    pub(super) fn meaning_of(&self, catalog: &Catalog, entry: Taken<'_>) -> Meaning {
        let site = |manifest: &Manifest| {
            (manifest.sites[entry.site.get() as usize].line, site_key(manifest, entry.site.get()))
        };
        let (line, key) = source_of(catalog, entry).map_or((0, 0), site);
        let position = self.output_in(catalog, entry).and_then(|(_, outputs)| {
            outputs.iter().position(|&own| Some(own as usize) == output_of(entry.subject.get()))
        });
        (u128::from(key) << 64 | u128::from(line) << 32 | u128::from(position.unwrap_or(usize::MAX) as u32))
            .to_le_bytes()
    }

    /// Gives the entries of a restored queue this world's numbers.
    pub(super) fn renumber_queue(&self, catalog: &Catalog, origin: &Origin<'_>) {
        let mut meanings = origin.meanings.as_chunks().0.iter().map(|&meaning| u128::from_le_bytes(meaning));
        self.queue.retain_all(&mut |entry| {
            let meaning = meanings.next().unwrap_or_default();
            renumber_site(catalog, entry, (meaning >> 32) as u32, (meaning >> 64) as u64);
            let number = match (entry.kind.get(), self.output_in(catalog, entry)) {
                (queue::BROADCAST | queue::TO_OBJECT, _) => self.own_event(origin, entry.subject.get()),
                (_, Some((library, outputs))) => {
                    outputs.get(meaning as u32 as usize).map(|&output| library.events[output as usize])
                }
                _ => return true,
            };
            number.inspect(|&number| entry.subject.set(number)).is_some()
        });
    }

    /// No script here declares one that this world does not know.
    fn own_event(&self, origin: &Origin<'_>, theirs: u32) -> Option<u32> {
        let key = origin.events.as_chunks().0.get((theirs as usize).wrapping_sub(1));
        let mut numbers = std::iter::once(theirs).chain(1..self.mailbox.event_count() as u32);
        numbers.find(|&number| Some(&self.event_key(number).to_le_bytes()) == key)
    }

    /// If the entry is an output of an instance that still exists: its library, and all of its script's outputs.
    fn output_in<'a>(&self, catalog: &'a Catalog, entry: Taken<'_>) -> Option<(&'a Library, &'a [u32])> {
        output_of(entry.subject.get()).filter(|_| entry.kind.get() == queue::TO_INSTANCE)?;
        let (library, script) = self.script_of(catalog, self.instances.find(Instance(entry.target.get()))?);
        Some((library, &script.outputs))
    }
}

/// The program that queued it, unless the host did.
fn source_of<'a>(catalog: &'a Catalog, entry: Taken<'_>) -> Option<&'a Manifest> {
    let script = ScriptId(entry.source_script.get());
    (script != ScriptId::NONE).then(|| catalog.library_of(script).manifest())
}

fn renumber_site(catalog: &Catalog, entry: Taken<'_>, line: u32, key: u64) {
    let Some(manifest) = source_of(catalog, entry) else { return };
    let is_it = |&site: &u32| {
        manifest.sites.get(site as usize).is_some_and(|own| own.line == line) && site_key(manifest, site) == key
    };
    match std::iter::once(entry.site.get()).chain(0..manifest.sites.len() as u32).find(is_it) {
        Some(site) => entry.site.set(site),
        None => entry.source_script.set(ScriptId::NONE.0),
    }
}

/// It takes the file by its position, since a built library has shorter names for them.
fn site_key(manifest: &Manifest, site: u32) -> u64 {
    let (Site { file, column, length, .. }, place) = (manifest.sites[site as usize], manifest.place(site));
    let mut hasher = XxHash64::with_seed(0);
    (file, column, length, place.embed_path, place.node, place.pin).hash(&mut hasher);
    hasher.finish()
}
