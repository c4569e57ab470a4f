//! Reading packed bytes, which may be anything: each read gives `None` if they are not what it wants.

use crate::program::types::{Shape, Type, Types};
use crate::value::Name;

/// Types with no need of their layouts.
pub(crate) trait Shapes {
    fn shape(&self, ty: Type) -> &Shape;
}

impl Shapes for Types {
    fn shape(&self, ty: Type) -> &Shape {
        &self[ty].shape
    }
}

/// A part of a packed value. A `vec3` is a list of three floats.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Bool(bool),
    Whole(i64),
    Float(f32),
    Double(f64),
    Name(Name),
    Object(u32),
    Text(&'a str),
    Variant(&'a str),
    Struct,
    Field(&'a str),
    List,
    End,
}

pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(*self.take(4)?.first_chunk()?))
    }

    pub fn long(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.take(8)?.first_chunk()?))
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.number()?;
        self.take(len as usize)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    /// A count, and that many items. Each takes some bytes, so a false count soon runs out of them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.number()? {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// How many items an array or list has, and their type.
    pub fn items(&mut self, shape: &Shape) -> Option<(u32, Type)> {
        match *shape {
            Shape::Array { item, count } => Some((count, item)),
            Shape::List { item, capacity } => self.number().filter(|&len| len <= capacity).map(|len| (len, item)),
            _ => None,
        }
    }

    /// Checks a value, and shows `visit` its parts.
    pub fn walk(&mut self, shapes: &dyn Shapes, ty: Type, visit: &mut dyn FnMut(Token<'_>)) -> Option<()> {
        let token = match shapes.shape(ty) {
            Shape::Nothing => return None,
            Shape::Bool => Token::Bool(self.byte().filter(|&byte| byte <= 1)? == 1),
            Shape::Int => Token::Whole((self.number()? as i32).into()),
            Shape::Long => Token::Whole(self.long()? as i64),
            Shape::Float => Token::Float(f32::from_bits(self.number()?)),
            Shape::Double => Token::Double(f64::from_bits(self.long()?)),
            Shape::Name => Token::Name(Name(self.long()?)),
            Shape::Object => Token::Object(self.number()?),
            Shape::Text { capacity } => Token::Text(self.text().filter(|text| text.len() <= *capacity as usize)?),
            Shape::Enum { variants, .. } => Token::Variant(variants.get(self.number()? as usize)?),
            Shape::Vec3 => {
                visit(Token::List);
                (0..3).try_for_each(|_| self.number().map(|bits| visit(Token::Float(f32::from_bits(bits)))))?;
                Token::End
            }
            Shape::Struct { fields, .. } => {
                visit(Token::Struct);
                self.take(fields.is_empty().into())?;
                for field in fields {
                    visit(Token::Field(&field.name));
                    self.walk(shapes, field.ty, visit)?;
                }
                Token::End
            }
            shape => {
                let (len, item) = self.items(shape)?;
                visit(Token::List);
                (0..len).try_for_each(|_| self.walk(shapes, item, visit))?;
                Token::End
            }
        };
        visit(token);
        Some(())
    }
}

/// The type as a script writes it.
pub(crate) fn spell(shapes: &dyn Shapes, ty: Type) -> String {
    let plain = match shapes.shape(ty) {
        Shape::Text { capacity: 255 } => "string",
        Shape::Text { capacity } => return format!("string<{capacity}>"),
        Shape::Array { item, count } => return format!("[{}; {count}]", spell(shapes, *item)),
        Shape::List { item, capacity } => return format!("list<{}, {capacity}>", spell(shapes, *item)),
        Shape::Enum { name, .. } | Shape::Struct { name, .. } => name,
        Shape::Bool => "bool",
        Shape::Int => "int",
        Shape::Long => "long",
        Shape::Float => "float",
        Shape::Double => "double",
        Shape::Vec3 => "vec3",
        Shape::Name => "name",
        Shape::Object => "object",
        Shape::Nothing => "nothing",
    };
    plain.into()
}
