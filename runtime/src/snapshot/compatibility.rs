//! What a snapshot says of the world that it is from, and the checks that come before anything is overwritten.

use crate::error::{Error, ErrorKind};
use crate::memory::Copier;
use crate::program::manifest::Manifest;
use crate::run::library::Catalog;
use crate::stage::Stage;
use std::hash::{Hash, Hasher};
use twox_hash::XxHash64;

/// What differs between worlds that can share a snapshot.
pub(super) struct Origin<'a> {
    /// The slot of each library, in load order, as 32-bit numbers. It is empty while a snapshot is taken.
    pub slots: &'a [u8],
    /// The key of each of its events, from number 1.
    pub events: &'a [u8],
    /// The [`Meaning`](super::queued::Meaning) of each entry of its queue.
    pub meanings: &'a [u8],
    /// The interpreter keeps no filter keys.
    pub has_keys: bool,
}

impl Stage {
    pub(super) fn copy_origin<'a>(&self, catalog: &Catalog, copier: &mut Copier<'a>) -> Result<Origin<'a>, Error> {
        let config = &self.config;
        let sizes = [
            config.heap_bytes,
            config.max_instances,
            config.max_objects,
            config.queue_entries,
            config.large_event_bytes,
        ];
        let mut programs = XxHash64::with_seed(0);
        catalog.in_order().for_each(|library| programs.write_u64(library.program.fingerprint(fingerprint)));
        let mut require = |own: u64, why: &'static str| match copier.long(own) {
            theirs if theirs == own || theirs == 0 => Ok(()),
            _ => Err(Error::fixed(ErrorKind::Mismatch, why)),
        };
        require(programs.finish(), "the snapshot is of other scripts, or was taken with other programs loaded")?;
        for size in sizes {
            require(size.into(), "the snapshot is of a world whose config has other sizes")?;
        }
        let has_keys =
            copier.int(catalog.loaded().all(|library| library.program.code().calls_natives_directly()).into()) != 0;
        let slots =
            list(copier, &mut catalog.in_order().map(|library| library.slot.to_le_bytes()), catalog.loaded().count());
        let count = if self.queue.len() == 0 { 0 } else { self.mailbox.event_count() - 1 };
        let events = list(copier, &mut (1..=count as u32).map(|number| self.event_key(number).to_le_bytes()), count);
        let mut meanings = self.queue.waiting().map(|entry| self.meaning_of(catalog, entry));
        let meanings = list(copier, &mut meanings, self.queue.waiting().count());
        Ok(Origin { slots, events, meanings, has_keys })
    }

    pub(super) fn event_key(&self, number: u32) -> u64 {
        self.mailbox.event(number).map_or(0, |event| event.key)
    }
}

/// Takes some items, or gives all that the snapshot has here.
pub(super) fn list<'a, const N: usize>(
    copier: &mut Copier<'a>,
    items: &mut dyn Iterator<Item = [u8; N]>,
    count: usize,
) -> &'a [u8] {
    let count = copier.int(count as u32) as usize;
    if !copier.is_restoring() {
        items.for_each(|item| _ = copier.pass(&item, 0));
    }
    copier.pass(&[], count * N).unwrap_or_default()
}

/// It leaves out how sites and outputs are numbered, which differs if the program was compiled in pieces.
fn fingerprint(manifest: &Manifest) -> u64 {
    let mut program = XxHash64::with_seed(manifest.source_hash);
    env!("CARGO_PKG_VERSION").hash(&mut program);
    for script in &manifest.scripts {
        (&script.name, script.size, &script.key_widths, &script.indexed_keys, &script.outline).hash(&mut program);
    }
    program.finish()
}
