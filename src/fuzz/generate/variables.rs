//! Variables, and the fields and items inside them.

use super::{Body, Generator, Variable};
use crate::ir::Type;

impl Generator {
    /// A variable, or a part of one, to read. If there is none, a new global.
    pub(super) fn variable(&mut self, ty: Type) -> String {
        self.part_of_any(self.visible(), ty).unwrap_or_else(|| self.new_global(ty))
    }

    /// The same to change. A query may have none.
    pub(super) fn place(&mut self, ty: Type) -> Option<String> {
        let mut roots = if self.body.is_query { self.body.locals.clone() } else { self.visible() };
        roots.retain(|root| root.is_mutable);
        self.part_of_any(roots, ty).or_else(|| (!self.body.is_query).then(|| self.new_global(ty)))
    }

    /// What another instance has.
    pub(super) fn remote_variable(&mut self, ty: Type) -> Option<String> {
        let script = self.dice.pick(0..self.scripts.len())?;
        let mut members = self.members_of(script);
        members.retain(|member| self.holds(member.ty, ty));
        let member = self.dice.pick(members)?;
        let whole = format!("{}.{}", self.instance_of(script), member.name);
        Some(self.part_of(whole, member.ty, ty))
    }

    pub(super) fn instance_of(&mut self, script: usize) -> String {
        let object = self.target();
        format!("{}({object})", self.scripts[script].name)
    }

    /// An object that most likely exists.
    pub(super) fn target(&mut self) -> String {
        match self.dice.within(..10) {
            0..3 => "self".into(),
            3..7 => format!("@{}", self.dice.path()),
            _ => self.varying(Type::OBJECT),
        }
    }

    /// Whether a value of one type is, or has inside it, a value of the other.
    pub(super) fn holds(&self, whole: Type, part: Type) -> bool {
        let is_axis = whole == Type::VEC3 && part == Type::FLOAT;
        whole == part || is_axis || self.types[whole].shape.parts().into_iter().any(|inner| self.holds(inner, part))
    }

    pub(super) fn part_of(&mut self, text: String, whole: Type, part: Type) -> String {
        if whole == part {
            return text;
        }
        if let Some(items) = self.types.items(whole) {
            let index = self.index(&text, items.capacity);
            return self.part_of(format!("{text}[{index}]"), items.item, part);
        }
        let fields = self.types.fields(whole).iter().filter(|field| self.holds(field.ty, part));
        match self.dice.pick(fields.cloned().collect::<Vec<_>>()) {
            Some(field) => self.part_of(format!("{text}.{}", field.name), field.ty, part),
            None => format!("{text}.{}", self.dice.one_of(["x", "y", "z"])),
        }
    }

    /// Mostly in range, and else often just outside it.
    pub(super) fn index(&mut self, sequence: &str, capacity: u32) -> String {
        let (ty, is_short) = (self.dice.one_of([Type::INT, Type::INT, Type::LONG]), !sequence.contains(['(', '[']));
        match self.dice.within(..20) {
            0..2 if is_short => format!("({sequence}.len() - 1)"),
            2 if is_short => format!("{sequence}.len()"),
            3 => self.dice.one_of([capacity, capacity - 1]).to_string(),
            4..7 if self.may_go_deeper() => self.varying(ty),
            7..12 if self.may_go_deeper() => format!("({} % {})", self.varying(ty), capacity + 1),
            12..15 if self.may_go_deeper() => format!("({} & {})", self.varying(ty), capacity - 1),
            // In range by its low half.
            15 => format!("({} & long(0x100000001))", self.varying(Type::LONG)),
            _ => self.dice.within(..capacity.min(3)).to_string(),
        }
    }

    pub(super) fn visible(&self) -> Vec<Variable> {
        if self.body.sees_only_locals {
            return self.body.locals.clone();
        }
        let members = self.body.script.map(|script| self.members_of(script)).unwrap_or_default();
        // Locals count twice, since they are what the optimiser works on.
        [&self.globals[..], &members, &self.body.locals, &self.body.locals].concat()
    }

    /// With those of its embeds.
    fn members_of(&self, script: usize) -> Vec<Variable> {
        let embedded = self.scripts[script].embeds.iter().flat_map(|(embed, inner)| {
            let outside = move |member: Variable| Variable {
                name: format!("{embed}.{}", member.name),
                is_mutable: false,
                ..member
            };
            self.members_of(*inner).into_iter().map(outside)
        });
        self.scripts[script].members.iter().cloned().chain(embedded).collect()
    }

    fn part_of_any(&mut self, mut roots: Vec<Variable>, ty: Type) -> Option<String> {
        roots.retain(|root| self.holds(root.ty, ty));
        // With only one to choose from, every operator would get the same value twice.
        let wants_another = self.fuel > 0 && !self.body.sees_only_locals && roots.len() < 3 && self.dice.percent(25);
        let root = self.dice.pick(roots).filter(|_| !wants_another)?;
        Some(self.part_of(root.name, root.ty, ty))
    }

    pub(super) fn new_global(&mut self, ty: Type) -> String {
        let (name, value) = (self.new_name("g"), self.constant(ty));
        self.declaration(Body::default(), |this| this.line(format!("var {name}: {} = {value}", this.types.name(ty))));
        self.globals.push(Variable { name: name.clone(), ty, is_mutable: true });
        name
    }
}
