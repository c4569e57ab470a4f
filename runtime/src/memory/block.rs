//! Raw memory, wrapped so that the rest of the runtime reaches it by checked offsets.
#![allow(unsafe_code)]

use crate::error::{Error, ErrorKind};
use memmap2::MmapMut;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

/// Regions start on a cache line.
const ALIGN: usize = 64;

/// Zeroed memory. It must outlive every [`Region`] and [`Pool`] carved from it.
pub(crate) struct Block {
    start: NonNull<u8>,
    len: usize,
    _mapping: Option<MmapMut>,
}

impl Block {
    /// Maps memory, which the system commits only as it is touched.
    pub fn map(len: usize) -> Result<Block, Error> {
        let mut mapping = MmapMut::map_anon(len)
            .map_err(|cause| Error::new(ErrorKind::OutOfMemory, format!("cannot map {len} bytes: {cause}")))?;
        Ok(Block { start: NonNull::from(&mut mapping[..]).cast(), len, _mapping: Some(mapping) })
    }

    pub fn adopt(memory: &'static mut [u8]) -> Block {
        memory.fill(0);
        Block { len: memory.len(), start: NonNull::from(memory).cast(), _mapping: None }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn carver(&self) -> Carver {
        Carver { block: Some((self.start, self.len)), used: self.start.align_offset(ALIGN) }
    }
}

/// Cuts a block into parts that do not overlap. Without a block it hands out empty parts and only measures.
pub(crate) struct Carver {
    block: Option<(NonNull<u8>, usize)>,
    used: usize,
}

impl Carver {
    pub fn measuring() -> Carver {
        Carver { block: None, used: ALIGN }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn region(&mut self, len: usize) -> Region {
        let Pool { start, len } = self.pool::<Cell<u8>>(len);
        Region { start: start.cast(), len }
    }

    pub fn pool<T: Zeroable>(&mut self, len: usize) -> Pool<T> {
        match self.take(len * size_of::<T>()) {
            Some(start) => Pool { start: start.cast(), len },
            None => Pool { start: NonNull::dangling(), len: 0 },
        }
    }

    /// `None` while measuring. Not generic, so that a game has one copy of it.
    #[inline(never)]
    fn take(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        let offset = self.used;
        self.used += bytes.next_multiple_of(ALIGN);
        let (start, room) = self.block?;
        assert!(self.used <= room, "the block was measured before it was carved");
        // SAFETY: the offset is inside the block, as just checked.
        Some(unsafe { start.add(offset) })
    }
}

/// A type that may be read from zeroed memory.
///
/// # Safety
/// All-zero bytes must be a value of it, and it must need no drop and no alignment over 64.
pub(crate) unsafe trait Zeroable {}

// SAFETY: zero is a number.
unsafe impl Zeroable for Cell<u8> {}
// SAFETY: zero is a number.
unsafe impl Zeroable for Cell<u32> {}
// SAFETY: zero is a number.
unsafe impl Zeroable for Cell<u64> {}

/// Declares a record of number cells that can live in a [`Pool`].
macro_rules! record {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $number:ty,)* }) => {
        $(#[$doc])*
        #[repr(C)]
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: std::cell::Cell<$number>,)* }

        #[allow(unsafe_code)]
        // SAFETY: every field is `Zeroable`, as the bounds demand.
        unsafe impl $crate::memory::Zeroable for $name where $(std::cell::Cell<$number>: $crate::memory::Zeroable,)* {}
    };
}
pub(crate) use record;

/// A fixed array in the block.
pub(crate) struct Pool<T> {
    start: NonNull<T>,
    len: usize,
}

impl<T: Zeroable> Deref for Pool<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the carver gave this pool `len` aligned, zeroed items of a block that outlives it.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> Pool<T> {
    pub fn bytes(&self) -> Region {
        Region { start: self.start.cast(), len: self.len * size_of::<T>() }
    }
}

/// Bytes in the block, which generated code also reads and writes.
///
/// A slice from `view` or `edit` must not be held while anything else changes the same bytes. Callers
/// keep to that by holding one only over bytes they own: a new block, a payload, an interned path.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    start: NonNull<u8>,
    len: usize,
}

impl Region {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The address of `len` bytes at `offset`, which are checked to be inside.
    #[inline]
    pub fn address(&self, offset: u32, len: u32) -> *mut u8 {
        assert!(offset as usize + len as usize <= self.len);
        self.start.as_ptr().wrapping_add(offset as usize)
    }

    #[inline]
    pub fn part(&self, offset: u32, len: u32) -> Region {
        // SAFETY: `address` checked that it is inside the region, which does not hold the null address.
        Region { start: unsafe { NonNull::new_unchecked(self.address(offset, len)) }, len: len as usize }
    }

    #[inline]
    pub fn offset_of(&self, address: *mut u8) -> u32 {
        (address.addr() - self.start.addr().get()) as u32
    }

    #[inline]
    pub fn u32(&self, offset: u32) -> u32 {
        // SAFETY: `address` checked the range.
        unsafe { self.address(offset, 4).cast::<u32>().read_unaligned() }
    }

    #[inline]
    pub fn set_u32(&self, offset: u32, value: u32) {
        // SAFETY: `address` checked the range.
        unsafe { self.address(offset, 4).cast::<u32>().write_unaligned(value) }
    }

    #[inline]
    pub fn u64(&self, offset: u32) -> u64 {
        // SAFETY: `address` checked the range.
        unsafe { self.address(offset, 8).cast::<u64>().read_unaligned() }
    }

    #[inline]
    pub fn set_u64(&self, offset: u32, value: u64) {
        // SAFETY: `address` checked the range.
        unsafe { self.address(offset, 8).cast::<u64>().write_unaligned(value) }
    }

    #[inline]
    pub fn view(&self, offset: u32, len: u32) -> &[u8] {
        // SAFETY: `address` checked the range, and the type's rule keeps writers away.
        unsafe { std::slice::from_raw_parts(self.address(offset, len), len as usize) }
    }

    #[inline(always)]
    pub fn edit<R>(&self, offset: u32, len: u32, change: impl FnOnce(&mut [u8]) -> R) -> R {
        // SAFETY: `address` checked the range, and the type's rule keeps everyone else away.
        change(unsafe { std::slice::from_raw_parts_mut(self.address(offset, len), len as usize) })
    }

    pub fn write(&self, offset: u32, bytes: &[u8]) {
        self.edit(offset, bytes.len() as u32, |room| room.copy_from_slice(bytes));
    }

    #[inline]
    pub fn copy_within(&self, from: u32, to: u32, len: u32) {
        // SAFETY: `address` checked both ranges, and `copy` allows overlap.
        unsafe { std::ptr::copy(self.address(from, len), self.address(to, len), len as usize) }
    }
}
