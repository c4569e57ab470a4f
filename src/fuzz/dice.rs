//! Seeded choices, and values that favour the edges where compilers go wrong.

use super::datum::Datum;
use crate::ir::{Op, Program, Scalar, Shape, Type, Types};
use std::collections::HashMap;
use std::ops::RangeBounds;

#[rustfmt::skip]
const INTEGER_EDGES: [i64; 24] = [
    0, -1, -1, 1, 7, 8, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256, 65_535, 16_777_217,
    i32::MAX as i64, i32::MAX as i64 - 1, i32::MIN as i64, i32::MIN as i64, i32::MIN as i64 + 1, 1 << 30,
];
#[rustfmt::skip]
const LONG_EDGES: [i64; 11] = [
    i64::MAX, i64::MAX - 1, i64::MIN, i64::MIN, i64::MIN + 1, 1 << 31, (1 << 32) - 1, 1 << 32, (1 << 32) + 1, -(1 << 32),
    // Rounds one way to a float directly, and the other way through a double.
    (1 << 60) + (1 << 36) + 1,
];
#[rustfmt::skip]
const DECIMAL_EDGES: [f64; 16] = [
    0.0, 0.0, f64::NAN, f64::NAN, f64::INFINITY, 0.5, 0.5, 1.0, 1.5, 2.5, 0.1, 2_147_483_648.0, 9.223_372_036_854_776e18,
    8_388_609.0, 4_503_599_627_370_497.0, 1e20,
];
const LETTERS: [char; 8] = ['a', 'a', 'b', 'Z', '7', 'é', '語', '🎲'];
/// How many earlier values of a type may come again. With few, filters and comparisons often meet equal values.
const REMEMBERED: usize = 6;

pub struct Dice {
    random: fastrand::Rng,
    pub names: Vec<String>,
    pub paths: Vec<String>,
    /// Unless it is 0, most whole numbers are spread evenly below it.
    pub spread: u32,
    /// The constants of the program under test, which its conditions are likely to turn on.
    numbers: Vec<f64>,
    earlier: HashMap<Type, Vec<Datum>>,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        let (names, paths) = (["", "hit", "open"].map(String::from).into(), ["a", "b", "c"].map(String::from).into());
        Dice {
            random: fastrand::Rng::with_seed(seed),
            names,
            paths,
            spread: 0,
            numbers: Vec::new(),
            earlier: HashMap::new(),
        }
    }

    /// Dice that also know a program's names, objects and numbers.
    pub fn for_program(seed: u64, program: &Program) -> Dice {
        let mut dice = Dice::new(!seed);
        dice.names.extend(program.manifest.names.iter().cloned());
        let references = program.manifest.constants.references.iter().map(|reference| reference.to.path.clone());
        dice.paths = references.chain(["a", "b"].map(String::from)).collect();
        for function in &program.functions {
            function.visit(&mut |node| match node.kind {
                Op::Scalar(Scalar::Int(value)) => dice.numbers.push(value.into()),
                Op::Scalar(Scalar::Long(value)) => dice.numbers.push(value as f64),
                Op::Scalar(Scalar::Float(value)) => dice.numbers.push(value.into()),
                Op::Scalar(Scalar::Double(value)) => dice.numbers.push(value),
                _ => {}
            });
        }
        dice
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.random.u32(..100) < chance
    }

    pub fn within(&mut self, range: impl RangeBounds<u32>) -> u32 {
        self.random.u32(range)
    }

    pub fn bits(&mut self) -> u64 {
        self.random.u64(..)
    }

    pub fn one_of<T: Clone, const COUNT: usize>(&mut self, options: [T; COUNT]) -> T {
        options[self.random.usize(..COUNT)].clone()
    }

    pub fn pick<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        self.random.choice(options.into_iter().collect::<Vec<T>>())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.random.shuffle(items);
    }

    pub fn path(&mut self) -> String {
        self.random.choice(&self.paths).cloned().unwrap_or_default()
    }

    pub fn value(&mut self, types: &Types, ty: Type) -> Datum {
        if self.percent(if self.spread > 0 { 10 } else { 35 })
            && let Some(again) = self.earlier.get(&ty).and_then(|earlier| self.random.choice(earlier))
        {
            return again.clone();
        }
        let value = self.new_value(types, ty);
        let earlier = self.earlier.entry(ty).or_default();
        earlier.push(value.clone());
        earlier.drain(..earlier.len().saturating_sub(REMEMBERED));
        value
    }

    /// A number at an edge of its type, or of an operator.
    pub fn edge(&mut self, ty: Type) -> Datum {
        let (sign, whole, decimal) =
            (self.one_of([1.0, 1.0, -1.0]), self.one_of(INTEGER_EDGES), self.one_of(DECIMAL_EDGES));
        let floats = [decimal as f32, decimal as f32, 0.0, f32::NAN, 0.5f32.next_down(), f32::MAX, 1e-45];
        let doubles = [decimal, decimal, 0.0, f64::NAN, 0.5f64.next_down(), f64::MAX, 5e-324];
        let long = self.one_of(LONG_EDGES);
        match ty {
            Type::INT => Datum::Int(self.one_of([whole as i32, whole as i32, 0, -1, i32::MIN, i32::MAX])),
            Type::LONG => Datum::Long(self.one_of([whole, whole, long, long, 0, -1, i64::MIN])),
            Type::FLOAT => Datum::Float((self.one_of(floats) * sign as f32).to_bits()),
            _ => Datum::Double((self.one_of(doubles) * sign).to_bits()),
        }
    }

    fn new_value(&mut self, types: &Types, ty: Type) -> Datum {
        match &types[ty].shape {
            Shape::Bool | Shape::Nothing => Datum::Bool(self.percent(50)),
            Shape::Int => Datum::Int(self.whole() as i32),
            Shape::Long if self.percent(25) => Datum::Long(self.one_of(LONG_EDGES)),
            Shape::Long => Datum::Long(self.whole()),
            Shape::Float => Datum::Float(self.float()),
            Shape::Double if self.percent(10) => {
                Datum::Double(self.one_of([f64::MAX, f64::MIN_POSITIVE, 5e-324, 0.5f64.next_down()]).to_bits())
            }
            Shape::Double => Datum::Double(self.decimal().to_bits()),
            Shape::Vec3 => Datum::Vec3(match self.within(..10) {
                0 => [0; 3],
                // Equal but for one axis.
                1..4 => [(); 3].map(|()| self.one_of([1.0f32, 1.0, 1.0, 2.0]).to_bits()),
                4..7 => [(); 3].map(|()| (self.random.f32() * 20.0 - 10.0).to_bits()),
                _ => [(); 3].map(|()| self.float()),
            }),
            Shape::Name => Datum::Name(self.random.choice(&self.names).cloned().unwrap_or_default()),
            Shape::Object => Datum::Object(if self.percent(10) { String::new() } else { self.path() }),
            Shape::Text { capacity } => {
                let len = self.length(*capacity) as usize;
                let text: String = (0..len).map(|_| self.one_of(LETTERS)).collect();
                Datum::Text(text[..text.floor_char_boundary(len)].into())
            }
            Shape::Enum { name, variants } => {
                let owner = if variants[0] == "none" { "" } else { name };
                Datum::Variant(owner.into(), self.random.choice(variants).cloned().unwrap_or_default())
            }
            Shape::Struct { name, fields } => Datum::Struct(
                name.clone(),
                fields.iter().map(|field| (field.name.clone(), self.value(types, field.ty))).collect(),
            ),
            Shape::Array { item, count } => Datum::Items((0..*count).map(|_| self.value(types, *item)).collect()),
            Shape::List { item, capacity } => {
                Datum::Items((0..self.length(*capacity)).map(|_| self.value(types, *item)).collect())
            }
        }
    }

    /// Often empty, full or one short of full.
    pub fn length(&mut self, capacity: u32) -> u32 {
        let (few, any) = (self.within(..=capacity.min(4)), self.within(..=capacity));
        self.one_of([0, capacity, capacity, capacity - 1, few, few, any])
    }

    fn whole(&mut self) -> i64 {
        match (self.within(..100), self.random.choice(&self.numbers)) {
            (0..95, _) if self.spread > 0 => self.within(..self.spread).into(),
            (0..20, Some(&number)) => (number as i64).wrapping_add(self.one_of([0, 0, 1, -1])),
            (0..55, _) => self.random.i64(-2..6),
            (55..85, _) => self.one_of(INTEGER_EDGES),
            _ => self.random.i64(..) >> self.within(..60),
        }
    }

    fn float(&mut self) -> u32 {
        let edge = self.one_of([f32::MAX, f32::MIN_POSITIVE, 1e-45, 0.5f32.next_down()]);
        if self.percent(10) { edge.to_bits() } else { (self.decimal() as f32).to_bits() }
    }

    fn decimal(&mut self) -> f64 {
        match (self.within(..100), self.random.choice(&self.numbers)) {
            (0..15, Some(&number)) => number,
            (0..35, _) => f64::from(self.random.i32(-4..8)) / 2.0,
            (35..75, _) => self.one_of(DECIMAL_EDGES) * self.one_of([1.0, -1.0]),
            _ => (self.random.f64() - 0.4) * self.one_of([2.0, 100.0, 1e9]),
        }
    }
}
