//! The built-in queries, functions and conversions.

use super::built_in_table::{BUILT_INS, BuiltIn, Rule};
use super::loose::{Form, Loose, Number};
use super::names::Wanted;
use super::types::DEFAULT_CAPACITY;
use super::{CallKind, Checker, poison};
use crate::graph::{Argument, DataId, Word};
use crate::ir::{Action, Expr, Op, Type};
use crate::source::Origin;

impl Checker<'_> {
    pub(super) fn built_in(&mut self, name: &Word, args: &[Argument], origin: Origin) -> Loose {
        if name.text == "in_state" {
            return self.in_state(None, name, args, origin).into();
        }
        let Some(built_in) = BuiltIn::named(&name.text) else {
            self.unknown_name(name, Wanted::Callable, &BUILT_INS.each_ref().map(BuiltIn::name));
            self.check_loosely(args);
            return poison(origin).into();
        };
        let (params, rule): (Vec<&str>, Rule) = (built_in.params().map(|(name, _)| name).collect(), built_in.rule);
        let params = if name.text == "assert" && args.len() < 2 { &params[..1] } else { &params };
        let Some((inputs, order)) = self.built_in_arguments(name, args, params, origin) else {
            return poison(origin).into();
        };
        let (kind, args, ty) = match rule {
            Rule::Numbers(built_in) | Rule::Decimals(built_in) => {
                let values: Vec<Loose> = inputs.iter().map(|input| self.loose(*input)).collect();
                let needs_decimals = matches!(rule, Rule::Decimals(_));
                let is_untyped = !needs_decimals && values.iter().all(Loose::is_untyped_number);
                let is_rounded = values.iter().any(Loose::is_rounded);
                let args = self.numbers(name, values, needs_decimals, is_untyped);
                let ty = args[0].ty;
                let result = self.fold(Expr::new(Op::Builtin(built_in), args, ty, origin).in_order(order));
                return if is_untyped { Loose::untyped(result, is_rounded) } else { result.into() };
            }
            Rule::Vectors(built_in, ty) => (Op::Builtin(built_in), self.all_as(&inputs, Type::VEC3), ty),
            Rule::ConvertTo(ty) => return self.conversion(inputs[0], ty, origin).into(),
            Rule::Special if name.text == "relative" => return self.relative(&inputs, origin).into(),
            Rule::Special => self.special(name, &inputs),
            Rule::Changes => {
                self.note_call(origin, CallKind::Changes);
                self.special(name, &inputs)
            }
        };
        if matches!(kind, Op::Effect(_)) && !self.may_change(&format!("call the function `{}`", name.text), origin) {
            return poison(origin).into();
        }
        self.fold(Expr::new(kind, args, ty, origin).in_order(order)).into()
    }

    fn all_as(&mut self, inputs: &[DataId], ty: Type) -> Vec<Expr> {
        inputs.iter().map(|input| self.value_of(*input, Some(ty))).collect()
    }

    fn special(&mut self, name: &Word, inputs: &[DataId]) -> (Op, Vec<Expr>, Type) {
        match name.text.as_str() {
            "vec3" => (Op::Build(vec![0, 4, 8]), self.all_as(inputs, Type::FLOAT), Type::VEC3),
            "time" => (Op::Time, Vec::new(), Type::DOUBLE),
            "frame" => (Op::Frame, Vec::new(), Type::INT),
            "exists" => (Op::Exists, self.all_as(inputs, Type::OBJECT), Type::BOOL),
            "child" => {
                (Op::Child, vec![self.value_of(inputs[0], Some(Type::OBJECT)), self.any_text(inputs[1])], Type::OBJECT)
            }
            "print" => {
                let value = self.loose(inputs[0]);
                let (parts, decimals) = self.text_parts(value).into_iter().unzip();
                (Op::Effect(Action::Print(decimals)), parts, Type::NOTHING)
            }
            "assert" => {
                let ok = self.value_of(inputs[0], Some(Type::BOOL));
                let message = inputs.get(1).map(|message| self.any_text(*message));
                (Op::Effect(Action::Assert), std::iter::once(ok).chain(message).collect(), Type::NOTHING)
            }
            "random" => (Op::Effect(Action::Random), Vec::new(), Type::FLOAT),
            _ => (Op::Effect(Action::RandomInt), self.all_as(inputs, Type::INT), Type::INT),
        }
    }

    /// A string of any capacity.
    fn any_text(&mut self, input: DataId) -> Expr {
        let value = self.loose(input);
        let ty = self.out.types.text(DEFAULT_CAPACITY);
        if self.is_text(&value) { self.settle(value) } else { self.coerce(value, ty) }
    }

    fn numbers(&mut self, name: &Word, values: Vec<Loose>, needs_decimals: bool, is_untyped: bool) -> Vec<Expr> {
        if name.text == "lerp" && values[0].ty() == Some(Type::VEC3) {
            return values
                .into_iter()
                .zip([Type::VEC3, Type::VEC3, Type::FLOAT])
                .map(|(value, ty)| self.coerce(value, ty))
                .collect();
        }
        let least = if needs_decimals { Number::Decimal } else { Number::Whole };
        let ty = match values.iter().find(|value| value.number().is_none()) {
            None => match values.iter().filter_map(Loose::number).fold(least, Number::join) {
                Number::Whole if is_untyped => Type::LONG,
                Number::Decimal if is_untyped => Type::DOUBLE,
                number => number.ty(),
            },
            Some(odd) if odd.is_unknown() => Type::UNKNOWN,
            Some(odd) => {
                let message = format!("`{}` takes numbers, but this is {}", name.text, self.describe_value(odd));
                self.report.error("wrong_type", odd.origin, message);
                Type::UNKNOWN
            }
        };
        values.into_iter().map(|value| self.coerce(value, ty)).collect()
    }

    fn conversion(&mut self, input: DataId, ty: Type, origin: Origin) -> Expr {
        let value = self.loose(input);
        let is_counted = value.ty().is_some_and(|from| from == Type::BOOL || self.is_enum(from));
        let is_possible = if ty == Type::NAME { self.is_text(&value) } else { value.number().is_some() || is_counted };
        let from = match (&value.form, value.number()) {
            _ if value.is_unknown() || value.ty() == Some(ty) => return self.coerce(value, ty),
            _ if !is_possible => {
                let message =
                    format!("{} cannot be converted to `{}`", self.describe_value(&value), self.type_name(ty));
                self.report.error("bad_conversion", origin, message);
                return poison(origin);
            }
            (Form::Literal(_), _) => return self.coerce(value, ty),
            // A constant is converted directly, not by way of `int` or `float`.
            (_, Some(Number::Whole | Number::Decimal)) if ty.is_decimal() => return self.coerce(value, ty),
            (_, Some(Number::Whole)) => self.coerce(value, Type::LONG),
            (_, Some(Number::Decimal)) => self.coerce(value, Type::DOUBLE),
            _ => self.settle(value),
        };
        if from.ty == ty { from } else { self.fold(Expr::new(Op::Convert, vec![from], ty, origin)) }
    }
}
