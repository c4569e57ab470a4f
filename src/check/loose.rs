//! Values that have no type yet: number and string literals, arrays of them, and choices between them.

use crate::ir::{Expr, Scalar, Type};
use crate::source::Origin;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Loose {
    pub form: Form,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Form {
    Typed(Expr),
    /// `is_rounded` once a division has dropped a remainder.
    Whole {
        value: i128,
        is_rounded: bool,
    },
    Decimal(f64),
    /// A string literal, which may also be a name.
    Literal(Rc<str>),
    /// Values to be joined as text, each with its decimals.
    Text(Vec<(Expr, Option<u32>)>),
    Items(Rc<[Loose]>),
    Repeat(Rc<Loose>, u32),
    Choice(Box<(Expr, Loose, Loose)>),
}

/// What kind of number a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Whole,
    Decimal,
    Typed(Type),
}

impl From<Expr> for Loose {
    fn from(expr: Expr) -> Loose {
        Loose { origin: expr.origin, form: Form::Typed(expr) }
    }
}

impl Number {
    /// What two numbers become when they meet.
    pub fn join(self, other: Number) -> Number {
        match (self, other) {
            (Number::Whole, any) | (any, Number::Whole) => any,
            (Number::Decimal, Number::Decimal) => Number::Decimal,
            (Number::Decimal, Number::Typed(ty)) | (Number::Typed(ty), Number::Decimal) => {
                Number::join_types(ty, Type::FLOAT)
            }
            (Number::Typed(a), Number::Typed(b)) => Number::join_types(a, b),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Number::Whole => Type::INT,
            Number::Decimal => Type::FLOAT,
            Number::Typed(ty) => ty,
        }
    }

    fn join_types(a: Type, b: Type) -> Number {
        let reached = [Type::INT, Type::LONG, Type::FLOAT].into_iter().find(|&ty| widens(a, ty) && widens(b, ty));
        Number::Typed(reached.unwrap_or(Type::DOUBLE))
    }
}

pub(super) fn widens(from: Type, to: Type) -> bool {
    from == to || from == Type::INT && to.is_number() || from.is_number() && to == Type::DOUBLE
}

impl Loose {
    pub fn ty(&self) -> Option<Type> {
        if let Form::Typed(expr) = &self.form { Some(expr.ty) } else { None }
    }

    /// The result of working on untyped numbers in `long` or `double`, which has no type either.
    pub fn untyped(result: Expr, is_rounded: bool) -> Loose {
        let form = match result.as_scalar() {
            Some(Scalar::Long(value)) => Form::Whole { value: value.into(), is_rounded },
            Some(Scalar::Double(value)) => Form::Decimal(value),
            _ => return result.into(),
        };
        Loose { form, origin: result.origin }
    }

    pub fn is_untyped_number(&self) -> bool {
        matches!(self.form, Form::Whole { .. } | Form::Decimal(_))
    }

    pub fn is_rounded(&self) -> bool {
        matches!(self.form, Form::Whole { is_rounded: true, .. })
    }

    pub fn is_unknown(&self) -> bool {
        self.ty() == Some(Type::UNKNOWN)
    }

    pub fn number(&self) -> Option<Number> {
        match &self.form {
            Form::Whole { .. } => Some(Number::Whole),
            Form::Decimal(_) => Some(Number::Decimal),
            Form::Typed(expr) if expr.ty.is_number() => Some(Number::Typed(expr.ty)),
            Form::Choice(choice) => Some(choice.1.number()?.join(choice.2.number()?)),
            _ => None,
        }
    }

    /// The values that a `?:` may give.
    pub fn outcomes<'a>(&'a self, into: &mut Vec<&'a Loose>) {
        match &self.form {
            Form::Choice(choice) => [&choice.1, &choice.2].into_iter().for_each(|outcome| outcome.outcomes(into)),
            _ => into.push(self),
        }
    }
}
