//! Script values as Rust values.

mod sequences;

pub use sequences::{List, Text};

use crate::error::{Error, ErrorKind};
use crate::natives::typed::{ByAddress, Passing};
use crate::program::data;
use crate::program::types::{Type, TypeInfo, Types};
use std::fmt::{self, Write};

/// A handle to one of the host's objects. One to a destroyed object stays stale for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(pub(crate) u64);

/// A handle to an instance of a script. One to a despawned instance stays stale for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Instance(pub(crate) u64);

/// A script's `name`: the 64-bit FNV-1a hash of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Name(pub u64);

/// A script's `vec3`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A Rust type that stands for a script type. `cuewire bindgen` implements it for structs, enums and events.
pub trait Value: Sized {
    /// How a native takes it: `i32` for an enum, and [`ByAddress`] for a struct.
    type Passing: Passing;
    /// The bytes that a script keeps it in.
    const SIZE: usize;
    /// The alignment of those bytes.
    const ALIGN: usize;
    /// Spells the script type, as `cuewire bindgen` does; it is checked against the script's.
    fn signature(out: &mut dyn Write) -> fmt::Result;
    /// Reads it from the start of `bytes`.
    fn read(bytes: &[u8]) -> Self;
    /// Writes it at the start of `bytes`.
    fn write(&self, bytes: &mut [u8]);
}

/// Any [`Value`], as an argument of a spawn.
pub trait Argument {
    #[doc(hidden)]
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error>;
}

impl<T: Value> Argument for T {
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        expect_type::<T>(info)?;
        self.write(room);
        Ok(())
    }
}

/// Writes a value from the host into `room`, which must not be used if this fails.
pub(crate) fn admit(value: &dyn Argument, types: &Types, ty: Type, room: &mut [u8]) -> Result<(), Error> {
    value.fill(&types[ty], room)?;
    validated(types, ty, room)
}

pub(crate) fn validated(types: &Types, ty: Type, room: &mut [u8]) -> Result<(), Error> {
    data::validate(types, ty, room).map_err(|problem| Error::fixed(ErrorKind::InvalidValue, problem))
}

pub(crate) fn expect_type<T: Value>(info: &TypeInfo) -> Result<(), Error> {
    struct Rest<'a>(&'a str);
    impl Write for Rest<'_> {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            self.0 = self.0.strip_prefix(part).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    let mut rest = Rest(&info.signature);
    if T::SIZE == info.size as usize && T::signature(&mut rest).is_ok() && rest.0.is_empty() {
        return Ok(());
    }
    Err(type_mismatch(info, &signature_of::<T>()))
}

pub(crate) fn type_mismatch(info: &TypeInfo, given: &str) -> Error {
    Error::new(ErrorKind::Mismatch, format!("the script has `{}`, but the host has `{given}`", info.signature))
}

pub(crate) fn signature_of<T: Value>() -> String {
    fmt::from_fn(|out| T::signature(out)).to_string()
}

impl Object {
    /// The script's `none`.
    pub const NONE: Object = Object(0);
}

impl Name {
    /// The name of a text.
    pub const fn new(text: &str) -> Name {
        Name::of_bytes(text.as_bytes())
    }

    pub(crate) const fn of_bytes(mut bytes: &[u8]) -> Name {
        let mut name = Name(0xcbf2_9ce4_8422_2325);
        while let [byte, rest @ ..] = bytes {
            name = name.followed_by(*byte);
            bytes = rest;
        }
        name
    }

    /// The hash of the same bytes and one more.
    pub(crate) const fn followed_by(self, byte: u8) -> Name {
        Name((self.0 ^ byte as u64).wrapping_mul(0x100_0000_01b3))
    }
}

impl Default for Name {
    fn default() -> Name {
        Name::new("")
    }
}

macro_rules! simple_value {
    ($($rust:ty, $script:literal, $stored:ty, $passing:ty, $from:expr, $to:expr;)*) => {$(
        impl Value for $rust {
            type Passing = $passing;
            const SIZE: usize = size_of::<$stored>();
            const ALIGN: usize = size_of::<$stored>();

            fn signature(out: &mut dyn Write) -> fmt::Result {
                out.write_str($script)
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                let mut stored = [0; Self::SIZE];
                stored.copy_from_slice(&bytes[..Self::SIZE]);
                $from(<$stored>::from_le_bytes(stored))
            }

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                bytes[..Self::SIZE].copy_from_slice(&$to(*self).to_le_bytes());
            }
        }
    )*};
}

simple_value! {
    bool, "bool", u8, i32, |byte: u8| byte != 0, u8::from;
    i32, "int", i32, i32, i32::from, i32::from;
    i64, "long", i64, i64, i64::from, i64::from;
    f32, "float", f32, f32, f32::from, f32::from;
    f64, "double", f64, f64, f64::from, f64::from;
    Name, "name", u64, i64, Name, |name: Name| name.0;
    Object, "object", u64, i64, Object, |object: Object| object.0;
}

impl Value for Vec3 {
    type Passing = ByAddress;
    const SIZE: usize = 12;
    const ALIGN: usize = 4;

    fn signature(out: &mut dyn Write) -> fmt::Result {
        out.write_str("vec3")
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        let [x, y, z] = Value::read(bytes);
        Vec3 { x, y, z }
    }

    #[inline]
    fn write(&self, bytes: &mut [u8]) {
        [self.x, self.y, self.z].write(bytes);
    }
}
