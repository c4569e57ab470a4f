//! The types of a program, with the layout that every back end and the C ABI share.

use crate::value::Name;
use serde::Serialize;

/// Where a string's text starts, after its 32-bit length. A zero byte follows the text.
pub const TEXT_START: u32 = 4;

/// An index into [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Type(pub u32);

impl Type {
    pub const BOOL: Type = Type(0);
    pub const INT: Type = Type(1);
    pub const LONG: Type = Type(2);
    pub const FLOAT: Type = Type(3);
    pub const DOUBLE: Type = Type(4);
    pub const VEC3: Type = Type(5);
    pub const NAME: Type = Type(6);
    pub const OBJECT: Type = Type(7);
    /// The result of a function that has none.
    pub const NOTHING: Type = Type(8);
    /// The type of something that already has an error. It never reaches a back end.
    pub const UNKNOWN: Type = Type(9);

    /// Built-in types have the same number in every table.
    pub fn shifted(self, shift: u32) -> Type {
        if self <= Type::UNKNOWN { self } else { Type(self.0 + shift) }
    }

    pub fn is_integer(self) -> bool {
        self == Type::INT || self == Type::LONG
    }

    pub fn is_decimal(self) -> bool {
        self == Type::FLOAT || self == Type::DOUBLE
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_decimal()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Shape {
    Bool,
    Int,
    Long,
    Float,
    Double,
    Vec3,
    Name,
    Object,
    Nothing,
    Text { capacity: u32 },
    Enum { name: String, variants: Vec<String> },
    Struct { name: String, fields: Vec<Field> },
    Array { item: Type, count: u32 },
    List { item: Type, capacity: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct TypeInfo {
    pub shape: Shape,
    pub size: u32,
    pub align: u32,
    /// Spells out the whole layout: two programs agree on a type when they agree on this.
    pub signature: String,
    /// Whether some bytes are not a value of it, so that what a host gives must be checked.
    pub needs_validation: bool,
    pub holds_objects: bool,
    /// Whether it is a list, or has one inside it.
    pub holds_lists: bool,
}

/// A list of types in which each comes after its parts.
#[derive(Clone, Debug, Serialize)]
pub struct Types(pub(super) Vec<TypeInfo>);

/// Where the items of an array or list are.
#[derive(Clone, Copy, Debug)]
pub struct Items {
    pub item: Type,
    pub start: u32,
    pub stride: u32,
    pub capacity: u32,
    /// A list keeps its length in its first four bytes; an array is always full.
    pub is_list: bool,
}

impl Default for Types {
    fn default() -> Types {
        use Shape::*;
        let mut types = Types(Vec::new());
        for shape in [Bool, Int, Long, Float, Double, Vec3, Name, Object, Nothing, Nothing] {
            types.add(shape);
        }
        types
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: Type) -> &TypeInfo {
        crate::memory::item(&self.0, ty.0)
    }
}

impl Types {
    /// Adds a type, laid out as C would. Struct fields get their offsets here. Sizes saturate at `u32::MAX`.
    pub fn add(&mut self, mut shape: Shape) -> Type {
        let (size, align) = self.lay_out(&mut shape);
        let parts: Vec<&TypeInfo> = shape.parts().into_iter().map(|part| &self[part]).collect();
        let checked = matches!(shape, Shape::Bool | Shape::Text { .. } | Shape::Enum { .. } | Shape::List { .. });
        let info = TypeInfo {
            size: u32::try_from(size).unwrap_or(u32::MAX),
            align,
            signature: self.signature(&shape),
            needs_validation: checked || parts.iter().any(|part| part.needs_validation),
            holds_objects: shape == Shape::Object || parts.iter().any(|part| part.holds_objects),
            holds_lists: matches!(shape, Shape::List { .. }) || parts.iter().any(|part| part.holds_lists),
            shape,
        };
        self.0.push(info);
        Type(self.0.len() as u32 - 1)
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// Adds the types of another table, which then have `shift` added to their numbers. It pads the table to get there.
    pub fn append(&mut self, other: &Types, shift: u32) {
        let first = Type::UNKNOWN.0 as usize + 1;
        self.0.resize(first + shift as usize, self[Type::NOTHING].clone());
        self.0.extend(other.0[first..].iter().cloned().map(|mut info| {
            info.shape.renumber(&mut |part| part.shifted(shift));
            info
        }));
    }

    /// A table of just one type and its parts.
    pub(crate) fn only(&self, ty: Type) -> (Types, Type) {
        let (mut table, parts) = (Types::default(), self.with_parts(ty));
        let mut numbers = Vec::new();
        for &part in &parts {
            let mut shape = self[part].shape.clone();
            shape.renumber(&mut |inner| numbers[parts.partition_point(|&earlier| earlier < inner)]);
            numbers.push(if part <= Type::UNKNOWN { part } else { table.add(shape) });
        }
        (table, numbers[parts.len() - 1])
    }

    /// A type and all that are inside it, in order.
    fn with_parts(&self, ty: Type) -> Vec<Type> {
        let (mut found, mut pending) = (Vec::new(), vec![ty]);
        while let Some(next) = pending.pop() {
            if let Err(position) = found.binary_search(&next) {
                found.insert(position, next);
                pending.extend(self[next].shape.parts());
            }
        }
        found
    }

    /// Whether values of it are handled by address; the rest fit in a register.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty].shape, Shape::Text { .. } | Shape::Struct { .. } | Shape::Array { .. } | Shape::List { .. })
    }

    /// Whether the C ABI passes and returns it through a pointer.
    pub fn is_passed_by_address(&self, ty: Type) -> bool {
        ty == Type::VEC3 || self.is_aggregate(ty)
    }

    pub fn text_capacity(&self, ty: Type) -> Option<u32> {
        if let Shape::Text { capacity } = self[ty].shape { Some(capacity) } else { None }
    }

    pub fn variants(&self, ty: Type) -> Option<&[String]> {
        if let Shape::Enum { variants, .. } = &self[ty].shape { Some(variants) } else { None }
    }

    pub fn fields(&self, ty: Type) -> &[Field] {
        if let Shape::Struct { fields, .. } = &self[ty].shape { fields } else { &[] }
    }

    #[inline]
    pub fn items(&self, ty: Type) -> Option<Items> {
        let (item, capacity, is_list) = match self[ty].shape {
            Shape::Array { item, count } => (item, count, false),
            Shape::List { item, capacity } => (item, capacity, true),
            _ => return None,
        };
        Some(Items {
            item,
            start: if is_list { self[ty].align } else { 0 },
            stride: self[item].size,
            capacity,
            is_list,
        })
    }

    /// The type as a script writes it.
    pub fn name(&self, ty: Type) -> String {
        match &self[ty].shape {
            Shape::Text { capacity: 255 } => "string".into(),
            Shape::Enum { name, .. } | Shape::Struct { name, .. } => name.clone(),
            Shape::Array { item, count } => format!("[{}; {count}]", self.name(*item)),
            Shape::List { item, capacity } => format!("list<{}, {capacity}>", self.name(*item)),
            _ => self[ty].signature.clone(),
        }
    }

    fn lay_out(&self, shape: &mut Shape) -> (u64, u32) {
        let (size, align) = match shape {
            Shape::Nothing => (0, 1),
            Shape::Bool => (1, 1),
            Shape::Int | Shape::Float | Shape::Enum { .. } => (4, 4),
            Shape::Long | Shape::Double | Shape::Name | Shape::Object => (8, 8),
            Shape::Vec3 => (12, 4),
            Shape::Text { capacity } => (u64::from(TEXT_START) + u64::from(*capacity) + 1, 4),
            Shape::Array { item, count } => (u64::from(self[*item].size) * u64::from(*count), self[*item].align),
            Shape::List { item, capacity } => {
                let align = self[*item].align.max(4);
                (u64::from(align) + u64::from(self[*item].size) * u64::from(*capacity), align)
            }
            Shape::Struct { fields, .. } => {
                let (mut size, mut align) = (0u64, 1);
                for field in fields {
                    let info = &self[field.ty];
                    size = size.next_multiple_of(info.align.into());
                    field.offset = size as u32;
                    size += u64::from(info.size);
                    align = align.max(info.align);
                }
                // C has no empty struct.
                (size.max(1), align)
            }
        };
        (size.next_multiple_of(align.into()), align)
    }

    fn signature(&self, shape: &Shape) -> String {
        // Structs of structs could double the text at each level.
        let named = |name: &str, parts: Vec<String>| match parts.join(", ") {
            body if body.len() > 1000 => format!("{name}#{:016x}", Name::new(&body).0),
            body => format!("{name}{{{body}}}"),
        };
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Int => "int".into(),
            Shape::Long => "long".into(),
            Shape::Float => "float".into(),
            Shape::Double => "double".into(),
            Shape::Vec3 => "vec3".into(),
            Shape::Name => "name".into(),
            Shape::Object => "object".into(),
            Shape::Nothing => "nothing".into(),
            Shape::Text { capacity } => format!("string<{capacity}>"),
            Shape::Enum { name, variants } => named(name, variants.clone()),
            Shape::Struct { name, fields } => named(
                name,
                fields.iter().map(|field| format!("{}: {}", field.name, self[field.ty].signature)).collect(),
            ),
            Shape::Array { item, count } => format!("[{}; {count}]", self[*item].signature),
            Shape::List { item, capacity } => format!("list<{}, {capacity}>", self[*item].signature),
        }
    }
}

impl Shape {
    fn renumber(&mut self, new: &mut dyn FnMut(Type) -> Type) {
        match self {
            Shape::Struct { fields, .. } => fields.iter_mut().for_each(|field| field.ty = new(field.ty)),
            Shape::Array { item, .. } | Shape::List { item, .. } => *item = new(*item),
            _ => {}
        }
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Shape::Struct { fields, .. } => fields.iter().map(|field| field.ty).collect(),
            Shape::Array { item, .. } | Shape::List { item, .. } => vec![*item],
            _ => Vec::new(),
        }
    }
}
