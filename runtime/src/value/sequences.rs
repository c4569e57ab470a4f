//! Strings, arrays and lists as Rust values.

use super::Value;
use crate::natives::typed::ByAddress;
use crate::program::data;
use crate::program::types::TEXT_START;
use arrayvec::{ArrayString, ArrayVec};
use std::fmt::{self, Write};
use std::ops::Deref;

/// A script's `string<N>`. It dereferences to `str`.
#[derive(Clone, Copy)]
pub struct Text<const N: usize = 255>(ArrayString<N>);

/// A script's `list<T, N>`. It dereferences to a slice.
#[derive(Clone)]
pub struct List<T, const N: usize>(ArrayVec<T, N>);

impl<const N: usize> Text<N> {
    /// The text, if it fits in `N` bytes.
    pub fn new(text: &str) -> Option<Self> {
        (text.len() <= N).then(|| Self::cut(text))
    }

    /// As much of the text as fits, cut at a whole character.
    pub fn cut(text: &str) -> Self {
        let mut kept = Self::default();
        _ = kept.write_str(text);
        kept
    }
}

/// Appends what fits, and fails if that is not all.
impl<const N: usize> Write for Text<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.remaining_capacity());
        self.0.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl<T, const N: usize> List<T, N> {
    /// Adds an item at the end, or gives it back if the list is full.
    pub fn push(&mut self, item: T) -> Result<(), T> {
        self.0.try_push(item).map_err(|full| full.element())
    }

    /// Takes the last item off.
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Takes every item off.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<const N: usize> Default for Text<N> {
    fn default() -> Self {
        Text(ArrayString::new())
    }
}

impl<T, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        List(ArrayVec::new())
    }
}

impl<const N: usize> Deref for Text<N> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> std::ops::DerefMut for List<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<const N: usize> PartialEq for Text<N> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: PartialEq, const N: usize> PartialEq for List<T, N> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, out)
    }
}

impl<const N: usize> fmt::Display for Text<N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for List<T, N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, out)
    }
}

impl<const N: usize> Value for Text<N> {
    type Passing = ByAddress;
    const SIZE: usize = (TEXT_START as usize + N + 1).next_multiple_of(4);
    const ALIGN: usize = 4;

    fn signature(out: &mut dyn Write) -> fmt::Result {
        write!(out, "string<{N}>")
    }

    fn read(bytes: &[u8]) -> Self {
        Text::cut(data::text_of(bytes))
    }

    fn write(&self, bytes: &mut [u8]) {
        (self.len() as i32).write(bytes);
        bytes[TEXT_START as usize..][..self.len()].copy_from_slice(self.as_bytes());
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    type Passing = ByAddress;
    const SIZE: usize = T::SIZE * N;
    const ALIGN: usize = T::ALIGN;

    fn signature(out: &mut dyn Write) -> fmt::Result {
        write!(out, "[{}; {N}]", fmt::from_fn(|out| T::signature(out)))
    }

    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::read(&bytes[index * T::SIZE..]))
    }

    fn write(&self, bytes: &mut [u8]) {
        write_items(self, bytes);
    }
}

impl<T: Value, const N: usize> Value for List<T, N> {
    type Passing = ByAddress;
    const SIZE: usize = (Self::ALIGN + T::SIZE * N).next_multiple_of(Self::ALIGN);
    const ALIGN: usize = if T::ALIGN > 4 { T::ALIGN } else { 4 };

    fn signature(out: &mut dyn Write) -> fmt::Result {
        write!(out, "list<{}, {N}>", fmt::from_fn(|out| T::signature(out)))
    }

    fn read(bytes: &[u8]) -> Self {
        List(
            (0..(i32::read(bytes) as usize).min(N))
                .map(|index| T::read(&bytes[Self::ALIGN + index * T::SIZE..]))
                .collect(),
        )
    }

    fn write(&self, bytes: &mut [u8]) {
        (self.len() as i32).write(bytes);
        write_items(self, &mut bytes[Self::ALIGN..]);
    }
}

fn write_items<T: Value>(items: &[T], bytes: &mut [u8]) {
    items.iter().enumerate().for_each(|(index, item)| item.write(&mut bytes[index * T::SIZE..]));
}
