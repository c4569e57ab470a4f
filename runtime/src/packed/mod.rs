//! Values with no layout: what save games hold, what a reload carries over, and what a world's hash is made of.
//!
//! A packed value is its parts in order, little-endian, with no padding and no unused room. A string or list starts with its
//! length, an enum is its position, a struct with no fields is a zero byte, and all NaNs are alike. An object is a
//! number, 0 for none, that only the packer's owner can explain. No value grows by being packed.

mod description;
mod reader;
mod unpack;

pub use description::Description;
pub use reader::Token;
pub(crate) use reader::{Reader, Shapes, spell};
pub(crate) use unpack::{Target, unpack};

use crate::program::data::{length_of, offsets_of_items, text_bytes};
use crate::program::types::{Shape, Type, Types};
use crate::value::{Object, Value};

pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);
    fn put_object(&mut self, object: Object);
}

/// A packed value, and the objects that it numbers from 1.
#[derive(Default)]
pub(crate) struct Packed {
    pub bytes: Vec<u8>,
    pub objects: Vec<Object>,
}

impl Packed {
    pub fn of(types: &Types, ty: Type, value: &[u8]) -> Packed {
        let mut packed = Packed::default();
        pack(types, ty, value, &mut packed);
        packed
    }
}

impl Sink for Packed {
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn put_object(&mut self, object: Object) {
        self.objects.extend((object != Object::NONE).then_some(object));
        put_number(&mut self.bytes, if object == Object::NONE { 0 } else { self.objects.len() });
    }
}

pub(crate) fn pack(types: &Types, ty: Type, value: &[u8], sink: &mut dyn Sink) {
    match (&types[ty].shape, types.items(ty)) {
        (Shape::Float, _) if f32::read(value).is_nan() => sink.put(&0x7FC0_0000_u32.to_le_bytes()),
        (Shape::Double, _) if f64::read(value).is_nan() => sink.put(&0x7FF8_0000_0000_0000_u64.to_le_bytes()),
        (Shape::Vec3, _) => (0..3).for_each(|axis| pack(types, Type::FLOAT, &value[axis * 4..], sink)),
        (Shape::Object, _) => sink.put_object(Object::read(value)),
        (Shape::Text { .. }, _) => sink.put(&value[..4 + text_bytes(value).len()]),
        (Shape::Struct { fields, .. }, _) if fields.is_empty() => sink.put(&[0]),
        (Shape::Struct { fields, .. }, _) => {
            fields.iter().for_each(|field| pack(types, field.ty, &value[field.offset as usize..], sink));
        }
        (_, Some(items)) => {
            sink.put(&value[..if items.is_list { 4 } else { 0 }]);
            if matches!(items.item, Type::BOOL | Type::INT | Type::LONG | Type::NAME) {
                let len = if items.is_list { length_of(value) } else { items.capacity as usize };
                return sink.put(&value[items.start as usize..][..len * items.stride as usize]);
            }
            offsets_of_items(types, ty, value).for_each(|offset| pack(types, items.item, &value[offset..], sink));
        }
        _ => sink.put(&value[..types[ty].size as usize]),
    }
}

/// Undoes [`pack`] for the very same type, into zero bytes. It is far smaller than [`unpack`], which most games then lack.
pub(crate) fn unpack_unchanged(
    (types, ty): (&Types, Type),
    input: &mut Reader<'_>,
    objects: &dyn Fn(u32) -> Object,
    room: &mut [u8],
) -> Option<()> {
    let mut copy = |room: &mut [u8], len: usize| input.take(len).map(|bytes| room[..len].copy_from_slice(bytes));
    match (&types[ty].shape, types.items(ty)) {
        (Shape::Object, _) => {
            Some(input.number()?).filter(|&number| number != 0).map_or(Object::NONE, objects).write(room)
        }
        (Shape::Text { .. }, _) => {
            copy(room, 4)?;
            let len = length_of(room);
            copy(&mut room[4..], len)?;
        }
        (Shape::Struct { fields, .. }, _) => {
            input.take(fields.is_empty().into())?;
            for field in fields {
                unpack_unchanged((types, field.ty), input, objects, &mut room[field.offset as usize..])?;
            }
        }
        (_, Some(items)) => {
            copy(room, if items.is_list { 4 } else { 0 })?;
            for offset in offsets_of_items(types, ty, room) {
                unpack_unchanged((types, items.item), input, objects, &mut room[offset..])?;
            }
        }
        _ => copy(room, types[ty].size as usize)?,
    }
    Some(())
}

pub(crate) fn put_number(out: &mut Vec<u8>, number: usize) {
    out.extend_from_slice(&(number as u32).to_le_bytes());
}

pub(crate) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    out.extend_from_slice(bytes);
}
