//! `where` conditions, in the shapes that the compiler tests once, batches, narrows or leaves as guards.

use super::{Generator, Variable};
use crate::ir::Type;
use crate::opt::filter::MAX_KEYS;

impl Generator {
    pub(super) fn filter(&mut self) -> String {
        if self.dice.within(..200) == 0
            && let Some(key) = self.key().filter(|key| key.ty.is_number())
        {
            let tests: Vec<String> =
                (0..=MAX_KEYS).map(|column| format!("(int({}) ^ {column}) != 300", key.name)).collect();
            return tests.join(" && ");
        }
        self.several(1, 3, |this| this.test(2)).join(" && ")
    }

    fn test(&mut self, depth: u32) -> String {
        let nested = depth.min(1);
        let written = self.choose(&[
            (16, &|this| {
                let key = this.key()?;
                let mut sides = [this.adjusted(&key), this.shared(key.ty)];
                // An array in brackets takes its type from the left side.
                if !this.types.is_aggregate(key.ty) {
                    this.dice.shuffle(&mut sides);
                }
                Some(format!("({})", sides.join(&format!(" {} ", this.comparison(key.ty)))))
            }),
            (8, &|this| {
                let field = this.dice.pick(this.body.locals.iter().filter(|field| field.ty == Type::OBJECT))?;
                let mut sides = [field.name.clone(), "self".into()];
                this.dice.shuffle(&mut sides);
                Some(format!("({})", sides.join(this.dice.one_of([" == ", " == ", " == ", " != "]))))
            }),
            (2, &|this| this.key().filter(|key| key.ty == Type::BOOL).map(|key| key.name)),
            (2, &|this| {
                let field = this.dice.pick(&this.body.locals)?.clone();
                Some(format!("({} {} {})", this.adjusted(&field), this.comparison(field.ty), this.shared(field.ty)))
            }),
            (1, &|this| {
                let key = this.key().filter(|key| key.ty.is_number())?;
                Some(format!("(({} + {}) > {})", key.name, this.shared(key.ty), this.shared(key.ty)))
            }),
            (1, &|this| {
                let (key, name) = (this.key()?, this.new_name("test"));
                let (ty, test) = (this.types.name(key.ty), this.comparison(key.ty));
                this.top_level += &format!("query {name}(a: {ty}, b: {ty}) -> bool {{ return a {test} b }}\n");
                Some(format!("{name}({}, {})", key.name, this.shared(key.ty)))
            }),
            (1, &|this| Some(format!("(frame() > {})", this.dice.within(..3)))),
            (1, &Generator::state_test),
            (3, &|this| Some(this.deeper(|this| this.varying(Type::BOOL)))),
            (2 * nested, &|this| Some(format!("(!{})", this.test(depth - 1)))),
            (4 * nested, &|this| Some(format!("({} || {})", this.test(depth - 1), this.test(depth - 1)))),
            (2 * nested, &|this| Some(format!("({} && {})", this.test(depth - 1), this.test(depth - 1)))),
        ]);
        written.unwrap_or_else(|| "true".into())
    }

    /// What differs between instances and is fixed in each.
    fn key(&mut self) -> Option<Variable> {
        let params = self.scripts[self.body.script?].members.iter().filter(|member| !member.is_mutable);
        let param = self.dice.pick(params).cloned().filter(|_| self.dice.percent(90));
        param.or(Some(Variable { name: "self".into(), ty: Type::OBJECT, is_mutable: false }))
    }

    /// What is the same for every instance.
    fn shared(&mut self, ty: Type) -> String {
        let field = self.dice.pick(self.body.locals.iter().filter(|field| field.ty == ty)).cloned();
        match field {
            Some(field) if self.dice.percent(85) => self.adjusted(&field),
            _ if self.types.items(ty).is_some() => self.variable(ty),
            _ => self.constant(ty),
        }
    }

    fn adjusted(&mut self, variable: &Variable) -> String {
        let name = &variable.name;
        match self.dice.within(..16) {
            0 if variable.ty.is_number() => format!("(-{name})"),
            1 if variable.ty.is_number() => format!("({name} + 1)"),
            2 if variable.ty.is_number() => format!("abs({name})"),
            3 if variable.ty.is_integer() => format!("({name} % 3)"),
            _ => name.clone(),
        }
    }
}
