//! Native actions that other threads have finished. They stay out of the inbox, since a finish must never be refused.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Past this, the finishing thread allocates.
const RESERVED_BYTES: usize = 64 << 10;
const WORD: usize = size_of::<u64>();

pub(crate) struct Finishes {
    /// Each is a ticket, a length, and a result of that length.
    records: Mutex<Vec<u8>>,
    has_any: AtomicBool,
}

impl Finishes {
    pub fn new() -> Finishes {
        Finishes { records: Mutex::new(Vec::with_capacity(RESERVED_BYTES)), has_any: AtomicBool::new(false) }
    }

    pub fn add(&self, ticket: u64, size: usize, write: &dyn Fn(&mut [u8])) {
        let records = &mut *self.records.lock().unwrap_or_else(PoisonError::into_inner);
        records.extend_from_slice([ticket, size as u64].map(u64::to_le_bytes).as_flattened());
        let start = records.len();
        records.resize(start + size, 0);
        self.has_any.store(true, Ordering::Relaxed);
        write(&mut records[start..]);
    }

    #[inline]
    pub fn drain(&self, mut finish: impl FnMut(u64, &[u8])) {
        if self.has_any.load(Ordering::Relaxed) {
            self.drain_all(&mut finish);
        }
    }

    #[inline(never)]
    fn drain_all(&self, finish: &mut dyn FnMut(u64, &[u8])) {
        let records = &mut *self.records.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rest = &records[..];
        while let Some((ticket, after)) = rest.split_first_chunk::<WORD>()
            && let Some((size, after)) = after.split_first_chunk::<WORD>()
        {
            let result;
            (result, rest) = after.split_at(u64::from_le_bytes(*size) as usize);
            finish(u64::from_le_bytes(*ticket), result);
        }
        records.clear();
        self.has_any.store(false, Ordering::Relaxed);
    }
}
