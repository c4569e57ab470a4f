//! The C API that `include/cuewire.h` declares.
//!
//! The header's comments are the contract of each function, and the reason for each `unsafe` block here: a
//! pointer is null, which is an error, or points to what its type says.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod config;
mod instances;
mod profile;
mod state;
mod time;
mod trees;
mod world;

pub use world::Handle;

use crate::error::{Error, ErrorKind};
use crate::program::Program;
use crate::program::types::TEXT_START;
use crate::value::{Name, Text};
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::fmt::{Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Status = i32;
const INTERNAL: Status = 10;

/// Text for C, made with no allocation and cut if it is too long.
pub(crate) struct CText<const N: usize>([u8; N]);

thread_local! {
    static LAST_ERROR: RefCell<CText<4096>> = const { RefCell::new(CText([0; 4096])) };
}

impl<const N: usize> CText<N> {
    fn new(text: impl Display) -> Self {
        let (mut whole, mut bytes) = (Text::<N>::default(), [0; N]);
        _ = write!(whole, "{text}");
        let len = whole.floor_char_boundary(N - 1);
        bytes[..len].copy_from_slice(&whole.as_bytes()[..len]);
        CText(bytes)
    }

    fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}

/// Runs the body of a C function: no panic gets out, and an error becomes a status and the last error.
#[inline]
pub fn status(call: impl FnOnce() -> Result<(), Error>) -> Status {
    let mut call = Some(call);
    status_of(&mut || call.take().map_or(Ok(()), |call| call()))
}

/// Not generic, so that a game has one copy of it.
#[inline(never)]
fn status_of(call: &mut dyn FnMut() -> Result<(), Error>) -> Status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => fail(code_of(error.kind()), &error),
        Err(_) => fail(INTERNAL, &"a bug in Cuewire made it panic; do not use this world again"),
    }
}

#[cold]
fn fail(status: Status, message: &dyn Display) -> Status {
    LAST_ERROR.set(CText::new(message));
    status
}

fn code_of(kind: ErrorKind) -> Status {
    match kind {
        ErrorKind::InvalidArgument => 1,
        ErrorKind::InvalidValue => 2,
        ErrorKind::Stale => 3,
        ErrorKind::NotFound => 4,
        ErrorKind::Mismatch => 5,
        ErrorKind::QueueFull => 6,
        ErrorKind::OutOfMemory => 7,
        ErrorKind::Busy => 8,
        ErrorKind::Load => 9,
        ErrorKind::Write => 11,
    }
}

#[cold]
fn is_null(name: &str) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("`{name}` is null"))
}

/// A text from C.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct CString(*const c_char);

impl CString {
    fn or_empty<'a>(self, name: &str) -> Result<&'a str, Error> {
        if self.0.is_null() { Ok("") } else { self.get(name) }
    }

    #[inline(never)]
    pub fn get<'a>(self, name: &str) -> Result<&'a str, Error> {
        if self.0.is_null() {
            return Err(is_null(name));
        }
        // SAFETY: only C makes a `CString`; see the module's comment.
        unsafe { CStr::from_ptr(self.0) }
            .to_str()
            .map_err(|_| Error::new(ErrorKind::InvalidValue, format!("`{name}` is not UTF-8")))
    }
}

/// A pointer from C to some items, which may be null if there are none.
#[repr(transparent)]
pub struct Items<T>(*const T);

impl<T> Items<T> {
    pub fn get<'a>(&self, count: usize, name: &str) -> Result<&'a [T], Error> {
        match count {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(is_null(name)),
            _ if count > isize::MAX as usize / size_of::<T>() => {
                Err(Error::new(ErrorKind::InvalidArgument, format!("`{name}` is too long")))
            }
            // SAFETY: only C makes an `Items`; see the module's comment.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }
}

/// Where C wants a result.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Checks the pointer before `make` runs, so that nothing is made that cannot be handed over.
    pub fn set(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<(), Error> {
        if self.0.is_null() { Err(is_null("out")) } else { make().map(|value| self.set_if_wanted(value)) }
    }

    pub fn set_if_wanted(&self, value: T) {
        if !self.0.is_null() {
            // SAFETY: only C makes an `Out`; see the module's comment.
            unsafe { self.0.write_unaligned(value) }
        }
    }
}

impl Out<u8> {
    fn bytes<'a>(&self, len: usize, name: &str) -> Result<&'a mut [u8], Error> {
        if self.0.is_null() {
            return Err(is_null(name));
        }
        // SAFETY: as for `set_if_wanted`. Callers write no more than C said there is room for.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.0, len) })
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(CText::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn cw_name_of(text: CString) -> u64 {
    // SAFETY: see the module's comment.
    Name::of_bytes(if text.0.is_null() { &[] } else { unsafe { CStr::from_ptr(text.0) }.to_bytes() }).0
}

#[unsafe(no_mangle)]
extern "C" fn cw_string_set(string: Out<u8>, capacity: u32, text: CString) -> Status {
    status(|| {
        write_string(text.get("text")?, capacity, string.bytes(TEXT_START as usize + capacity as usize + 1, "string")?)
    })
}

fn write_string(text: &str, capacity: u32, room: &mut [u8]) -> Result<(), Error> {
    if text.len() > capacity as usize {
        return Err(Error::new(
            ErrorKind::InvalidValue,
            format!("a text of {} bytes does not fit in `string<{capacity}>`", text.len()),
        ));
    }
    let (length, rest) = room.split_at_mut(TEXT_START as usize);
    length.copy_from_slice(&(text.len() as u32).to_le_bytes());
    rest[..text.len()].copy_from_slice(text.as_bytes());
    rest[text.len()] = 0;
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cw_program_open(path: CString, out: Out<Box<Program>>) -> Status {
    status(|| out.set(|| Program::open(path.get("path")?).map(Box::new)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_program_linked(descriptor: Items<u8>, out: Out<Box<Program>>) -> Status {
    status(|| {
        descriptor.get(1, "descriptor")?;
        // SAFETY: see the module's comment.
        out.set(|| unsafe { Program::linked(descriptor.0) }.map(Box::new))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_program_release(program: Option<Box<Program>>) {
    status(|| {
        drop(program);
        Ok(())
    });
}
