//! Expressions. Each is a name, a call or in brackets, so it can stand anywhere.

use super::Generator;
use super::types::NUMBERS;
use crate::ir::{Shape, Type};

const MAX_DEPTH: u32 = 4;
pub(super) const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Generator {
    /// For a place that expects the type, so it may be a list in brackets or need an implicit conversion.
    pub(super) fn expected(&mut self, ty: Type) -> String {
        let is_made_of_parts = self.types.is_aggregate(ty) && self.types.text_capacity(ty).is_none();
        match (self.dice.within(..10), ty) {
            (0..2, _) => self.constant(ty),
            (2..5, _) if is_made_of_parts && self.may_go_deeper() => {
                self.deeper(|this| this.built(ty, Generator::expected))
            }
            (2, Type::LONG | Type::FLOAT) => self.varying(Type::INT),
            (2, Type::DOUBLE) => self.any_number(),
            _ => self.varying(ty),
        }
    }

    /// Never a constant, so the back ends work it out and not the checker. A string may be of any capacity.
    pub(super) fn varying(&mut self, ty: Type) -> String {
        let has_operator = self.may_go_deeper() && !self.dice.percent(15 + 12 * self.body.operands);
        has_operator.then(|| self.deeper(|this| this.compound(ty))).flatten().unwrap_or_else(|| self.variable(ty))
    }

    /// What to print: a value, or text with values in it.
    pub(super) fn printable(&mut self) -> String {
        let ty = self.any_type();
        if self.dice.percent(25) { self.inserts() } else { self.varying(ty) }
    }

    /// An operator that works on the type, with its right side.
    pub(super) fn operation(&mut self, ty: Type) -> Option<(&'static str, String)> {
        let operator = match self.types[ty].shape {
            Shape::Int | Shape::Long => self.dice.one_of(["+", "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"]),
            Shape::Float | Shape::Double => self.dice.one_of(["+", "-", "*", "/", "%"]),
            Shape::Vec3 => self.dice.one_of(["+", "-", "*", "/"]),
            Shape::Bool => self.dice.one_of(["&", "|", "^"]),
            Shape::Text { .. } => "+",
            _ => return None,
        };
        let right = self.operand(if ty == Type::VEC3 && matches!(operator, "*" | "/") { Type::FLOAT } else { ty });
        let divides_by_zero = matches!(operator, "/" | "%") && matches!(&*right, "int(0)" | "long(0)");
        Some((operator, if divides_by_zero { self.varying(ty) } else { right }))
    }

    pub(super) fn comparison(&mut self, ty: Type) -> &'static str {
        let is_ordered = ty.is_number() || self.types.variants(ty).is_some();
        if is_ordered { self.dice.one_of(COMPARISONS) } else { self.dice.one_of(["==", "!="]) }
    }

    pub(super) fn may_go_deeper(&self) -> bool {
        self.fuel > 0 && self.body.operands < MAX_DEPTH
    }

    pub(super) fn deeper<T>(&mut self, write: impl FnOnce(&mut Generator) -> T) -> T {
        self.body.operands += 1;
        let written = write(self);
        self.body.operands -= 1;
        written
    }

    /// With only variables and constants for operands.
    pub(super) fn shallow<T>(&mut self, write: impl FnOnce(&mut Generator) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.operands, MAX_DEPTH);
        let written = write(self);
        self.body.operands = outer;
        written
    }

    /// Of exactly the type, and perhaps a constant.
    fn operand(&mut self, ty: Type) -> String {
        if self.types.items(ty).is_none() && self.dice.percent(30) { self.constant(ty) } else { self.varying(ty) }
    }

    fn any_number(&mut self) -> String {
        let ty = self.dice.one_of(NUMBERS);
        self.varying(ty)
    }

    fn compound(&mut self, ty: Type) -> Option<String> {
        self.choose(&[
            (10, &|this| {
                this.operation(ty).map(|(operator, right)| format!("({} {operator} {right})", this.varying(ty)))
            }),
            (if ty == Type::BOOL { 60 } else { 16 }, &|this| this.special_to(ty)),
            (2, &|this| {
                let (condition, first) = (this.varying(Type::BOOL), this.varying(ty));
                // A text in quotes would have to fit whatever the whole is given to.
                let second = if this.types.text_capacity(ty).is_some() { this.varying(ty) } else { this.operand(ty) };
                Some(format!("({condition} ? {first} : {second})"))
            }),
            (3, &|this| this.call(ty)),
            (1, &|this| this.remote_variable(ty)),
            (2, &|this| {
                let whole = Some(this.any_type()).filter(|&whole| whole != ty && this.holds(whole, ty))?;
                let text = this.varying(whole);
                Some(this.part_of(text, whole, ty))
            }),
            (1, &|this| {
                let list = this.type_where(|shape| matches!(shape, Shape::List { item, .. } if *item == ty))?;
                Some(format!("{}.pop()", this.place(list)?))
            }),
        ])
    }

    fn special_to(&mut self, ty: Type) -> Option<String> {
        match self.types[ty].shape.clone() {
            Shape::Bool => self.condition(),
            Shape::Int | Shape::Long | Shape::Float | Shape::Double => self.number(ty),
            Shape::Vec3 => self.vector(),
            Shape::Name => {
                let text = self.text_type();
                Some(format!("name({})", self.varying(text)))
            }
            Shape::Object if self.dice.percent(50) => Some("self".into()),
            Shape::Object if self.dice.percent(30) => Some(format!(
                "relative({}, @sample, @\"sample/{}\")",
                self.target(),
                self.dice.one_of(["x", "missing"])
            )),
            Shape::Object => Some(format!("child({}, \"{}\")", self.target(), self.dice.one_of(["x", "missing"]))),
            Shape::Text { .. } if self.dice.percent(60) => Some(self.inserts()),
            Shape::Text { .. } => {
                let other = self.text_type();
                Some(self.varying(other))
            }
            Shape::Struct { name, fields } => {
                let field = self.dice.pick(fields)?;
                Some(format!("{name}({}: {})", field.name, self.varying(field.ty)))
            }
            _ => None,
        }
    }

    fn condition(&mut self) -> Option<String> {
        self.choose(&[
            (10, &|this| {
                let ty = this.any_type();
                let (left, test) = (this.varying(ty), this.comparison(ty));
                let right = if this.dice.percent(10) { left.clone() } else { this.operand(ty) };
                Some(format!("({left} {test} {right})"))
            }),
            (1, &|this| {
                Some(format!("({} {} {})", this.any_number(), this.dice.one_of(COMPARISONS), this.any_number()))
            }),
            (4, &|this| {
                let (left, operator) = (this.varying(Type::BOOL), this.dice.one_of(["&&", "||"]));
                Some(format!("({left} {operator} {})", this.operand(Type::BOOL)))
            }),
            (2, &|this| Some(format!("(!{})", this.varying(Type::BOOL)))),
            (1, &|this| Some(format!("exists({})", this.target()))),
            (2, &Generator::state_test),
            (3, &|this| {
                let ty = this.sequence_type()?;
                let (sequence, item) = (this.variable(ty), this.types.items(ty)?.item);
                let is_its_own = this.dice.percent(40);
                let sought = if is_its_own { this.part_of(sequence.clone(), ty, item) } else { this.expected(item) };
                Some(format!("{sequence}.contains({sought})"))
            }),
        ])
    }

    pub(super) fn number(&mut self, ty: Type) -> Option<String> {
        let only_if = |applies: bool, weight: u32| if applies { weight } else { 0 };
        let name = self.types.name(ty);
        self.choose(&[
            (2, &|this| Some(format!("(-{})", this.varying(ty)))),
            (only_if(ty.is_integer(), 1), &|this| Some(format!("(~{})", this.varying(ty)))),
            (2, &|this| {
                let left = this.constant(ty);
                Some(format!("({left} {} {})", this.dice.one_of(["-", "/", "%", "*"]), this.varying(ty)))
            }),
            (5, &|this| Some(format!("{name}({})", this.any_number()))),
            (1, &|this| {
                let from = this.type_where(|shape| matches!(shape, Shape::Enum { .. } | Shape::Bool));
                Some(format!("{name}({})", this.varying(from.unwrap_or(Type::BOOL))))
            }),
            (6, &|this| this.built_in(&[("abs", 1), ("sign", 1), ("min", 2), ("max", 2), ("clamp", 3)], ty)),
            (only_if(ty.is_decimal(), 5), &|this| {
                this.built_in(&[("floor", 1), ("ceil", 1), ("round", 1), ("sqrt", 1), ("lerp", 3)], ty)
            }),
            (only_if(ty.is_decimal(), 3), &|this| {
                let of_one = ["exp", "log", "sin", "cos", "tan", "asin", "acos"].map(|name| (name, 1));
                this.built_in(&[&of_one[..], &[("pow", 2), ("atan2", 2)]].concat(), ty)
            }),
            (only_if(ty == Type::FLOAT, 3), &|this| {
                this.built_in(&[("dot", 2), ("length", 1), ("distance", 2)], Type::VEC3)
            }),
            (only_if(ty == Type::FLOAT && !self.body.is_query, 1), &|_| Some("random()".into())),
            (only_if(ty == Type::DOUBLE, 1), &|_| Some("time()".into())),
            (only_if(ty == Type::INT, 1), &|_| Some("frame()".into())),
            (only_if(ty == Type::INT && !self.body.is_query, 1), &|this| this.built_in(&[("random_int", 2)], ty)),
            (only_if(ty == Type::INT, 3), &|this| {
                let ty = this.type_where(|shape| {
                    matches!(shape, Shape::Text { .. } | Shape::Array { .. } | Shape::List { .. })
                })?;
                let (len, is_fixed) =
                    (format!("{}.len()", this.varying(ty)), matches!(this.types[ty].shape, Shape::Array { .. }));
                Some(if is_fixed { format!("({len} - frame())") } else { len })
            }),
        ])
    }

    fn vector(&mut self) -> Option<String> {
        self.choose(&[
            (3, &|this| this.built_in(&[("vec3", 3)], Type::FLOAT)),
            (3, &|this| this.built_in(&[("cross", 2), ("normalize", 1)], Type::VEC3)),
            (1, &|this| Some(format!("(-{})", this.varying(Type::VEC3)))),
            (1, &|this| Some(format!("({} * {})", this.operand(Type::FLOAT), this.varying(Type::VEC3)))),
            (1, &|this| {
                let ends = [this.varying(Type::VEC3), this.operand(Type::VEC3)];
                Some(format!("lerp({}, {})", ends.join(", "), this.operand(Type::FLOAT)))
            }),
        ])
    }

    /// One of some built-ins, each given with how many arguments of the type it takes.
    fn built_in(&mut self, options: &[(&str, usize)], ty: Type) -> Option<String> {
        let &(name, count) = self.dice.pick(options)?;
        let mut arguments = vec![self.varying(ty)];
        arguments.extend((1..count).map(|_| self.operand(ty)));
        self.dice.shuffle(&mut arguments);
        Some(format!("{name}({})", arguments.join(", ")))
    }

    fn inserts(&mut self) -> String {
        let parts = self.several(1, 3, |this| {
            let ty = this.any_type();
            let has_decimals = (ty.is_number() || ty == Type::VEC3) && this.dice.percent(25);
            let decimals = if has_decimals { format!(":.{}", this.dice.one_of([0, 1, 3, 12])) } else { String::new() };
            format!("{{{}{decimals}}}", this.deeper(|this| this.varying(ty)))
        });
        format!("\"{}\"", parts.join(self.dice.one_of(["", " ", "é"])))
    }

    pub(super) fn sequence_type(&mut self) -> Option<Type> {
        self.type_where(|shape| matches!(shape, Shape::Array { .. } | Shape::List { .. }))
    }
}
