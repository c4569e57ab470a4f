//! What must be constant, and constants as bytes.

use super::loose::{Form, Loose};
use super::{Checker, is_poisoned, poison};
use crate::graph::{self, Word};
use crate::ir::{Expr, Op, Scalar, Type};
use crate::limits::MAX_CONSTANT_BYTES;
use crate::source::Origin;
use cuewire_runtime::internal::types::TEXT_START;
use cuewire_runtime::{Name, Value};

/// An untyped array constant with more items than this gets its type at once, and is stored once.
const MAX_UNTYPED_ITEMS: u64 = 1024;

impl Checker<'_> {
    pub(super) fn constant_declaration(&mut self, name: &Word, variable: &graph::Variable) -> Loose {
        let ty = variable.ty.as_ref().map(|ty| self.declared_type(ty));
        let Some(value) = variable.value else {
            self.report.error("missing_value", name.origin, format!("the constant `{}` needs a value", name.text));
            return poison(name.origin).into();
        };
        let value = self.loose(value);
        if ty.is_none() && untyped_items(&value).is_some_and(|count| count <= MAX_UNTYPED_ITEMS) {
            return value;
        }
        let value = self.give_type(value, ty);
        let value = self.require_constant(value, "the value of a `const`");
        self.require_kind(&value, super::kinds::asset_kind(variable.ty.as_ref()).as_deref());
        self.note_declared(name, value.ty);
        self.as_image(value).into()
    }

    pub(super) fn require_constant(&mut self, value: Expr, what: &str) -> Expr {
        if is_poisoned(&value) {
            return poison(value.origin);
        }
        if self.out.types.is_constant(&value) {
            return value;
        }
        let error =
            self.report.error("not_constant", value.origin, format!("{what} must be known before the game runs"));
        error.help("use literals, constants, constructors, `@` references and pure built-ins such as `min`");
        poison(value.origin)
    }

    pub(super) fn zero(&self, ty: Type, origin: Origin) -> Expr {
        let zero = Expr::leaf(Op::Zero, ty, origin);
        if self.out.types.is_aggregate(ty) || self.out.types[ty].size == 0 {
            return zero;
        }
        self.constant_from(ty, &self.out.types.bytes_of(&zero), origin)
    }

    /// A constant aggregate as one image, so that it is not built anew each time it is used.
    pub(super) fn as_image(&mut self, value: Expr) -> Expr {
        if !matches!(value.kind, Op::Build(_) | Op::Repeat(_))
            || !self.out.types.is_constant(&value)
            || is_poisoned(&value)
        {
            return value;
        }
        let before = self.image_bytes;
        self.image_bytes += self.out.types[value.ty].size as usize;
        if self.image_bytes <= MAX_CONSTANT_BYTES {
            return self.constant_from(value.ty, &self.out.types.bytes_of(&value), value.origin);
        }
        if before <= MAX_CONSTANT_BYTES {
            self.report.error(
                "limit",
                value.origin,
                format!("the program has over {} MiB of constants", MAX_CONSTANT_BYTES >> 20),
            );
        }
        poison(value.origin)
    }

    /// The constant at the start of some bytes of an image.
    pub(super) fn constant_from(&self, ty: Type, bytes: &[u8], origin: Origin) -> Expr {
        let bytes = &bytes[..self.out.types[ty].size as usize];
        if self.out.types.is_aggregate(ty) || ty == Type::OBJECT && i64::read(bytes) != 0 {
            return Expr::leaf(Op::Image(bytes.into()), ty, origin);
        }
        Expr::leaf(Op::Scalar(Scalar::read(&self.out.types, ty, bytes)), ty, origin)
    }

    /// A string constant, in the smallest type that holds it.
    pub(super) fn text_constant(&mut self, text: &str, origin: Origin) -> Expr {
        let ty = self.out.types.text(text.len() as u32);
        let mut bytes = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        bytes.resize(self.out.types[ty].size as usize, 0);
        Expr::leaf(Op::Image(bytes.into()), ty, origin)
    }

    pub(super) fn constant_text<'a>(&self, value: &'a Expr) -> Option<&'a str> {
        self.out.types.text_capacity(value.ty)?;
        match &value.kind {
            Op::Zero => Some(""),
            Op::Convert if !value.narrows_text(&self.out.types) => self.constant_text(&value.args[0]),
            Op::Image(bytes) => str::from_utf8(&bytes[TEXT_START as usize..][..i32::read(bytes) as usize]).ok(),
            _ => None,
        }
    }

    pub(super) fn name_literal(&mut self, text: &str, origin: Origin) -> Expr {
        self.out.names.insert(text.into());
        Expr::scalar(Scalar::Name(Name::new(text).0), origin)
    }
}

/// How many literals a value is made of, if it is made of nothing else.
fn untyped_items(value: &Loose) -> Option<u64> {
    match &value.form {
        Form::Whole { .. } | Form::Decimal(_) | Form::Literal(_) => Some(1),
        Form::Items(items) => items.iter().try_fold(1, |count, item| Some(count + untyped_items(item)?)),
        Form::Repeat(item, count) => Some(untyped_items(item)?.saturating_mul((*count).into()).min(u32::MAX.into())),
        Form::Typed(_) | Form::Text(_) | Form::Choice(_) => None,
    }
}
