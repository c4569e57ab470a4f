//! Snapshots: all of a world's state as bytes, and a hash of the values in it.

mod compatibility;
mod copying;
pub(crate) mod digest;
mod queued;

use crate::error::{Error, ErrorKind};
use crate::memory::Copier;
use crate::recording::Deed;
use crate::run::actions::RunningAction;
use crate::stage::Stage;
use crate::world::World;
use twox_hash::XxHash3_64;

const MAGIC: &[u8; 8] = b"CWSNAP\r\n";
/// Changes with anything in `state` or `memory` that a snapshot holds.
const VERSION: u32 = 2;
/// The magic, the version, the whole length, and a checksum of what follows.
const HEADER_BYTES: usize = 28;

impl World {
    /// How many bytes a snapshot takes now.
    pub fn snapshot_size(&mut self) -> usize {
        self.take_snapshot(&mut [])
    }

    /// Copies all of the world's state to the start of a buffer, with no allocation, and gives the bytes used.
    pub fn snapshot(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        let no_room = Error::fixed(ErrorKind::OutOfMemory, "the buffer is too small for a snapshot");
        Some(self.take_snapshot(buffer)).filter(|&len| len <= buffer.len()).ok_or(no_room)
    }

    /// Goes back to a snapshot, with no allocation. It may be of another world or back end, with the same programs loaded
    /// in the same order and the same sizes in its config. If this fails, the world is unchanged.
    ///
    /// No script runs and nothing is cancelled. `in_progress` is shown each native action that the host has to finish.
    /// A damaged snapshot is refused, but that is no defence against a forged one: take none from a stranger.
    pub fn restore(&mut self, snapshot: &[u8], in_progress: impl FnMut(&RunningAction<'_>)) -> Result<(), Error> {
        self.run(|stage| stage.restore(snapshot))?;
        self.for_each_action(in_progress);
        Ok(())
    }

    /// A hash of all that scripts can see, for peers to compare. It is the same on every back end.
    pub fn state_hash(&mut self) -> u64 {
        self.collect_inbox();
        let mut whole = 0;
        self.for_each_digest(&mut |_, digest| whole = XxHash3_64::oneshot_with_seed(whole, &digest.to_le_bytes()));
        whole
    }
}

impl Stage {
    /// Gives the bytes that it needs. If the buffer has fewer, what it holds is no snapshot.
    pub(crate) fn take_snapshot(&self, buffer: &mut [u8]) -> usize {
        self.collect_inbox();
        let mut copier = Copier::Taking { buffer, len: HEADER_BYTES };
        _ = self.copy_all(&mut copier);
        let Copier::Taking { buffer, len } = copier else { return 0 };
        if let Some((header, body)) = buffer.get_mut(..len).map(|used| used.split_at_mut(HEADER_BYTES)) {
            let mut header = Copier::Taking { buffer: header, len: 0 };
            header.pass(MAGIC, 0);
            header.int(VERSION);
            [len as u64, XxHash3_64::oneshot(body)].into_iter().for_each(|word| _ = header.long(word));
        }
        len
    }

    pub(crate) fn restore(&self, snapshot: &[u8]) -> Result<(), Error> {
        let refuse = |why: &'static str| Error::fixed(ErrorKind::Load, why);
        let cut_short = refuse("the snapshot is cut short");
        let (header, _) = snapshot.split_at_checked(HEADER_BYTES).ok_or(cut_short.clone())?;
        let mut header = Copier::Restoring(header.strip_prefix(MAGIC).ok_or(refuse("that is not a Cuewire snapshot"))?);
        if header.int(0) != VERSION {
            return Err(refuse("the snapshot is from another version of Cuewire"));
        }
        let body = snapshot.get(HEADER_BYTES..header.long(0) as usize).ok_or(cut_short)?;
        if XxHash3_64::oneshot(body) != header.long(0) {
            return Err(refuse("the snapshot is damaged: its checksum is wrong"));
        }
        self.copy_all(&mut Copier::Restoring(body))?;
        self.expect_orphans();
        self.note(Deed::Restore(&snapshot[..HEADER_BYTES + body.len()]));
        Ok(())
    }
}
