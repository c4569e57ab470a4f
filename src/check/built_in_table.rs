//! The table of built-in queries, functions and conversions.

use crate::ir::{Builtin, Type};

pub(crate) struct BuiltIn {
    /// As a declaration. Its types are for people: the rule decides.
    pub signature: &'static str,
    pub rule: Rule,
    pub doc: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// Numbers of one type, which is kept.
    Numbers(Builtin),
    /// The same, but `int` is taken as `float` and `long` as `double`.
    Decimals(Builtin),
    Vectors(Builtin, Type),
    ConvertTo(Type),
    /// A query with a rule of its own, by name.
    Special,
    /// A function with a rule of its own, by name.
    Changes,
}

const fn built_in(signature: &'static str, rule: Rule, doc: &'static str) -> BuiltIn {
    BuiltIn { signature, rule, doc }
}

#[rustfmt::skip]
pub(crate) static BUILT_INS: [BuiltIn; 39] = [
    built_in("abs(x: number) -> number", Rule::Numbers(Builtin::Abs), "The size of a number, without its sign."),
    built_in("min(a: number, b: number) -> number", Rule::Numbers(Builtin::Min), "The smaller of two numbers."),
    built_in("max(a: number, b: number) -> number", Rule::Numbers(Builtin::Max), "The larger of two numbers."),
    built_in("clamp(x: number, low: number, high: number) -> number", Rule::Numbers(Builtin::Clamp), "A number, kept between two others."),
    built_in("sign(x: number) -> number", Rule::Numbers(Builtin::Sign), "-1, 0 or 1."),
    built_in("floor(x: number) -> number", Rule::Decimals(Builtin::Floor), "Rounds down."),
    built_in("ceil(x: number) -> number", Rule::Decimals(Builtin::Ceil), "Rounds up."),
    built_in("round(x: number) -> number", Rule::Decimals(Builtin::Round), "Rounds to the nearest, and halves away from zero."),
    built_in("sqrt(x: number) -> number", Rule::Decimals(Builtin::Sqrt), "The square root."),
    built_in("pow(x: number, y: number) -> number", Rule::Decimals(Builtin::Pow), "`x` to the power of `y`."),
    built_in("exp(x: number) -> number", Rule::Decimals(Builtin::Exp), "e to the power of `x`."),
    built_in("log(x: number) -> number", Rule::Decimals(Builtin::Log), "The natural logarithm."),
    built_in("sin(x: number) -> number", Rule::Decimals(Builtin::Sin), "The sine of an angle in radians."),
    built_in("cos(x: number) -> number", Rule::Decimals(Builtin::Cos), "The cosine of an angle in radians."),
    built_in("tan(x: number) -> number", Rule::Decimals(Builtin::Tan), "The tangent of an angle in radians."),
    built_in("asin(x: number) -> number", Rule::Decimals(Builtin::Asin), "The angle that has this sine."),
    built_in("acos(x: number) -> number", Rule::Decimals(Builtin::Acos), "The angle that has this cosine."),
    built_in("atan2(y: number, x: number) -> number", Rule::Decimals(Builtin::Atan2), "The angle of a point."),
    built_in("lerp(a: any, b: any, t: number) -> any", Rule::Decimals(Builtin::Lerp), "The number or `vec3` that is `t` of the way to `b`."),
    built_in("dot(a: vec3, b: vec3) -> float", Rule::Vectors(Builtin::Dot, Type::FLOAT), "The dot product."),
    built_in("cross(a: vec3, b: vec3) -> vec3", Rule::Vectors(Builtin::Cross, Type::VEC3), "The cross product."),
    built_in("length(v: vec3) -> float", Rule::Vectors(Builtin::Length, Type::FLOAT), "The length of a vector."),
    built_in("distance(a: vec3, b: vec3) -> float", Rule::Vectors(Builtin::Distance, Type::FLOAT), "How far apart two points are."),
    built_in("normalize(v: vec3) -> vec3", Rule::Vectors(Builtin::Normalize, Type::VEC3), "The same direction, with length 1."),
    built_in("int(x: any) -> int", Rule::ConvertTo(Type::INT), "A number, bool or enum as an `int`, without its fraction."),
    built_in("long(x: any) -> long", Rule::ConvertTo(Type::LONG), "A number, bool or enum as a `long`, without its fraction."),
    built_in("float(x: any) -> float", Rule::ConvertTo(Type::FLOAT), "A number, bool or enum as a `float`."),
    built_in("double(x: any) -> double", Rule::ConvertTo(Type::DOUBLE), "A number, bool or enum as a `double`."),
    built_in("name(s: string) -> name", Rule::ConvertTo(Type::NAME), "The name of a text."),
    built_in("vec3(x: float, y: float, z: float) -> vec3", Rule::Special, "A vector from its parts."),
    built_in("time() -> double", Rule::Special, "The seconds that have passed in the world."),
    built_in("frame() -> int", Rule::Special, "The number of this frame, from 1."),
    built_in("exists(object: object) -> bool", Rule::Special, "Whether an object is there and not destroyed."),
    built_in("child(object: object, path: string) -> object", Rule::Special, "The object at a path below another."),
    built_in("relative(object: object, base: object, target: object) -> object", Rule::Special, "What is below an object as `target` is below the sample `base`."),
    built_in("print(x: any)", Rule::Changes, "Writes one line."),
    built_in("assert(ok: bool, message: string)", Rule::Changes, "Faults unless `ok` is true."),
    built_in("random() -> float", Rule::Changes, "From 0 up to, but not including, 1."),
    built_in("random_int(low: int, high: int) -> int", Rule::Changes, "From `low` up to, but not including, `high`."),
];

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static BuiltIn> {
        BUILT_INS
            .iter()
            .find(|built_in| built_in.signature.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
    }

    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    /// Each parameter's name and type.
    pub fn params(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let list = self.signature.split(['(', ')']).nth(1).unwrap_or_default();
        list.split(", ").filter_map(|param| param.split_once(": "))
    }

    pub fn result(&self) -> Option<&'static str> {
        self.signature.split_once(" -> ").map(|(_, result)| result)
    }

    pub fn is_query(&self) -> bool {
        !matches!(self.rule, Rule::Changes)
    }
}
