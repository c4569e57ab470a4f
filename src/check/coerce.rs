//! How a value gets its type from where it is used, and the implicit conversions.

use super::loose::{Form, Loose, Number, widens};
use super::types::DEFAULT_CAPACITY;
use super::{Checker, TypeTable, poison};
use crate::graph::DataId;
use crate::ir::{Expr, Op, Scalar, Shape, Type};
use crate::source::Origin;

/// The most room that text gets, beyond its strings, when it is only compared, measured or hashed.
const MAX_PRINTED_BYTES: u32 = 64 << 10;

impl Checker<'_> {
    /// Checks a data node as a value of a type, or of its own type.
    pub(super) fn value_of(&mut self, id: DataId, ty: Option<Type>) -> Expr {
        let value = self.loose(id);
        self.give_type(value, ty)
    }

    pub(super) fn give_type(&mut self, value: Loose, ty: Option<Type>) -> Expr {
        let ty = ty.unwrap_or_else(|| self.common_type(&[&value], false));
        self.coerce(value, ty)
    }

    /// A value in its own type, where text gets all the room that it needs, since no variable limits it.
    pub(super) fn settle(&mut self, value: Loose) -> Expr {
        let ty = self.common_type(&[&value], true);
        self.coerce(value, ty)
    }

    pub(super) fn is_text(&self, value: &Loose) -> bool {
        match &value.form {
            Form::Literal(_) | Form::Text(_) => true,
            Form::Typed(expr) => self.out.types.text_capacity(expr.ty).is_some(),
            Form::Choice(choice) => self.is_text(&choice.1) && self.is_text(&choice.2),
            _ => false,
        }
    }

    /// The type that some values take together. If they have none, `coerce` says so of the odd one out.
    pub(super) fn common_type(&mut self, values: &[&Loose], exact_text: bool) -> Type {
        let mut all = Vec::new();
        values.iter().for_each(|value| value.outcomes(&mut all));
        let Some(&first) = all.first().filter(|_| !all.iter().any(|value| value.is_unknown())) else {
            return Type::UNKNOWN;
        };
        if first.number().is_some() {
            return all.iter().filter_map(|value| value.number()).fold(Number::Whole, Number::join).ty();
        }
        let mut types = all.iter().filter(|value| !self.is_text(value)).filter_map(|value| value.ty());
        let typed = types.clone().find(|&ty| self.is_none_of(first, ty)).or_else(|| types.next());
        if self.is_text(first) && typed != Some(Type::NAME) {
            let capacity = all.iter().map(|value| self.room_for_text(value, exact_text)).max().unwrap_or(0);
            return self.sized_type(Shape::Text { capacity }, first.origin, TypeTable::intern);
        }
        let count = match (&first.form, typed) {
            (_, Some(ty)) => return ty,
            (Form::Items(items), _) => items.len() as u32,
            (Form::Repeat(_, count), _) => *count,
            _ => 0,
        };
        if count == 0 {
            let error =
                self.report.error("missing_type", first.origin, "with no items, there is no telling what type this is");
            error.help("give the variable a type: `var items: list<int, 16>`");
            return Type::UNKNOWN;
        }
        let items = all.iter().flat_map(|value| match &value.form {
            Form::Items(items) => &items[..],
            Form::Repeat(item, _) => std::slice::from_ref(&**item),
            _ => &[],
        });
        let item = self.common_type(&items.collect::<Vec<_>>(), exact_text);
        self.sized_type(Shape::Array { item, count }, first.origin, TypeTable::intern)
    }

    /// Converts a value implicitly, or reports why it cannot be.
    pub(super) fn coerce(&mut self, value: Loose, ty: Type) -> Expr {
        let (origin, value) = (value.origin, self.converted(value, ty));
        if self.findings.is_some() {
            let is_stable = matches!(value.kind, Op::Effect(_)) || self.is_stable(&value);
            self.note(|findings| _ = findings.values.insert(origin, (ty, is_stable)));
        }
        value
    }

    fn converted(&mut self, value: Loose, ty: Type) -> Expr {
        let origin = value.origin;
        if ty == Type::UNKNOWN || value.is_unknown() {
            return poison(origin);
        }
        if self.is_none_of(&value, ty) {
            return self.zero(ty, origin);
        }
        let (capacity, items) = (self.out.types.text_capacity(ty), self.out.types.items(ty));
        match value.form {
            Form::Typed(expr) if expr.ty == ty => expr,
            Form::Typed(expr) if widens(expr.ty, ty) => self.fold(Expr::new(Op::Convert, vec![expr], ty, origin)),
            Form::Typed(expr) if capacity.is_some() && self.out.types.text_capacity(expr.ty).is_some() => {
                match self.constant_text(&expr).map(String::from) {
                    Some(text) => self.literal_as(&text, ty, origin),
                    None => Expr::new(Op::Convert, vec![expr], ty, origin),
                }
            }
            Form::Whole { value, is_rounded } if ty.is_number() => self.whole_as(value, is_rounded, ty, origin),
            Form::Decimal(value) if ty == Type::DOUBLE => Expr::scalar(Scalar::Double(value), origin),
            Form::Decimal(value) if ty == Type::FLOAT => match value as f32 {
                narrow if narrow.is_infinite() && value.is_finite() => {
                    self.does_not_fit(&format!("{value:e}"), ty, origin)
                }
                narrow => Expr::scalar(Scalar::Float(narrow), origin),
            },
            Form::Literal(text) if ty == Type::NAME => self.name_literal(&text, origin),
            Form::Literal(text) if capacity.is_some() => self.literal_as(&text, ty, origin),
            Form::Text(parts) if capacity.is_some() => {
                let (parts, decimals) = parts.into_iter().unzip();
                self.fold(Expr::new(Op::Text(decimals), parts, ty, origin))
            }
            Form::Items(_) | Form::Repeat(..) if items.is_some() => self.items_as(value, ty),
            Form::Choice(choice) => {
                let (condition, chosen, otherwise) = *choice;
                let chosen = self.coerce(chosen, ty);
                let otherwise = self.coerce(otherwise, chosen.ty);
                let ty = otherwise.ty;
                self.fold(Expr::new(Op::Choice, vec![condition, chosen, otherwise], ty, origin))
            }
            _ => self.mismatch(&value, ty),
        }
    }

    /// What a value is, for a message.
    pub(super) fn describe_value(&self, value: &Loose) -> String {
        match &value.form {
            Form::Typed(expr) if self.out.types.text_capacity(expr.ty).is_some() => "a string".into(),
            Form::Typed(expr) => format!("`{}`", self.type_name(expr.ty)),
            Form::Whole { .. } => "a whole number".into(),
            Form::Decimal(_) => "a decimal number".into(),
            Form::Literal(_) | Form::Text(_) => "a string".into(),
            Form::Items(_) | Form::Repeat(..) => "an array".into(),
            Form::Choice(choice) => self.describe_value(&choice.1),
        }
    }

    pub(super) fn whole_as(&mut self, value: i128, is_rounded: bool, ty: Type, origin: Origin) -> Expr {
        let scalar = match ty {
            Type::INT => i32::try_from(value).ok().map(Scalar::Int),
            Type::LONG => i64::try_from(value).ok().map(Scalar::Long),
            _ if is_rounded => {
                let message = "this divides whole numbers, which drops the remainder, and is then used as a decimal";
                let error = self.report.error("whole_division", origin, message).label(format!("this is {value}"));
                error.help("write one side with a decimal point, as in `1.0 / 2`");
                return poison(origin);
            }
            Type::FLOAT => Some(Scalar::Float(value as f32)),
            _ => Some(Scalar::Double(value as f64)),
        };
        scalar.map_or_else(|| self.does_not_fit(&value.to_string(), ty, origin), |scalar| Expr::scalar(scalar, origin))
    }

    fn does_not_fit(&mut self, value: &str, ty: Type, origin: Origin) -> Expr {
        let message = format!("{value} does not fit in `{}`", self.type_name(ty));
        let error = self.report.error("out_of_range", origin, message);
        match ty {
            Type::INT => error.help("an `int` holds -2147483648 to 2147483647; a `long` holds more"),
            Type::FLOAT => error.help("a `double` holds more"),
            _ => error,
        };
        poison(origin)
    }

    fn literal_as(&mut self, text: &str, ty: Type, origin: Origin) -> Expr {
        if self.out.types.text_capacity(ty).is_some_and(|capacity| text.len() > capacity as usize) {
            return self.does_not_fit(&format!("this text of {} bytes", text.len()), ty, origin);
        }
        let literal = self.text_constant(text, origin);
        if literal.ty == ty { literal } else { Expr::new(Op::Convert, vec![literal], ty, origin) }
    }

    fn items_as(&mut self, value: Loose, ty: Type) -> Expr {
        let (origin, Some(layout)) = (value.origin, self.out.types.items(ty)) else { return self.mismatch(&value, ty) };
        let (items, count) = match &value.form {
            Form::Repeat(item, count) => (std::slice::from_ref(&**item), *count),
            Form::Items(items) => (&items[..], items.len() as u32),
            _ => return self.mismatch(&value, ty),
        };
        if count > layout.capacity || count < layout.capacity && !layout.is_list {
            let holds = if layout.is_list { "at most" } else { "exactly" };
            let message =
                format!("the length of `{}` is {holds} {}, but this has {count}", self.type_name(ty), layout.capacity);
            self.report.error("wrong_length", origin, message);
            return poison(origin);
        }
        let mut parts: Vec<Expr> = items.iter().map(|item| self.coerce(item.clone(), layout.item)).collect();
        if let Form::Repeat(..) = value.form {
            return self.fold(Expr::new(Op::Repeat(count), parts, ty, origin));
        }
        if count == 0 {
            return self.zero(ty, origin);
        }
        let mut offsets: Vec<u32> = (0..count).map(|index| layout.start + index * layout.stride).collect();
        if layout.is_list {
            parts.push(Expr::scalar(Scalar::Int(count as i32), origin));
            offsets.push(0);
        }
        self.fold(Expr::new(Op::Build(offsets), parts, ty, origin))
    }

    fn mismatch(&mut self, value: &Loose, ty: Type) -> Expr {
        let (found, wanted, is_text) = (self.describe_value(value), self.type_name(ty), self.is_text(value));
        let wants_text = self.out.types.text_capacity(ty).is_some();
        let error = self.report.error("wrong_type", value.origin, format!("expected `{wanted}`, found {found}"));
        error.label(format!("this is {found}"));
        match ty {
            Type::BOOL if value.number().is_some() => error.help("compare it with something, as in `… != 0`"),
            Type::BOOL if value.ty() == Some(Type::OBJECT) => error.help("write `exists(…)` or `… != none`"),
            _ if ty.is_number() && value.number().is_some() => {
                error.help(format!("this could lose something; to convert it anyway, write `{wanted}(…)`"))
            }
            Type::NAME if is_text => error.help("to turn text into a name, write `name(…)`"),
            Type::OBJECT if is_text => error.help("an object is written `@gate` or `@\"level/gate\"`"),
            _ if wants_text => error.help("to turn a value into text, write `\"{…}\"`"),
            _ => error,
        };
        poison(value.origin)
    }

    fn room_for_text(&self, value: &Loose, exact: bool) -> u32 {
        let types = &self.out.types;
        let room =
            |part: &Expr| self.constant_text(part).map(|text| text.len() as u32).or(types.text_capacity(part.ty));
        match &value.form {
            Form::Typed(expr) => types.text_capacity(expr.ty).unwrap_or(0),
            Form::Literal(text) if exact => text.len() as u32,
            Form::Literal(text) => DEFAULT_CAPACITY.max(text.len() as u32),
            Form::Text(parts) if exact => {
                let printed = parts.iter().filter(|(part, _)| room(part).is_none());
                let printed = printed
                    .map(|(part, decimals)| self.longest_print(part.ty).saturating_add(3 * decimals.unwrap_or(0) + 3));
                let printed = printed.fold(0, u32::saturating_add).min(MAX_PRINTED_BYTES);
                parts.iter().filter_map(|(part, _)| room(part)).fold(printed, u32::saturating_add)
            }
            Form::Text(parts) => {
                let literal =
                    parts.iter().filter_map(|(part, _)| self.constant_text(part)).map(|text| text.len() as u32).sum();
                parts.iter().filter_map(|(part, _)| room(part)).fold(DEFAULT_CAPACITY.max(literal), u32::max)
            }
            _ => 0,
        }
    }

    fn longest_print(&self, ty: Type) -> u32 {
        match &self.out.types[ty].shape {
            Shape::Bool | Shape::Int | Shape::Long => 20,
            Shape::Float => 64,
            Shape::Vec3 => 200,
            Shape::Double => 350,
            Shape::Name | Shape::Object | Shape::Enum { .. } => 1024,
            _ => MAX_PRINTED_BYTES,
        }
    }
}
