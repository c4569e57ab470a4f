//! Types as they are written, and the limits on their size.

use super::declarations::Decl;
use super::names::Wanted;
use super::{Checker, TypeTable};
use crate::graph::{DataId, TypeKind, TypeName, Word};
use crate::ir::{Scalar, Shape, Type};
use crate::limits::{MAX_TYPE_BYTES, MAX_TYPE_DEPTH};
use crate::source::Origin;

/// The capacity of a plain `string`.
pub(super) const DEFAULT_CAPACITY: u32 = 255;

const SIMPLE: [(&str, Type); 8] = [
    ("bool", Type::BOOL),
    ("int", Type::INT),
    ("long", Type::LONG),
    ("float", Type::FLOAT),
    ("double", Type::DOUBLE),
    ("vec3", Type::VEC3),
    ("name", Type::NAME),
    ("object", Type::OBJECT),
];

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, written: &TypeName) -> Type {
        if let Some(kind) = written.asset_kind() {
            let error = self.report.error(
                "bad_type",
                kind.origin,
                "only a variable, a parameter or a field can have a kind of asset",
            );
            error.help("write plain `name` here");
        }
        self.declared_type(written)
    }

    /// It may have a kind of asset, which is no part of the type.
    pub(super) fn declared_type(&mut self, written: &TypeName) -> Type {
        let shape = match &written.kind {
            TypeKind::Named(name) => return self.named_type(name),
            TypeKind::Asset(_) => return Type::NAME,
            TypeKind::Text(capacity) => self.size(*capacity, 1).map(|capacity| Shape::Text { capacity }),
            TypeKind::Array(item, count) => {
                let item = self.declared_type(item);
                self.size(*count, 1).map(|count| Shape::Array { item, count })
            }
            TypeKind::List(item, capacity) => {
                let item = self.declared_type(item);
                self.size(*capacity, 1).map(|capacity| Shape::List { item, capacity })
            }
        };
        let ty = shape.map_or(Type::UNKNOWN, |shape| self.sized_type(shape, written.origin, TypeTable::intern));
        self.note(|findings| _ = findings.written.insert(written.origin, ty));
        ty
    }

    /// Adds a type with `add`, unless a part of it is unknown or it is past a limit.
    pub(super) fn sized_type(
        &mut self,
        shape: Shape,
        origin: Origin,
        add: impl FnOnce(&mut TypeTable, Shape) -> Type,
    ) -> Type {
        if shape.parts().contains(&Type::UNKNOWN) {
            return Type::UNKNOWN;
        }
        let ty = add(&mut self.out.types, shape);
        let problem = if self.out.types[ty].size > MAX_TYPE_BYTES {
            format!("this type is larger than the limit of {} MiB", MAX_TYPE_BYTES >> 20)
        } else if self.out.types.depth(ty) > MAX_TYPE_DEPTH {
            format!("this type is nested more than {MAX_TYPE_DEPTH} levels deep")
        } else {
            return ty;
        };
        self.report.error("limit", origin, problem);
        Type::UNKNOWN
    }

    /// A count in a type or in `[item; count]`.
    pub(super) fn size(&mut self, written: DataId, least: i64) -> Option<u32> {
        let value = self.value_of(written, Some(Type::LONG));
        let value = self.require_constant(value, "a size");
        let size = value.as_scalar().and_then(Scalar::as_whole)?;
        if size < least {
            self.report.error("bad_size", value.origin, format!("a size must be at least {least}, but this is {size}"));
            return None;
        }
        Some(size.min(i32::MAX.into()) as u32)
    }

    fn named_type(&mut self, name: &Word) -> Type {
        if let Some(id) = self.find_used(name, Wanted::Type) {
            return if let Decl::Struct(ty, _) | Decl::Enum(ty) | Decl::ActionType(ty) = self.resolve(id) {
                ty
            } else {
                Type::UNKNOWN
            };
        }
        match name.text.as_str() {
            "string" => return self.out.types.text(DEFAULT_CAPACITY),
            "list" => {
                let error = self.report.error("bad_type", name.origin, "a list needs an item type and a capacity");
                error.help("write `list<int, 16>`, for example");
            }
            text => match SIMPLE.iter().find(|(simple, _)| *simple == text) {
                Some(&(_, ty)) => return ty,
                None => self.unknown_name(
                    name,
                    Wanted::Type,
                    &[&SIMPLE.map(|(simple, _)| simple)[..], &["string"]].concat(),
                ),
            },
        }
        Type::UNKNOWN
    }
}
