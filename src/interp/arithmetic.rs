//! What each operator, conversion and built-in gives on scalars. The checker folds constants with it too.

use crate::ir::{Arithmetic, Builtin, Compare, Op, Scalar, Type};
use Scalar::{Bool, Double, Float, Int, Long, Vec3};

/// The value of a node of type `ty`; `None` for an integer divided by zero, or inputs that it does not take.
pub(crate) fn apply(op: &Op, inputs: &[Scalar], ty: Type) -> Option<Scalar> {
    Some(match (op, inputs) {
        (Op::Negate, &[Int(a)]) => Int(a.wrapping_neg()),
        (Op::Negate, &[Long(a)]) => Long(a.wrapping_neg()),
        (Op::Negate, &[Float(a)]) => Float(-a),
        (Op::Negate, &[Double(a)]) => Double(-a),
        (Op::Negate, &[Vec3(a)]) => Vec3(a.map(|axis| -axis)),
        (Op::Not, &[Bool(a)]) => Bool(!a),
        (Op::Not, &[Int(a)]) => Int(!a),
        (Op::Not, &[Long(a)]) => Long(!a),
        (&Op::Arithmetic(operator), &[a, b]) => binary(operator, a, b)?,
        (&Op::Compare(test), &[a, b]) => Bool(compare(test, a, b)),
        (Op::Convert, &[a]) => convert(a, ty)?,
        (&Op::Builtin(built_in), inputs) => call(built_in, inputs)?,
        _ => return None,
    })
}

pub(crate) fn compare(test: Compare, a: Scalar, b: Scalar) -> bool {
    fn by<T: PartialOrd>(test: Compare, a: T, b: T) -> bool {
        match test {
            Compare::Equal => a == b,
            Compare::NotEqual => a != b,
            Compare::Less => a < b,
            Compare::LessOrEqual => a <= b,
            Compare::Greater => a > b,
            Compare::GreaterOrEqual => a >= b,
        }
    }
    match (a, b) {
        (Float(a), Float(b)) => by(test, a, b),
        (Double(a), Double(b)) => by(test, a, b),
        (Vec3(a), Vec3(b)) => by(test, a, b),
        _ => by(test, a.as_whole(), b.as_whole()),
    }
}

macro_rules! on_integers {
    ($operator:expr, $a:expr, $b:expr) => {
        match $operator {
            Arithmetic::Add => $a.wrapping_add($b),
            Arithmetic::Subtract => $a.wrapping_sub($b),
            Arithmetic::Multiply => $a.wrapping_mul($b),
            Arithmetic::Divide | Arithmetic::Remainder if $b == 0 => return None,
            Arithmetic::Divide => $a.wrapping_div($b),
            Arithmetic::Remainder => $a.wrapping_rem($b),
            Arithmetic::ShiftLeft => $a.wrapping_shl($b as u32),
            Arithmetic::ShiftRight => $a.wrapping_shr($b as u32),
            Arithmetic::BitAnd => $a & $b,
            Arithmetic::BitOr => $a | $b,
            Arithmetic::BitXor => $a ^ $b,
        }
    };
}

macro_rules! on_decimals {
    ($operator:expr, $a:expr, $b:expr) => {
        match $operator {
            Arithmetic::Add => $a + $b,
            Arithmetic::Subtract => $a - $b,
            Arithmetic::Multiply => $a * $b,
            Arithmetic::Divide => $a / $b,
            Arithmetic::Remainder => $a % $b,
            _ => return None,
        }
    };
}

fn binary(operator: Arithmetic, a: Scalar, b: Scalar) -> Option<Scalar> {
    Some(match (a, b) {
        (Bool(a), Bool(b)) => Bool(on_integers!(operator, u8::from(a), u8::from(b)) != 0),
        (Int(a), Int(b)) => Int(on_integers!(operator, a, b)),
        (Long(a), Long(b)) => Long(on_integers!(operator, a, b)),
        (Float(a), Float(b)) => Float(on_decimals!(operator, a, b)),
        (Double(a), Double(b)) => Double(on_decimals!(operator, a, b)),
        (Vec3(a), Vec3(b)) => Vec3([
            on_decimals!(operator, a[0], b[0]),
            on_decimals!(operator, a[1], b[1]),
            on_decimals!(operator, a[2], b[2]),
        ]),
        (Vec3(_), Float(b)) => binary(operator, a, Vec3([b; 3]))?,
        (Float(a), Vec3(_)) => binary(operator, Vec3([a; 3]), b)?,
        _ => return None,
    })
}

/// Rust's `as` is the language's rule: it wraps integers, and truncates and saturates floats, NaN giving 0.
fn convert(value: Scalar, ty: Type) -> Option<Scalar> {
    macro_rules! cast {
        ($value:expr) => {
            match ty {
                Type::INT => Some(Int($value as i32)),
                Type::LONG => Some(Long($value as i64)),
                Type::FLOAT => Some(Float($value as f32)),
                Type::DOUBLE => Some(Double($value as f64)),
                _ => None,
            }
        };
    }
    match value {
        Float(value) => cast!(value),
        Double(value) => cast!(value),
        _ => cast!(value.as_whole()?),
    }
}

fn call(built_in: Builtin, inputs: &[Scalar]) -> Option<Scalar> {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    let unary = |on_float: fn(f32) -> f32, on_double: fn(f64) -> f64| match inputs {
        [Float(x)] => Some(Float(on_float(*x))),
        [Double(x)] => Some(Double(on_double(*x))),
        _ => None,
    };
    match (built_in, inputs) {
        (Builtin::Abs, &[Int(x)]) => Some(Int(x.wrapping_abs())),
        (Builtin::Abs, &[Long(x)]) => Some(Long(x.wrapping_abs())),
        (Builtin::Abs, _) => unary(f32::abs, f64::abs),
        (Builtin::Min, &[a, b]) => Some(if compare(Compare::Less, b, a) { b } else { a }),
        (Builtin::Max, &[a, b]) => Some(if compare(Compare::Greater, b, a) { b } else { a }),
        (Builtin::Clamp, &[x, low, high]) => call(Builtin::Min, &[call(Builtin::Max, &[x, low])?, high]),
        (Builtin::Sign, &[x]) => {
            let zero = convert(Int(0), x.ty())?;
            convert(
                Int(i32::from(compare(Compare::Greater, x, zero)) - i32::from(compare(Compare::Less, x, zero))),
                x.ty(),
            )
        }
        (Builtin::Floor, _) => unary(libm::floorf, libm::floor),
        (Builtin::Ceil, _) => unary(libm::ceilf, libm::ceil),
        (Builtin::Round, _) => unary(f32::round, f64::round),
        (Builtin::Sqrt, _) => unary(f32::sqrt, f64::sqrt),
        (Builtin::Exp, _) => unary(libm::expf, libm::exp),
        (Builtin::Log, _) => unary(libm::logf, libm::log),
        (Builtin::Sin, _) => unary(libm::sinf, libm::sin),
        (Builtin::Cos, _) => unary(libm::cosf, libm::cos),
        (Builtin::Tan, _) => unary(libm::tanf, libm::tan),
        (Builtin::Asin, _) => unary(libm::asinf, libm::asin),
        (Builtin::Acos, _) => unary(libm::acosf, libm::acos),
        (Builtin::Pow, &[Float(x), Float(y)]) => Some(Float(libm::powf(x, y))),
        (Builtin::Pow, &[Double(x), Double(y)]) => Some(Double(libm::pow(x, y))),
        (Builtin::Atan2, &[Float(y), Float(x)]) => Some(Float(libm::atan2f(y, x))),
        (Builtin::Atan2, &[Double(y), Double(x)]) => Some(Double(libm::atan2(y, x))),
        (Builtin::Lerp, &[a, b, t]) => binary(Add, a, binary(Multiply, binary(Subtract, b, a)?, t)?),
        (Builtin::Dot, &[Vec3(a), Vec3(b)]) => Some(Float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])),
        (Builtin::Cross, &[Vec3(a), Vec3(b)]) => {
            Some(Vec3([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]))
        }
        (Builtin::Length, &[v]) => call(Builtin::Sqrt, &[call(Builtin::Dot, &[v, v])?]),
        (Builtin::Distance, &[a, b]) => call(Builtin::Length, &[binary(Subtract, a, b)?]),
        (Builtin::Normalize, &[v]) => match call(Builtin::Length, &[v])? {
            length if compare(Compare::Equal, length, Float(0.0)) => Some(v),
            length => binary(Divide, v, length),
        },
        _ => None,
    }
}
