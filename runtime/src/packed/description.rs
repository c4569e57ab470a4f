//! What a saved variable is: its script, its name and its type, as bytes that no version of the scripts is needed to read.
//!
//! They are 0xFF, the two names, a byte that is 1 for a state, and then types to the end, each after its parts. The last is the
//! variable's.

use super::{Reader, Shapes, Token, put_bytes, put_number, spell};
use crate::program::manifest::Member;
use crate::program::types::{Field, Shape, Type, Types};

const START: u8 = 0xFF;
/// As for the compiler.
const MAX_DEPTH: u32 = 64;
/// A type's first byte is its position here, or one of those that follow.
const PLAIN: [Shape; 8] =
    [Shape::Bool, Shape::Int, Shape::Long, Shape::Float, Shape::Double, Shape::Vec3, Shape::Name, Shape::Object];
const TEXT: u8 = 8;
const ENUM: u8 = 9;
const STRUCT: u8 = 10;
const ARRAY: u8 = 11;
const LIST: u8 = 12;

pub struct Description {
    pub script: String,
    /// With its embed path.
    pub name: String,
    pub is_state: bool,
    shapes: Vec<Shape>,
}

impl Description {
    pub(crate) fn encode(script: &str, member: &Member, types: &Types) -> Vec<u8> {
        let mut out = vec![START];
        put_bytes(&mut out, script.as_bytes());
        put_bytes(&mut out, member.name.as_bytes());
        out.push(member.kind.is_state().into());
        put_type(types, member.ty, &mut Vec::new(), &mut out);
        out
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Description> {
        let mut reader = Reader(bytes.strip_prefix(&[START])?);
        let (script, name, is_state) = (reader.text()?.into(), reader.text()?.into(), reader.byte()? == 1);
        let (mut shapes, mut depths) = (Vec::new(), Vec::new());
        while shapes.is_empty() || !reader.0.is_empty() {
            let (shape, mut depth) = (read_shape(&mut reader)?, 0);
            for part in shape.parts() {
                depth = depth.max(*depths.get(part.0 as usize).filter(|&&below| below < MAX_DEPTH)? + 1);
            }
            depths.push(depth);
            shapes.push(shape);
        }
        Some(Description { script, name, is_state, shapes })
    }

    pub(crate) fn ty(&self) -> Type {
        Type(self.shapes.len() as u32 - 1)
    }

    pub fn type_name(&self) -> String {
        spell(self, self.ty())
    }

    /// Shows `visit` the parts of a packed value, and says whether it is a whole value of this type.
    pub fn walk(&self, value: &[u8], visit: &mut dyn FnMut(Token<'_>)) -> bool {
        let mut reader = Reader(value);
        reader.walk(self, self.ty(), visit).is_some() && reader.0.is_empty()
    }
}

impl Shapes for Description {
    fn shape(&self, ty: Type) -> &Shape {
        &self.shapes[ty.0 as usize]
    }
}

/// Writes a type unless it is among those written, and gives its position there.
fn put_type(types: &Types, ty: Type, written: &mut Vec<Type>, out: &mut Vec<u8>) -> usize {
    if let Some(position) = written.iter().position(|&known| known == ty) {
        return position;
    }
    let (shape, mut parts) = (&types[ty].shape, Vec::new());
    shape.parts().into_iter().for_each(|part| parts.push(put_type(types, part, written, out)));
    match shape {
        Shape::Text { capacity } => {
            out.push(TEXT);
            put_number(out, *capacity as usize);
        }
        Shape::Enum { name, variants } => {
            out.push(ENUM);
            put_bytes(out, name.as_bytes());
            put_number(out, variants.len());
            variants.iter().for_each(|variant| put_bytes(out, variant.as_bytes()));
        }
        Shape::Struct { name, fields } => {
            out.push(STRUCT);
            put_bytes(out, name.as_bytes());
            put_number(out, fields.len());
            for (field, part) in fields.iter().zip(parts) {
                put_bytes(out, field.name.as_bytes());
                put_number(out, part);
            }
        }
        Shape::Array { count, .. } | Shape::List { capacity: count, .. } => {
            out.push(if matches!(shape, Shape::Array { .. }) { ARRAY } else { LIST });
            put_number(out, parts[0]);
            put_number(out, *count as usize);
        }
        _ => out.push(ty.0 as u8),
    }
    written.push(ty);
    written.len() - 1
}

fn read_shape(reader: &mut Reader<'_>) -> Option<Shape> {
    let field =
        |reader: &mut Reader<'_>| Some(Field { name: reader.text()?.into(), ty: Type(reader.number()?), offset: 0 });
    Some(match reader.byte()? {
        TEXT => Shape::Text { capacity: reader.number()? },
        ENUM => {
            Shape::Enum { name: reader.text()?.into(), variants: reader.list(|reader| Some(reader.text()?.into()))? }
        }
        STRUCT => Shape::Struct { name: reader.text()?.into(), fields: reader.list(field)? },
        ARRAY => Shape::Array { item: Type(reader.number()?), count: reader.number().filter(|&count| count > 0)? },
        LIST => Shape::List { item: Type(reader.number()?), capacity: reader.number()? },
        plain => PLAIN.into_iter().nth(plain.into())?,
    })
}
