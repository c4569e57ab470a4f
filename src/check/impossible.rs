//! Finding a `where` that can never pass. It says so only when it is sure.

use super::is_poisoned;
use crate::interp::arithmetic;
use crate::ir::{Compare, Expr, Op, Scalar, Type, Types};

/// Longer filters are checked only this far, which keeps the work linear.
const MAX_TESTS: usize = 64;

/// A comparison that must hold.
struct Test<'a> {
    left: &'a Expr,
    compare: Compare,
    right: Option<&'a Expr>,
    /// The right side, if it is a constant.
    constant: Option<Scalar>,
}

pub(super) fn why_never(filter: &Expr, types: &Types) -> Option<&'static str> {
    if is_poisoned(filter) { None } else { never(filter, true, types) }
}

/// Why `condition` can never be `wanted`.
fn never(condition: &Expr, wanted: bool, types: &Types) -> Option<&'static str> {
    let mut tests = Vec::new();
    collect(condition, wanted, types, &mut tests)
        .or_else(|| tests.iter().find_map(|test| contradiction(test, &tests, types)))
}

fn collect<'a>(condition: &'a Expr, wanted: bool, types: &Types, tests: &mut Vec<Test<'a>>) -> Option<&'static str> {
    let test = match condition.kind {
        Op::Scalar(value) => return (value != Scalar::Bool(wanted)).then_some("it is always false"),
        Op::Not => return collect(&condition.args[0], !wanted, types, tests),
        Op::And | Op::Or if (condition.kind == Op::And) == wanted => {
            return condition.args.iter().find_map(|part| collect(part, wanted, types, tests));
        }
        Op::And | Op::Or => {
            return never(&condition.args[0], wanted, types).and_then(|_| never(&condition.args[1], wanted, types));
        }
        // A native may answer differently each time.
        _ if condition.any(&|node| matches!(node.kind, Op::Call(_))) => return None,
        Op::Compare(compare) => {
            let (left, right) = (&condition.args[0], &condition.args[1]);
            let compare = if wanted { compare } else { opposite(compare, left.ty)? };
            let (left, compare, right) =
                if left.as_scalar().is_some() { (right, compare.mirrored(), left) } else { (left, compare, right) };
            Test { left, compare, right: Some(right), constant: right.as_scalar() }
        }
        _ => Test { left: condition, compare: Compare::Equal, right: None, constant: Some(Scalar::Bool(wanted)) },
    };
    tests.extend((tests.len() < MAX_TESTS).then_some(test));
    None
}

/// The test that holds just when this one does not. NaN fails both `<` and `>=`, so decimals have none for those.
fn opposite(compare: Compare, ty: Type) -> Option<Compare> {
    Some(match compare {
        Compare::Equal => Compare::NotEqual,
        Compare::NotEqual => Compare::Equal,
        _ if ty.is_decimal() => return None,
        Compare::Less => Compare::GreaterOrEqual,
        Compare::LessOrEqual => Compare::Greater,
        Compare::Greater => Compare::LessOrEqual,
        Compare::GreaterOrEqual => Compare::Less,
    })
}

/// Which of less, equal and greater a test allows, as three bits.
fn outcomes(compare: Compare) -> u8 {
    match compare {
        Compare::Less => 0b100,
        Compare::LessOrEqual => 0b110,
        Compare::Equal => 0b010,
        Compare::NotEqual => 0b101,
        Compare::GreaterOrEqual => 0b011,
        Compare::Greater => 0b001,
    }
}

fn contradiction(test: &Test<'_>, all: &[Test<'_>], types: &Types) -> Option<&'static str> {
    let may_be_nan = test.left.ty.is_decimal() || types.is_passed_by_address(test.left.ty);
    let is_with_itself = test.right.is_some_and(|right| right.is_same_as(test.left));
    if is_with_itself && outcomes(test.compare) & 0b010 == 0 && !(may_be_nan && test.compare == Compare::NotEqual) {
        return Some("it compares a value with itself");
    }
    let same = |a: Option<&Expr>, b: Option<&Expr>| a.zip(b).is_some_and(|(a, b)| a.is_same_as(b));
    let clashes = |other: &Test<'_>| match (other.left.is_same_as(test.left), test.constant, other.constant) {
        (true, Some(a), Some(b)) => !can_both_hold((test.compare, a), (other.compare, b)),
        (true, ..) if same(test.right, other.right) => outcomes(test.compare) & outcomes(other.compare) == 0,
        (true, ..) => {
            test.compare == Compare::Equal
                && other.compare == Compare::Equal
                && are_both_literals(test.right, other.right, types)
        }
        _ if same(Some(test.left), other.right) && same(test.right, Some(other.left)) => {
            outcomes(test.compare) & outcomes(other.compare.mirrored()) == 0
        }
        _ => false,
    };
    if test.constant.is_some_and(|constant| !can_both_hold((test.compare, constant), (test.compare, constant))) {
        return Some("no value passes this test");
    }
    let is_ruled_out = |position: usize| {
        let variant = Scalar::Int(position as i32);
        let fails = |other: &Test<'_>| {
            other.constant.is_some_and(|constant| !arithmetic::compare(other.compare, variant, constant))
        };
        all.iter().any(|other| other.left.is_same_as(test.left) && fails(other))
    };
    if types.variants(test.left.ty).is_some_and(|variants| (0..variants.len()).all(is_ruled_out)) {
        return Some("it rules out every variant");
    }
    all.iter().any(clashes).then_some("two of its conditions cannot both be true")
}

/// Whether two values, already known to differ as written, are both strings or `@` references.
fn are_both_literals(a: Option<&Expr>, b: Option<&Expr>, types: &Types) -> bool {
    let is_literal = |value: &Expr| {
        matches!(value.kind, Op::Image(_)) && value.ty == Type::OBJECT || {
            types.text_capacity(value.ty).is_some()
                && value.kind == Op::Convert
                && matches!(value.args[0].kind, Op::Image(_))
        }
    };
    a.zip(b).is_some_and(|(a, b)| is_literal(a) && is_literal(b))
}

/// Whether some value passes both tests. If one does, so does one at or beside either constant.
fn can_both_hold(a: (Compare, Scalar), b: (Compare, Scalar)) -> bool {
    let around = |value: Scalar| match value {
        Scalar::Bool(_) => vec![Scalar::Bool(false), Scalar::Bool(true)],
        Scalar::Int(at) => [at.saturating_sub(1), at, at.saturating_add(1)].map(Scalar::Int).into(),
        Scalar::Long(at) => [at.saturating_sub(1), at, at.saturating_add(1)].map(Scalar::Long).into(),
        Scalar::Float(at) => [at.next_down(), at, at.next_up()].map(Scalar::Float).into(),
        Scalar::Double(at) => [at.next_down(), at, at.next_up()].map(Scalar::Double).into(),
        other => vec![other],
    };
    let passes = |value: Scalar, (compare, constant): (Compare, Scalar)| arithmetic::compare(compare, value, constant);
    let both_unequal = a.0 == Compare::NotEqual && b.0 == Compare::NotEqual && a.1.ty() != Type::BOOL;
    both_unequal || around(a.1).into_iter().chain(around(b.1)).any(|value| passes(value, a) && passes(value, b))
}
