//! Unary and binary operators.

use super::loose::{Form, Loose, Number};
use super::{Checker, poison};
use crate::graph::{Binary, DataId, Unary};
use crate::interp::arithmetic;
use crate::ir::{Arithmetic, Compare, Expr, Op, Scalar, Type};
use crate::source::Origin;

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: Unary, operand: DataId, origin: Origin) -> Loose {
        if operator == Unary::Not {
            let operand = self.value_of(operand, Some(Type::BOOL));
            return self.fold(Expr::new(Op::Not, vec![operand], Type::BOOL, origin)).into();
        }
        let (operand, is_negate) = (self.loose(operand), operator == Unary::Negate);
        let form = match operand.form {
            Form::Whole { value, is_rounded } => {
                Form::Whole { value: if is_negate { -value } else { !value }, is_rounded }
            }
            Form::Decimal(value) if is_negate => Form::Decimal(-value),
            _ => {
                let found = self.describe_value(&operand);
                let operand = self.settle(operand);
                let ty = operand.ty;
                if ty.is_integer() || is_negate && (ty.is_decimal() || ty == Type::VEC3) {
                    return self
                        .fold(Expr::new(if is_negate { Op::Negate } else { Op::Not }, vec![operand], ty, origin))
                        .into();
                }
                if ty != Type::UNKNOWN {
                    self.report.error(
                        "bad_operator",
                        origin,
                        format!("`{}` does not work on {found}", if is_negate { "-" } else { "~" }),
                    );
                }
                Form::Typed(poison(origin))
            }
        };
        Loose { form, origin }
    }

    pub(super) fn binary(&mut self, operator: Binary, left: Loose, right: Loose, origin: Origin) -> Loose {
        let kind = match operator {
            Binary::Arithmetic(operator) => Op::Arithmetic(operator),
            Binary::Compare(test) => Op::Compare(test),
            Binary::And => Op::And,
            Binary::Or => Op::Or,
        };
        let is_untyped = left.is_untyped_number() && right.is_untyped_number();
        let (left_ty, right_ty) = match operator {
            Binary::And | Binary::Or => (Type::BOOL, Type::BOOL),
            _ if left.is_unknown() || right.is_unknown() => return poison(origin).into(),
            Binary::Arithmetic(Arithmetic::Add) if self.is_text(&left) && self.is_text(&right) => {
                let mut parts = self.text_parts(left);
                parts.extend(self.text_parts(right));
                return Loose { form: Form::Text(parts), origin };
            }
            _ => match self.operand_types(operator, &left, &right) {
                None => return self.bad_operands(operator, &left, &right, origin).into(),
                Some((Type::INT, _)) if is_untyped => (Type::LONG, Type::LONG),
                Some(_) if is_untyped => (Type::DOUBLE, Type::DOUBLE),
                Some(types) => types,
            },
        };
        let was_rounded = left.is_rounded() || right.is_rounded();
        let inputs = vec![self.coerce(left, left_ty), self.coerce(right, right_ty)];
        self.require_one_kind(&inputs[0], &inputs[1]);
        let divides = matches!(kind, Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder));
        if divides && inputs[1].as_scalar().and_then(Scalar::as_whole) == Some(0) {
            self.report.error("divide_by_zero", origin, "this divides by zero").note(inputs[1].origin, "this is 0");
            return poison(origin).into();
        }
        let ty = match operator {
            _ if inputs.iter().any(|input| input.ty == Type::UNKNOWN) => return poison(origin).into(),
            Binary::Arithmetic(_) if right_ty == Type::VEC3 => right_ty,
            Binary::Arithmetic(_) => left_ty,
            _ => Type::BOOL,
        };
        let is_rounded = was_rounded || kind == Op::Arithmetic(Arithmetic::Divide) && leaves_remainder(&inputs);
        if is_untyped && wraps(&kind, &inputs) {
            self.report.warning("constant_wraps", origin, "this does not fit in `long`, and wraps around");
        }
        let result = self.fold(Expr::new(kind, inputs, ty, origin));
        if is_untyped { Loose::untyped(result, is_rounded) } else { result.into() }
    }

    /// The types that an operator takes its two sides as, if it works on them.
    fn operand_types(&mut self, operator: Binary, left: &Loose, right: &Loose) -> Option<(Type, Type)> {
        use Arithmetic::{Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, Subtract};
        let both = |ty: Type| Some((ty, ty));
        if let (Some(left), Some(right)) = (left.number(), right.number()) {
            let ty = Number::join(left, right).ty();
            let takes_decimals = matches!(
                operator,
                Binary::Compare(_) | Binary::Arithmetic(Add | Subtract | Multiply | Divide | Remainder)
            );
            return both(ty).filter(|_| takes_decimals || ty.is_integer());
        }
        match (operator, left.ty(), right.ty()) {
            (Binary::Arithmetic(Add | Subtract), Some(Type::VEC3), Some(Type::VEC3)) => both(Type::VEC3),
            (Binary::Arithmetic(Multiply | Divide), Some(Type::VEC3), _) if right.number().is_some() => {
                Some((Type::VEC3, Type::FLOAT))
            }
            (Binary::Arithmetic(Multiply), _, Some(Type::VEC3)) if left.number().is_some() => {
                Some((Type::FLOAT, Type::VEC3))
            }
            (Binary::Arithmetic(BitAnd | BitOr | BitXor), Some(Type::BOOL), Some(Type::BOOL)) => both(Type::BOOL),
            (Binary::Compare(test), Some(ty), _) if self.is_none_of(right, ty) => {
                both(ty).filter(|_| test.is_equality())
            }
            (Binary::Compare(test), _, Some(ty)) if self.is_none_of(left, ty) => {
                both(ty).filter(|_| test.is_equality())
            }
            (Binary::Compare(test), left_ty, right_ty) => {
                let is_mixed =
                    left_ty.zip(right_ty).is_some_and(|(a, b)| a != b) && !(self.is_text(left) && self.is_text(right));
                if is_mixed || left.number().is_some() || right.number().is_some() {
                    return None;
                }
                let ty = self.common_type(&[left, right], true);
                both(ty).filter(|_| test.is_equality() || self.is_enum(ty))
            }
            _ => None,
        }
    }

    fn bad_operands(&mut self, operator: Binary, left: &Loose, right: &Loose, origin: Origin) -> Expr {
        let (first, second, symbol) = (self.describe_value(left), self.describe_value(right), operator.symbol());
        let has_text = self.is_text(left) || self.is_text(right);
        let has = |ty: Type| [left, right].iter().any(|value| value.ty() == Some(ty));
        let error =
            self.report.error("bad_operator", origin, format!("`{symbol}` does not work on {first} and {second}"));
        match operator {
            Binary::Arithmetic(Arithmetic::Add) if has_text => {
                error.help("to put a value in a string, write `\"score: {score}\"`")
            }
            Binary::Arithmetic(Arithmetic::Multiply) if left.ty() == right.ty() && has(Type::VEC3) => {
                error.help("use `dot` or `cross`")
            }
            Binary::Compare(Compare::Equal | Compare::NotEqual) if has_text && has(Type::NAME) => {
                error.help("to turn text into a name, write `name(…)`")
            }
            Binary::Compare(_) if left.ty() == Some(Type::BOOL) && right.number().is_some() => {
                error.help("a range is tested in two parts: `a < x && x < b`")
            }
            _ => error,
        };
        poison(origin)
    }
}

fn leaves_remainder(inputs: &[Expr]) -> bool {
    let inputs: Option<Vec<Scalar>> = inputs.iter().map(Expr::as_scalar).collect();
    let remainder =
        inputs.and_then(|inputs| arithmetic::apply(&Op::Arithmetic(Arithmetic::Remainder), &inputs, Type::LONG));
    remainder.and_then(Scalar::as_whole).is_some_and(|remainder| remainder != 0)
}

fn wraps(kind: &Op, inputs: &[Expr]) -> bool {
    let [Some(Scalar::Long(a)), Some(Scalar::Long(b))] = [0, 1].map(|side| inputs[side].as_scalar()) else {
        return false;
    };
    match kind {
        Op::Arithmetic(Arithmetic::Add) => a.checked_add(b).is_none(),
        Op::Arithmetic(Arithmetic::Subtract) => a.checked_sub(b).is_none(),
        Op::Arithmetic(Arithmetic::Multiply) => a.checked_mul(b).is_none(),
        _ => false,
    }
}
