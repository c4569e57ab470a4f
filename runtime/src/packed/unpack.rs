//! Unpacking a value into its own type or a later version of it. Fields and variants go by name, and numbers only widen.

use super::{Reader, Shapes, spell};
use crate::program::manifest::Manifest;
use crate::program::types::{Field, Shape, TEXT_START, Type};
use crate::run::context::ContextBlock;
use crate::value::{Name, Object, Value};

/// The program that a value is unpacked for.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub manifest: &'a Manifest,
    pub context: &'a ContextBlock,
}

struct Unpacker<'a> {
    from: &'a dyn Shapes,
    input: Reader<'a>,
    objects: &'a dyn Fn(u32) -> Object,
    target: Target<'a>,
    /// Why the first part that was left behind was.
    loss: Option<String>,
}

/// Gives why a part of the value was lost, if one was; the error is why all of it was. The bytes must be a value of `from`.
pub(crate) fn unpack(
    (shapes, from, bytes): (&dyn Shapes, Type, &[u8]),
    objects: &dyn Fn(u32) -> Object,
    (target, to, room): (Target<'_>, Type, &mut [u8]),
) -> Result<Option<String>, String> {
    let mut unpacker = Unpacker { from: shapes, input: Reader(bytes), objects, target, loss: None };
    room.fill(0);
    target.write_zero(to, room);
    match unpacker.value(from, to, room) {
        Some(true) => Ok(unpacker.loss),
        _ => Err(unpacker.loss.unwrap_or_default()),
    }
}

impl Target<'_> {
    /// Turns zero bytes into the type's zero value.
    fn write_zero(&self, ty: Type, room: &mut [u8]) {
        let (types, defaults) = (&self.manifest.types, &self.manifest.constants.defaults);
        match (&types[ty].shape, types.items(ty)) {
            (Shape::Name, _) => Name::default().write(room),
            (Shape::Struct { fields, .. }, _) => {
                let own = defaults[defaults.partition_point(|default| default.of < ty)..].iter();
                for default in own.take_while(|default| default.of == ty) {
                    let (room, image) = (&mut room[default.offset as usize..], default.image);
                    room[..image.len as usize].copy_from_slice(self.context.constant(image.offset, image.len));
                    if image.len == 0 {
                        self.write_zero(fields[fields.partition_point(|field| field.offset < default.offset)].ty, room);
                    }
                }
            }
            (_, Some(items)) if !items.is_list && !items.item.is_number() => {
                let (room, stride) = (&mut room[..types[ty].size as usize], items.stride as usize);
                self.write_zero(items.item, room);
                (1..items.capacity as usize).for_each(|index| room.copy_within(..stride, index * stride));
            }
            _ => {}
        }
    }
}

impl Unpacker<'_> {
    /// `room` holds a value already, and keeps it if this gives false.
    fn value(&mut self, from: Type, to: Type, room: &mut [u8]) -> Option<bool> {
        let (shapes, types) = (self.from, &self.target.manifest.types);
        match (shapes.shape(from), &types[to].shape) {
            (Shape::Int, Shape::Long) => i64::from(self.input.number()? as i32).write(room),
            (Shape::Int, Shape::Float) => (self.input.number()? as i32 as f32).write(room),
            (Shape::Int, Shape::Double) => f64::from(self.input.number()? as i32).write(room),
            (Shape::Long, Shape::Double) => (self.input.long()? as i64 as f64).write(room),
            (Shape::Float, Shape::Double) => f64::from(f32::from_bits(self.input.number()?)).write(room),
            (Shape::Object, Shape::Object) => match self.input.number()? {
                0 => Object::NONE.write(room),
                number => (self.objects)(number).write(room),
            },
            (Shape::Text { .. }, Shape::Text { capacity }) => self.text(*capacity, room)?,
            (Shape::Enum { name, variants }, Shape::Enum { name: new_name, variants: new })
                if name == new_name || variants == new || is_of_states(name) && is_of_states(new_name) =>
            {
                let position = self.input.number()? as usize;
                let variant = variants.get(position)?;
                let Some(position) = find(new, position, |known| known == variant) else {
                    self.lose(format_args!("`{new_name}` has no `{variant}` any more"));
                    return Some(false);
                };
                (position as i32).write(room);
            }
            (Shape::Struct { name, fields }, Shape::Struct { name: new_name, fields: new })
                if name == new_name
                    || fields.iter().map(|field| &field.name).eq(new.iter().map(|field| &field.name)) =>
            {
                self.fields(name, fields, new, room)?
            }
            (shape @ (Shape::Array { .. } | Shape::List { .. }), Shape::Array { .. } | Shape::List { .. }) => {
                return self.items(shape, from, to, room);
            }
            (shape, new) if to <= Type::UNKNOWN && is_same_kind(shape, new) => {
                room[..types[to].size as usize].copy_from_slice(self.input.take(types[to].size as usize)?);
            }
            _ => {
                self.retyped(from, to);
                return self.skip(from).map(|()| false);
            }
        }
        Some(true)
    }

    fn text(&mut self, capacity: u32, room: &mut [u8]) -> Option<()> {
        let text = self.input.text()?;
        let (len, start) = (text.floor_char_boundary(capacity as usize), TEXT_START as usize);
        if len < text.len() {
            self.lose(format_args!("a text is cut to {capacity} bytes"));
        }
        (len as i32).write(room);
        room[start..start + len].copy_from_slice(&text.as_bytes()[..len]);
        room[start + len] = 0;
        Some(())
    }

    fn fields(&mut self, name: &str, fields: &[Field], new: &[Field], room: &mut [u8]) -> Option<()> {
        self.input.take(fields.is_empty().into())?;
        for (position, field) in fields.iter().enumerate() {
            match find(new, position, |known| known.name == field.name).map(|position| &new[position]) {
                Some(new) => _ = self.value(field.ty, new.ty, &mut room[new.offset as usize..])?,
                None => {
                    self.lose(format_args!("`{name}` has no field `{}` any more", field.name));
                    self.skip(field.ty)?;
                }
            }
        }
        Some(())
    }

    fn items(&mut self, shape: &Shape, from: Type, to: Type, room: &mut [u8]) -> Option<bool> {
        let (types, (len, item)) = (&self.target.manifest.types, self.input.items(shape)?);
        let (items, old_item) = (types.items(to)?, self.from.shape(item));
        let (kept, stride, new_item) = (len.min(items.capacity), items.stride as usize, &types[items.item].shape);
        let (length, rooms) = room.split_at_mut(items.start as usize);
        if !can_become(old_item, new_item) {
            self.retyped(from, to);
            return (0..len).try_for_each(|_| self.skip(item)).map(|()| false);
        }
        if items.item < Type::OBJECT && is_same_kind(old_item, new_item) {
            rooms[..kept as usize * stride].copy_from_slice(self.input.take(kept as usize * stride)?);
        } else {
            for room in rooms.chunks_mut(stride).take(kept as usize) {
                if items.is_list {
                    room.fill(0);
                    self.target.write_zero(items.item, room);
                }
                self.value(item, items.item, room)?;
            }
        }
        if kept < len {
            self.lose(format_args!("only the first {kept} items fit"));
            (kept..len).try_for_each(|_| self.skip(item))?;
        }
        items.is_list.then(|| (kept as i32).write(length));
        Some(true)
    }

    fn skip(&mut self, ty: Type) -> Option<()> {
        self.input.walk(self.from, ty, &mut |_| {})
    }

    fn retyped(&mut self, from: Type, to: Type) {
        let [from, to] = [spell(self.from, from), spell(&*self.target.manifest.types, to)];
        self.lose(format_args!("`{from}` cannot become `{to}`"));
    }

    fn lose(&mut self, why: std::fmt::Arguments<'_>) {
        self.loss.get_or_insert_with(|| why.to_string());
    }
}

/// Most often it is where it was.
fn find<T>(among: &[T], was_at: usize, is_it: impl Fn(&T) -> bool) -> Option<usize> {
    if among.get(was_at).is_some_and(&is_it) { Some(was_at) } else { among.iter().position(is_it) }
}

/// States go by their names, whatever their script is called. No declared enum has a dot in its name.
fn is_of_states(enum_name: &str) -> bool {
    enum_name.ends_with(".state")
}

fn is_same_kind(one: &Shape, other: &Shape) -> bool {
    std::mem::discriminant(one) == std::mem::discriminant(other)
}

/// Whether some values of one type may be values of another.
fn can_become(from: &Shape, to: &Shape) -> bool {
    match (from, to) {
        (Shape::Int, Shape::Long | Shape::Float) | (Shape::Int | Shape::Long | Shape::Float, Shape::Double) => true,
        (Shape::Array { .. } | Shape::List { .. }, Shape::Array { .. } | Shape::List { .. }) => true,
        _ => is_same_kind(from, to),
    }
}
