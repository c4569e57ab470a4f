//! A hash index over one column of a roster, so that finding the rows with a key takes no scan.
//!
//! The rows of a bucket are a ring in rising order, which is the order that they hear an event in.

use crate::memory::Region;
use std::cell::Cell;

/// A bucket, and the two links of a row.
pub const INDEX_BYTES_PER_ROW: u32 = 12;
/// With fewer buckets in use, the rows are few or share their keys, and a scan is as fast.
const BUCKETS_WORTH_A_LOOKUP: u32 = 32;

/// An index and its column, as offsets in the heap. Links hold a row plus one, so that zeros are an empty index.
#[derive(Clone, Copy)]
pub(crate) struct KeyIndex<'a> {
    pub bytes: &'a Region,
    pub keys: u32,
    pub key_width: u32,
    /// The buckets, then each row's next link, then each row's previous one.
    pub start: u32,
    pub capacity: u32,
    pub buckets_in_use: &'a Cell<u32>,
}

impl KeyIndex<'_> {
    #[inline]
    pub fn is_worth_using(&self) -> bool {
        self.buckets_in_use.get() >= BUCKETS_WORTH_A_LOOKUP
    }

    #[inline]
    pub fn for_each_row_with(&self, key: u64, mut visit: impl FnMut(u32)) {
        let first = self.bytes.u32(self.bucket(key));
        let mut link = first;
        while link != 0 {
            if self.key(link) == key {
                visit(link - 1);
            }
            link = Some(self.bytes.u32(self.next(link))).filter(|&next| next != first).unwrap_or(0);
        }
    }

    pub fn clear(&self) {
        self.bytes.edit(self.start, self.capacity * INDEX_BYTES_PER_ROW, |bytes| bytes.fill(0));
        self.buckets_in_use.set(0);
    }

    /// It searches from the end, where a new instance belongs.
    pub fn insert(&self, row: u32) {
        let (link, bucket) = (row + 1, self.bucket(self.key(row + 1)));
        let first = self.bytes.u32(bucket);
        if first == 0 || link < first {
            self.bytes.set_u32(bucket, link);
        }
        if first == 0 {
            self.buckets_in_use.update(|count| count + 1);
            return self.join(link, link);
        }
        let mut before = self.bytes.u32(self.previous(first));
        while before > link && link > first {
            before = self.bytes.u32(self.previous(before));
        }
        self.join(link, self.bytes.u32(self.next(before)));
        self.join(before, link);
    }

    /// Does nothing to a row that is not in the index.
    pub fn remove(&self, row: u32) {
        let (link, bucket) = (row + 1, self.bucket(self.key(row + 1)));
        let after @ 1.. = self.bytes.u32(self.next(link)) else { return };
        self.join(self.bytes.u32(self.previous(link)), after);
        self.bytes.set_u32(self.next(link), 0);
        if after == link {
            self.bytes.set_u32(bucket, 0);
            self.buckets_in_use.update(|count| count - 1);
        } else if self.bytes.u32(bucket) == link {
            self.bytes.set_u32(bucket, after);
        }
    }

    fn join(&self, before: u32, after: u32) {
        self.bytes.set_u32(self.next(before), after);
        self.bytes.set_u32(self.previous(after), before);
    }

    #[inline]
    fn key(&self, link: u32) -> u64 {
        let at = self.keys + (link - 1) * self.key_width;
        if self.key_width == 4 { self.bytes.u32(at).into() } else { self.bytes.u64(at) }
    }

    /// Fibonacci hashing, which spreads consecutive keys such as handles evenly.
    #[inline]
    fn bucket(&self, key: u64) -> u32 {
        let hash = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        self.start + 4 * ((hash * u64::from(self.capacity)) >> 32) as u32
    }

    #[inline]
    fn next(&self, link: u32) -> u32 {
        self.start + 4 * (self.capacity + link - 1)
    }

    fn previous(&self, link: u32) -> u32 {
        self.next(link) + 4 * self.capacity
    }
}
