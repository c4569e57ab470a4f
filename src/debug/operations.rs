//! Operators and built-in queries on a debugger's values, with the interpreter's arithmetic.

use super::values::{Typed, Value};
use crate::check::BuiltIn;
use crate::check::Rule;
use crate::graph::{Arithmetic, Compare, Unary};
use crate::interp::arithmetic::apply;
use crate::ir::{Op, Scalar, Type};
use cuewire_runtime::{Object, Stage, Value as _};

pub(super) fn unary(operator: Unary, value: Value) -> Result<Value, String> {
    match (operator, &value) {
        (Unary::Negate, Value::Whole(whole)) => Ok(Value::Whole(whole.wrapping_neg())),
        (Unary::Negate, Value::Decimal(decimal)) => Ok(Value::Decimal(-decimal)),
        (Unary::Not, _) => Ok(Scalar::Bool(!truth(&value)?).into()),
        _ => applied(&if operator == Unary::Negate { Op::Negate } else { Op::Not }, &[value], false),
    }
}

pub(super) fn truth(value: &Value) -> Result<bool, String> {
    if let Some(Scalar::Bool(holds)) = value.scalar() { Ok(holds) } else { Err(value.refusal("`bool`")) }
}

pub(super) fn arithmetic(operator: Arithmetic, values: [Value; 2]) -> Result<Value, String> {
    let op = Op::Arithmetic(operator);
    let wide = |value: &Value| match *value {
        Value::Whole(whole) if values.iter().all(|value| matches!(value, Value::Whole(_))) => Some(Scalar::Long(whole)),
        Value::Whole(whole) => Some(Scalar::Double(whole as f64)),
        Value::Decimal(decimal) => Some(Scalar::Double(decimal)),
        _ => None,
    };
    match wide(&values[0]).zip(wide(&values[1])).and_then(|(left, right)| apply(&op, &[left, right], Type::NOTHING)) {
        Some(Scalar::Long(whole)) => Ok(Value::Whole(whole)),
        Some(Scalar::Double(decimal)) => Ok(Value::Decimal(decimal)),
        _ => applied(&op, &values, false),
    }
}

pub(super) fn compare(test: Compare, values: [Value; 2], stage: &Stage) -> Result<Value, String> {
    let is_number = |value: &Value| match value {
        Value::Typed(typed) => typed.ty.is_number(),
        _ => value.scalar().is_some(),
    };
    let are_equal = match &values {
        _ if values.iter().all(is_number) || !test.is_equality() => return applied(&Op::Compare(test), &values, false),
        [Value::Absent(_), _] | [_, Value::Absent(_)] => false,
        [Value::Text(left), Value::Text(right)] => left == right,
        [Value::Typed(own), Value::Text(text)] | [Value::Text(text), Value::Typed(own)]
            if own.types.text_capacity(own.ty).is_some() =>
        {
            own.printed(stage) == *text
        }
        [Value::Typed(own), other] | [other, Value::Typed(own)] => {
            let mut bytes = vec![0; own.bytes.len()];
            other.write_as(&own.types, own.ty, &mut bytes, None)?;
            cuewire_runtime::internal::supervision::equal(&own.types, own.ty, &own.bytes, &bytes)
        }
        [first, second] => return Err(if is_number(first) { second } else { first }.refusal("a value with a type")),
    };
    Ok(Scalar::Bool(are_equal == (test == Compare::Equal)).into())
}

/// `None` unless it is a built-in that only reads.
pub(super) fn built_in(name: &str, values: &[Value], stage: &Stage) -> Option<Result<Value, String>> {
    let built_in =
        BuiltIn::named(name).filter(|built_in| built_in.is_query() && !matches!(name, "child" | "relative"))?;
    if values.len() != built_in.params().count() {
        return Some(Err(format!("`{name}` takes {} arguments", built_in.params().count())));
    }
    let as_type = |value: &Value, ty: Type| {
        let (types, mut bytes) = (Typed::built_in_types(), [0; 16]);
        value.write_as(&types, ty, &mut bytes, None).map(|()| (Scalar::read(&types, ty, &bytes), bytes))
    };
    Some(match (built_in.rule, name) {
        (Rule::Numbers(op) | Rule::Vectors(op, _), _) => applied(&Op::Builtin(op), values, false),
        (Rule::Decimals(op), _) => applied(&Op::Builtin(op), values, true),
        (Rule::ConvertTo(Type::NAME), _) => as_type(&values[0], Type::NAME).map(|(name, _)| name.into()),
        (Rule::ConvertTo(ty), _) => {
            let exact = if let Value::Decimal(decimal) = values[0] {
                Some(Scalar::Double(decimal))
            } else {
                values[0].scalar()
            };
            exact
                .and_then(|scalar| apply(&Op::Convert, &[scalar], ty))
                .map(Value::from)
                .ok_or_else(|| values[0].refusal("a number"))
        }
        (_, "time") => Ok(Scalar::Double(stage.time()).into()),
        (_, "frame") => Ok(Scalar::Int(stage.frame_number()).into()),
        (_, "exists") if matches!(values[0], Value::Absent(_)) => Ok(Scalar::Bool(false).into()),
        (_, "exists") => as_type(&values[0], Type::OBJECT)
            .map(|(_, bytes)| Scalar::Bool(stage.id(Object::read(&bytes)).is_some()).into()),
        _ => {
            let axes: Result<Vec<f32>, String> =
                values.iter().map(|axis| as_type(axis, Type::FLOAT).map(|(_, bytes)| f32::read(&bytes))).collect();
            axes.map(|axes| Scalar::Vec3([axes[0], axes[1], axes[2]]).into())
        }
    })
}

/// Numbers are first brought to the one type that holds them all.
fn applied(op: &Op, values: &[Value], wants_decimals: bool) -> Result<Value, String> {
    let is_variant = |value: &Value| matches!(value, Value::Typed(typed) if typed.types.variants(typed.ty).is_some());
    let scalars = values
        .iter()
        .map(|value| value.scalar().filter(|_| !is_variant(value)).ok_or_else(|| value.refusal("a number")));
    let scalars = scalars.collect::<Result<Vec<Scalar>, String>>()?;
    let has = |ty: Type| scalars.iter().any(|scalar| scalar.ty() == ty);
    let common = match (wants_decimals || has(Type::FLOAT) || has(Type::VEC3), has(Type::LONG)) {
        _ if has(Type::DOUBLE) => Type::DOUBLE,
        (true, true) => Type::DOUBLE,
        (true, false) => Type::FLOAT,
        (false, true) => Type::LONG,
        (false, false) => Type::INT,
    };
    let widened = |(value, scalar): (&Value, &Scalar)| {
        let exact = if let Value::Decimal(decimal) = *value { Scalar::Double(decimal) } else { *scalar };
        apply(&Op::Convert, &[exact], common).filter(|_| scalar.ty().is_number()).unwrap_or(*scalar)
    };
    let inputs = Vec::from_iter(values.iter().zip(&scalars).map(widened));
    let is_ordering_of_others = matches!(op, Op::Compare(_)) && !inputs.iter().all(|input| input.ty().is_number());
    let is_scaling = matches!(op, Op::Arithmetic(Arithmetic::Multiply | Arithmetic::Divide) | Op::Builtin(_));
    let is_mixed = !is_scaling && inputs.iter().any(|input| input.ty() != inputs[0].ty());
    apply(op, &inputs, Type::NOTHING).filter(|_| !is_ordering_of_others && !is_mixed).map(Value::from).ok_or_else(
        || match (op, inputs.get(1)) {
            (Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder), Some(Scalar::Int(0) | Scalar::Long(0))) => {
                "it divides by zero".into()
            }
            _ => format!(
                "that cannot be done with {}",
                Vec::from_iter(inputs.iter().map(|input| format!("`{}`", Typed::built_in_types().name(input.ty()))))
                    .join(" and ")
            ),
        },
    )
}
