//! Statements that do not branch.

use super::{Generator, Variable};
use crate::ir::{Shape, Type};

impl Generator {
    pub(super) fn statement(&mut self) {
        let (outside_queries, nested) = (
            u32::from(!self.body.is_query),
            u32::from(self.body.blocks < 4 + 2 * u32::from(self.takes_time) && self.fuel > 0),
        );
        self.choose(&[
            (8, &|this| {
                let (keyword, ty) = (this.dice.one_of(["let", "var", "var"]), this.any_type());
                let value = (keyword == "let" || this.dice.percent(85)).then(|| this.expected(ty));
                this.local(keyword, ty, value);
                Some(())
            }),
            (10 * nested, &Generator::branching),
            (6 * u32::from(!self.body.labels.is_empty()), &Generator::jump),
            (if self.body.standing.can_wait { 30 } else { 6 }, &Generator::timed_statement),
            (32, &|this| {
                let text = this.choose(&[
                    (10, &Generator::assignment),
                    (10 * outside_queries, &|this| Some(format!("print({})", this.printable()))),
                    (5, &Generator::method_call),
                    (3 * outside_queries, &|this| this.call(Type::NOTHING)),
                    (1, &|this| {
                        let ty = this.any_type();
                        this.call(ty)
                    }),
                    (outside_queries, &Generator::assertion),
                    (3 * outside_queries, &Generator::queueing),
                ])?;
                this.line(text);
                Some(())
            }),
        ]);
    }

    pub(super) fn local(&mut self, keyword: &str, ty: Type, value: Option<String>) {
        let (name, value) = (self.new_name("v"), value.map(|value| format!(" = {value}")).unwrap_or_default());
        self.line(format!("{keyword} {name}: {}{value}", self.types.name(ty)));
        self.body.locals.push(Variable { name, ty, is_mutable: keyword == "var" });
    }

    pub(super) fn spawn(&mut self, script: usize) -> String {
        let mut params = self.scripts[script].members.clone();
        params.retain(|param| {
            !param.is_mutable && (self.scripts[script].required_params.contains(&param.name) || self.dice.percent(70))
        });
        self.dice.shuffle(&mut params);
        let given: Vec<String> =
            params.iter().map(|param| format!("{}: {}", param.name, self.expected(param.ty))).collect();
        let on = if self.dice.percent(85) { format!(" on {}", self.target()) } else { String::new() };
        format!("spawn {}({}){on}", self.scripts[script].name, given.join(", "))
    }

    fn assignment(&mut self) -> Option<String> {
        let ty = self.any_type();
        let place = self.place(ty)?;
        let operation = self.dice.percent(45).then(|| self.operation(ty)).flatten();
        let (operator, value) = operation.unwrap_or_else(|| ("", self.expected(ty)));
        Some(format!("{place} {operator}= {value}"))
    }

    fn method_call(&mut self) -> Option<String> {
        let ty = self.sequence_type()?;
        let (place, items) = (self.place(ty)?, self.types.items(ty)?);
        let call = match (&self.types[ty].shape, self.dice.within(..10)) {
            (Shape::Array { .. }, _) => format!("fill({})", self.expected(items.item)),
            (_, 0..5) => format!("push({})", self.expected(items.item)),
            (_, 5..8) => format!("remove_at({})", self.index(&place, items.capacity)),
            _ => self.dice.one_of(["pop()", "pop()", "clear()"]).into(),
        };
        Some(format!("{place}.{call}"))
    }

    fn assertion(&mut self) -> Option<String> {
        let (condition, text) = (self.varying(Type::BOOL), self.text_type());
        let message = if self.dice.percent(50) { format!(", {}", self.expected(text)) } else { String::new() };
        Some(format!("assert({condition}{message})"))
    }

    fn queueing(&mut self) -> Option<String> {
        let script = self.dice.pick(0..self.scripts.len())?;
        Some(match self.dice.within(..12) {
            0 | 1 => self.spawn(script),
            2 => format!("despawn {}", self.target()),
            3 => format!("despawn {} on {}", self.scripts[script].name.clone(), self.target()),
            4 => "despawn".into(),
            _ => {
                let events =
                    self.events.iter().filter(|event| event.script.is_none() || event.script == self.body.script);
                let event = self.dice.pick(events)?.clone();
                let fields = event.fields.iter().map(|field| (field.name.clone(), self.expected(field.ty))).collect();
                let is_addressed = event.script.is_none() && self.dice.percent(40);
                let to = if is_addressed { format!(" to {}", self.target()) } else { String::new() };
                format!("emit {}({}){to}", event.name, self.argument_list(fields))
            }
        })
    }
}
