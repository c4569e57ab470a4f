//! The types that a program uses, and constants of them.

use super::Generator;
use crate::ir::{Shape, Type};
use cuewire_runtime::internal::types::Field;

pub(super) const NUMBERS: [Type; 4] = [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE];
const BUILT_IN: [Type; 8] =
    [Type::BOOL, Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE, Type::VEC3, Type::NAME, Type::OBJECT];
/// Larger arrays and lists are written as one item repeated.
const MAX_ITEMS_WRITTEN: u32 = 9;
const MAX_PART_BYTES: u32 = 200;

impl Generator {
    pub(super) fn choose_types(&mut self) {
        self.palette = self.several(2, 5, |this| this.dice.one_of(BUILT_IN));
        self.palette.push(self.dice.one_of(NUMBERS));
        if self.dice.percent(35) {
            let (name, count) = (self.new_name("Enum"), self.dice.one_of([1, 2, 3, 3, 9]));
            let variants: Vec<String> = (0..count).map(|variant| format!("V{variant}")).collect();
            self.top_level += &format!("enum {name} {{ {} }}\n", variants.join(", "));
            self.palette.push(self.types.add(Shape::Enum { name, variants }));
        }
        self.key_types = self.several(1, 2, Generator::any_type);
        let listed = self.type_where(|shape| matches!(shape, Shape::Enum { .. }));
        self.key_types.extend(listed);
        for _ in 0..self.dice.within(..6) {
            let shape = self.aggregate();
            let ty = self.type_with(shape);
            self.palette.push(ty);
        }
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.dice.pick(&self.palette).copied().unwrap_or(Type::INT)
    }

    pub(super) fn type_where(&mut self, test: impl Fn(&Shape) -> bool) -> Option<Type> {
        self.dice.pick(self.palette.iter().copied().filter(|&ty| test(&self.types[ty].shape)))
    }

    pub(super) fn text_type(&mut self) -> Type {
        let known = self.type_where(|shape| matches!(shape, Shape::Text { .. }));
        known.unwrap_or_else(|| {
            let ty = self.type_with(Shape::Text { capacity: 12 });
            self.palette.push(ty);
            ty
        })
    }

    pub(super) fn constant(&mut self, ty: Type) -> String {
        match self.types[ty].shape.clone() {
            Shape::Struct { .. } | Shape::Array { .. } | Shape::List { .. } => self.built(ty, Generator::constant),
            _ => self.dice.value(&self.types, ty).source(),
        }
    }

    /// A struct, array or list made of parts. Only a struct says what its type is.
    pub(super) fn built(&mut self, ty: Type, part: fn(&mut Generator, Type) -> String) -> String {
        let Some(items) = self.types.items(ty) else {
            let mut fields = self.types.fields(ty).to_vec();
            self.dice.shuffle(&mut fields);
            fields.retain(|_| self.dice.percent(80));
            let fields: Vec<String> =
                fields.iter().map(|field| format!("{}: {}", field.name, part(self, field.ty))).collect();
            return format!("{}({})", self.types.name(ty), fields.join(", "));
        };
        let count = if items.is_list { self.dice.length(items.capacity) } else { items.capacity };
        if count > MAX_ITEMS_WRITTEN || count > 0 && self.dice.percent(20) {
            return format!("[{}; {count}]", part(self, items.item));
        }
        format!("[{}]", (0..count).map(|_| part(self, items.item)).collect::<Vec<_>>().join(", "))
    }

    /// Sizes straddle what is copied in line and what costs budget.
    fn aggregate(&mut self) -> Shape {
        let item = self.part_type();
        let large = 1024 / self.types[item].size + self.dice.one_of([0, 1, 90]);
        let count = self.dice.one_of([1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 17, 33, large]);
        match self.dice.within(..9) {
            0..2 => Shape::Text { capacity: self.dice.one_of([1, 3, 4, 7, 8, 12, 20, 123, 255, 1100]) },
            2..4 => Shape::Array { item, count },
            4..7 => Shape::List { item, capacity: count },
            _ => {
                let (name, most) = (self.new_name("Struct"), self.dice.one_of([2, 3, 4, 10]));
                let fields =
                    self.several(0, most, |this| Field { name: this.new_name("f"), ty: this.part_type(), offset: 0 });
                let declare = |field: &Field| {
                    let default = self.dice.percent(30).then(|| format!(" = {}", self.constant(field.ty)));
                    format!("  {}: {}{}\n", field.name, self.types.name(field.ty), default.unwrap_or_default())
                };
                let lines: String = fields.iter().map(declare).collect();
                self.top_level += &format!("struct {name} {{\n{lines}}}\n");
                Shape::Struct { name, fields }
            }
        }
    }

    fn part_type(&mut self) -> Type {
        Some(self.any_type()).filter(|&ty| self.types[ty].size <= MAX_PART_BYTES).unwrap_or(Type::INT)
    }

    pub(super) fn type_with(&mut self, shape: Shape) -> Type {
        self.type_where(|known| *known == shape).unwrap_or_else(|| self.types.add(shape))
    }
}
