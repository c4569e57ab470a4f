//! Work on a value given as bytes and a type: printing, comparing, copying, validating and finding its objects.

use super::types::{Items, Shape, TEXT_START, Type, Types};
use crate::value::{Name, Object, Value};
use std::fmt::{self, Write};

/// Where printing gets the texts of names and objects.
pub(crate) trait Spelling {
    fn write_name(&self, name: Name, out: &mut dyn Write) -> fmt::Result;
    fn write_object(&self, object: Object, out: &mut dyn Write) -> fmt::Result;
}

pub(crate) struct Printer<'a> {
    pub types: &'a Types,
    pub spelling: &'a dyn Spelling,
    pub decimals: Option<usize>,
}

impl Printer<'_> {
    pub fn write(&self, ty: Type, bytes: &[u8], out: &mut dyn Write) -> fmt::Result {
        match &self.types[ty].shape {
            Shape::Nothing => Ok(()),
            Shape::Bool => write!(out, "{}", bool::read(bytes)),
            Shape::Int => self.write_integer(i32::read(bytes).into(), out),
            Shape::Long => self.write_integer(i64::read(bytes), out),
            Shape::Float => self.write_decimal(f32::read(bytes), out),
            Shape::Double => self.write_decimal(f64::read(bytes), out),
            Shape::Vec3 => self.write_all(["(", ")"], (0..3).map(|axis| ("", Type::FLOAT, &bytes[axis * 4..])), out),
            Shape::Name => self.spelling.write_name(Name::read(bytes), out),
            Shape::Object => self.spelling.write_object(Object::read(bytes), out),
            Shape::Text { .. } => out.write_str(text_of(bytes)),
            Shape::Enum { variants, .. } => out.write_str(variants.get(length_of(bytes)).map_or("?", String::as_str)),
            Shape::Struct { name, fields } => {
                out.write_str(name)?;
                let fields = fields.iter().map(|field| (&*field.name, field.ty, &bytes[field.offset as usize..]));
                self.write_all(["(", ")"], fields, out)
            }
            Shape::Array { item, .. } | Shape::List { item, .. } => {
                let items = offsets_of_items(self.types, ty, bytes).map(|offset| ("", *item, &bytes[offset..]));
                self.write_all(["[", "]"], items, out)
            }
        }
    }

    fn write_all<'a>(
        &self,
        [open, close]: [&str; 2],
        parts: impl Iterator<Item = (&'a str, Type, &'a [u8])>,
        out: &mut dyn Write,
    ) -> fmt::Result {
        out.write_str(open)?;
        for (position, (label, ty, bytes)) in parts.enumerate() {
            write!(out, "{}{label}{}", if position > 0 { ", " } else { "" }, if label.is_empty() { "" } else { ": " })?;
            self.write(ty, bytes, out)?;
        }
        out.write_str(close)
    }

    fn write_integer(&self, value: i64, out: &mut dyn Write) -> fmt::Result {
        match self.decimals {
            None | Some(0) => write!(out, "{value}"),
            Some(decimals) => write!(out, "{value}.{:0decimals$}", 0),
        }
    }

    fn write_decimal(&self, value: impl fmt::Display + Into<f64> + Copy, out: &mut dyn Write) -> fmt::Result {
        let wide: f64 = value.into();
        match self.decimals {
            _ if wide.is_nan() => out.write_str("nan"),
            Some(decimals) => write!(out, "{value:.decimals$}"),
            None if wide.is_finite() && libm::trunc(wide) == wide => write!(out, "{value}.0"),
            None => write!(out, "{value}"),
        }
    }
}

/// `==` on two values of one type.
pub(crate) fn equal(types: &Types, ty: Type, left: &[u8], right: &[u8]) -> bool {
    let equal_at = |ty: Type, offset: usize| equal(types, ty, &left[offset..], &right[offset..]);
    match &types[ty].shape {
        Shape::Float => f32::read(left) == f32::read(right),
        Shape::Double => f64::read(left) == f64::read(right),
        Shape::Vec3 => (0..3).all(|axis| equal_at(Type::FLOAT, axis * 4)),
        Shape::Text { .. } => text_bytes(left) == text_bytes(right),
        Shape::Struct { fields, .. } => fields.iter().all(|field| equal_at(field.ty, field.offset as usize)),
        Shape::List { .. } if length_of(left) != length_of(right) => false,
        Shape::Array { item, .. } | Shape::List { item, .. } => {
            offsets_of_items(types, ty, left).all(|offset| equal_at(*item, offset))
        }
        _ => left[..types[ty].size as usize] == right[..types[ty].size as usize],
    }
}

/// Visits each stretch of a value that a copy moves, as its offset and length. The unused room of a list is left out: a
/// `ref` may still name an item there, so that must stay a valid value.
pub(crate) fn for_each_stretch(
    types: &Types,
    ty: Type,
    value: &[u8],
    offset: usize,
    visit: &mut dyn FnMut(usize, usize),
) {
    match (&types[ty].shape, types.items(ty)) {
        _ if !types[ty].holds_lists => visit(offset, types[ty].size as usize),
        (_, Some(items)) if !types[items.item].holds_lists => {
            visit(offset, items.start as usize + length_of(&value[offset..]) * items.stride as usize)
        }
        (_, Some(items)) => {
            let offsets = offsets_of_items(types, ty, &value[offset..]);
            offsets.for_each(|at| for_each_stretch(types, items.item, value, offset + at, visit));
            visit(offset, items.start as usize);
        }
        _ => types
            .fields(ty)
            .iter()
            .for_each(|field| for_each_stretch(types, field.ty, value, offset + field.offset as usize, visit)),
    }
}

/// Checks bytes from the host, since generated code trusts them. It ends each string with its zero byte, and zeroes the
/// unused room of a list where other bytes might not be valid.
pub(crate) fn validate(types: &Types, ty: Type, bytes: &mut [u8]) -> Result<(), &'static str> {
    match &types[ty].shape {
        _ if !types[ty].needs_validation => Ok(()),
        Shape::Bool if bytes[0] > 1 => Err("a bool is neither 0 nor 1"),
        Shape::Enum { variants, .. } if length_of(bytes) >= variants.len() => Err("an enum has no such variant"),
        Shape::Text { capacity } if length_of(bytes) > *capacity as usize => {
            Err("a string is longer than its capacity")
        }
        Shape::Text { .. } => {
            bytes[TEXT_START as usize + length_of(bytes)] = 0;
            str::from_utf8(text_bytes(bytes)).map(drop).map_err(|_| "a string is not UTF-8")
        }
        Shape::Struct { fields, .. } => {
            fields.iter().try_for_each(|field| validate(types, field.ty, &mut bytes[field.offset as usize..]))
        }
        Shape::List { capacity, .. } if length_of(bytes) > *capacity as usize => {
            Err("a list is longer than its capacity")
        }
        Shape::Array { item, .. } | Shape::List { item, .. } if types[*item].needs_validation => {
            let mut end = types.items(ty).map_or(0, |items| items.start as usize);
            for offset in offsets_of_items(types, ty, bytes) {
                validate(types, *item, &mut bytes[offset..])?;
                end = offset + types[*item].size as usize;
            }
            bytes[end..types[ty].size as usize].fill(0);
            Ok(())
        }
        _ => Ok(()),
    }
}

impl Types {
    /// Visits each object in the value at `offset` of `bytes`, with its offset. The visitor gives its new bits.
    pub fn map_objects(&self, ty: Type, bytes: &mut [u8], offset: usize, visit: &mut dyn FnMut(usize, u64) -> u64) {
        match &self[ty].shape {
            _ if !self[ty].holds_objects => {}
            Shape::Struct { fields, .. } => {
                fields
                    .iter()
                    .for_each(|field| self.map_objects(field.ty, bytes, offset + field.offset as usize, visit));
            }
            Shape::Array { item, .. } | Shape::List { item, .. } => {
                let items = offsets_of_items(self, ty, &bytes[offset..]);
                items.for_each(|item_offset| self.map_objects(*item, bytes, offset + item_offset, visit));
            }
            _ => Object(visit(offset, Object::read(&bytes[offset..]).0)).write(&mut bytes[offset..]),
        }
    }
}

pub(crate) fn text_of(bytes: &[u8]) -> &str {
    str::from_utf8(text_bytes(bytes)).unwrap_or_default()
}

pub(crate) fn text_bytes(bytes: &[u8]) -> &[u8] {
    &bytes[TEXT_START as usize..][..length_of(bytes)]
}

pub(crate) fn length_of(bytes: &[u8]) -> usize {
    i32::read(bytes) as u32 as usize
}

pub(crate) fn offsets_of_items(types: &Types, ty: Type, bytes: &[u8]) -> impl Iterator<Item = usize> + use<> {
    let (start, stride, count) = match types.items(ty) {
        Some(Items { start, stride, is_list: true, .. }) => (start, stride, length_of(bytes)),
        Some(Items { start, stride, capacity, .. }) => (start, stride, capacity as usize),
        None => (0, 0, 0),
    };
    (0..count).map(move |index| start as usize + index * stride as usize)
}
