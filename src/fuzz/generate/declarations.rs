//! Events, scripts, states and handlers.

use super::super::tangle::{JUMP, LABEL};
use super::{Body, Event, Generator, Script, Standing, Variable};
use crate::ir::Type;

const IN_SCRIPT: [&str; 4] = ["Start", "Start", "Start", "Stop"];
const IN_STATE: [&str; 7] = ["Enter", "Enter", "Enter", "Enter", "Exit", "Exit", "Exit"];

impl Generator {
    pub(super) fn whole_program(&mut self) -> String {
        self.choose_types();
        for mark in [LABEL, JUMP].into_iter().filter(|_| self.has_jumps) {
            self.top_level += &format!("query {mark}(n: int) -> int {{ return n }}\n");
        }
        self.several(1, 2, |this| this.event(None));
        let count = self.dice.one_of([1, 1, 2, 2, 3]);
        (0..count).for_each(|script| self.script_head(script));
        let (mut spare, share) = (0, self.fuel / count as i32);
        for script in 0..count {
            self.fuel = share + spare;
            self.script_body(script);
            spare = self.fuel.max(0);
        }
        for (chance, write) in [(30, Generator::sweep as fn(&mut Generator)), (45, Generator::drill)] {
            if self.dice.percent(chance) {
                self.declaration(Body { script: Some(0), ..Body::default() }, |this| this.block("on Start", write));
            }
        }
        if self.dice.percent(5) {
            self.crowd();
        }
        if self.takes_time && self.dice.percent(25) {
            self.sentry();
        }
        let scripts = self.scripts.iter().map(|script| format!("script {} {{\n{}}}\n", script.name, script.text));
        std::iter::once(self.top_level.clone()).chain(scripts).collect()
    }

    /// Mostly of a type that filters test.
    fn input(&mut self, prefix: &str) -> Variable {
        let key = self.dice.pick(&self.key_types).copied().filter(|_| self.dice.percent(65));
        Variable { name: self.new_name(prefix), ty: key.unwrap_or_else(|| self.any_type()), is_mutable: false }
    }

    fn event(&mut self, script: Option<usize>) {
        let (name, fields) = (self.new_name("Event"), self.several(1, 4, |this| this.input("e")));
        let target =
            self.dice.percent(30).then(|| Variable { name: self.new_name("e"), ty: Type::OBJECT, is_mutable: false });
        let fields: Vec<Variable> = fields.into_iter().chain(target).collect();
        let declared: Vec<String> =
            fields.iter().map(|field| format!("{}: {}", field.name, self.types.name(field.ty))).collect();
        self.declaration(Body { script, ..Body::default() }, |this| {
            this.line(format!("event {name}({})", declared.join(", ")))
        });
        self.events.push(Event { name, fields, script });
    }

    /// What any script needs to know of another, to spawn it.
    fn script_head(&mut self, script: usize) {
        let name = self.new_name("Script");
        let most_states = if self.takes_time && self.dice.percent(45) { 3 } else { 0 };
        let states = self.several(most_states.min(1), most_states, |this| this.new_name("State"));
        self.scripts.push(Script { name, states, ..Script::default() });
        self.declaration(Body { script: Some(script), ..Body::default() }, |this| {
            for param in this.several(1, 3, |this| this.input("p")) {
                let default = this.dice.percent(70).then(|| format!(" = {}", this.constant(param.ty)));
                this.scripts[script].required_params.extend(default.is_none().then(|| param.name.clone()));
                this.line(format!(
                    "param {}: {}{}",
                    param.name,
                    this.types.name(param.ty),
                    default.unwrap_or_default()
                ));
                this.scripts[script].members.push(param);
            }
        });
    }

    fn script_body(&mut self, script: usize) {
        let in_script = || Body { script: Some(script), is_query: true, ..Body::default() };
        self.several(0, 3, |this| this.declaration(in_script(), |this| this.var(script)));
        for inner in 0..script {
            for _ in 0..self.dice.one_of([0, 0, 1, 1, 2]) {
                self.declaration(in_script(), |this| this.embed(script, inner));
            }
        }
        if self.dice.percent(30) {
            self.event(Some(script));
        }
        let (states, fuel) = (self.scripts[script].states.clone(), self.fuel);
        if states.len() == 2 {
            self.scripts[script].text += "  saved state\n";
        }
        for state in &states {
            self.fuel = fuel / 2;
            self.state(script, state);
        }
        self.fuel = if states.is_empty() { fuel } else { fuel / 2 };
        for _ in 0..6 {
            self.declaration(in_script(), |this| this.handler(&IN_SCRIPT));
            if self.fuel < 0 {
                break;
            }
        }
    }

    fn var(&mut self, script: usize) {
        let (name, ty) = (self.new_name("m"), self.any_type());
        let value = match self.dice.within(..10) {
            0..3 => format!(" = {}", self.deeper(|this| this.expected(ty))),
            3..9 => format!(" = {}", self.constant(ty)),
            _ => String::new(),
        };
        let saved = if self.dice.percent(15) { "saved " } else { "" };
        self.line(format!("{saved}var {name}: {}{value}", self.types.name(ty)));
        self.scripts[script].members.push(Variable { name, ty, is_mutable: true });
    }

    fn embed(&mut self, script: usize, inner: usize) {
        let (name, mut arguments) = (self.new_name("inner"), Vec::new());
        for param in self.scripts[inner].members.clone().into_iter().filter(|member| !member.is_mutable) {
            let own = self.scripts[script].members.iter().filter(|own| !own.is_mutable && own.ty == param.ty);
            let own = self
                .dice
                .pick(own.map(|own| own.name.clone()).chain((param.ty == Type::OBJECT).then(|| "self".into())));
            let value = own.filter(|_| self.dice.percent(60)).unwrap_or_else(|| self.constant(param.ty));
            arguments.push(format!("{}: {value}", param.name));
        }
        self.line(format!("embed {name} = {}({})", self.scripts[inner].name, arguments.join(", ")));
        self.scripts[script].embeds.push((name, inner));
    }

    fn state(&mut self, script: usize, name: &str) {
        let in_state = || Body { script: Some(script), is_query: true, blocks: 1, ..Body::default() };
        let handlers = self.several(1, 3, |this| this.apart(in_state(), |this| this.handler(&IN_STATE)).0);
        self.scripts[script].text += &format!("  state {name} {{\n{}  }}\n", handlers.concat());
    }

    /// An event that the body in progress can hear, or one of `others`, with its fields in any order.
    pub(super) fn heard_event(&mut self, others: &[&str]) -> (String, Vec<Variable>) {
        let (script, dt) = (self.body.script, Variable { name: "dt".into(), ty: Type::FLOAT, is_mutable: false });
        let mut heard: Vec<(String, Vec<Variable>)> = others.iter().map(|&name| (name.into(), Vec::new())).collect();
        heard.push(("Tick".into(), vec![dt]));
        for Event { name, fields, script: owner } in &self.events {
            let embeds = script.iter().flat_map(|&script| &self.scripts[script].embeds);
            let embeds = embeds.filter(|(_, inner)| Some(*inner) == *owner);
            heard.extend(embeds.map(|(embed, _)| (format!("{embed}.{name}"), fields.clone())));
            let weight = if owner.is_none() { 5 } else { usize::from(*owner == script) };
            heard.extend(vec![(name.clone(), fields.clone()); weight]);
        }
        let (event, mut fields) = self.dice.pick(heard).unwrap_or_default();
        self.dice.shuffle(&mut fields);
        (event, fields)
    }

    fn handler(&mut self, built_in_events: &[&str]) {
        let (event, fields) = self.heard_event(built_in_events);
        let bound: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let mut head =
            if bound.is_empty() { format!("on {event}") } else { format!("on {event}({})", bound.join(", ")) };
        let can_go = self.takes_time && event != "Stop" && event != "Exit";
        let can_wait = can_go && self.dice.percent(70);
        if can_wait && event != "Start" && event != "Enter" {
            head += self.dice.one_of([" ignore", " ignore", " restart", " restart", " queue(1)", " queue(3)"]);
        }
        let has_filter = self.dice.percent(if fields.is_empty() { 10 } else { 55 });
        self.body.locals = fields;
        if has_filter {
            head += &format!(" where {}", self.filter());
        }
        let opening = self.dice.percent(if self.body.locals.is_empty() { 5 } else { 20 }).then(|| self.filter());
        self.body.standing = Standing { can_wait, can_go, can_defer: self.takes_time, ..Standing::default() };
        self.body.is_query = false;
        self.block(&head, |this| match opening {
            Some(test) if this.dice.percent(50) => this.block(&format!("if {test}"), |this| this.statements(2)),
            Some(test) => {
                this.line(format!("if {} {{ return }}", if test.len() % 2 == 0 { format!("!({test})") } else { test }));
                this.whole_body(3);
            }
            None if this.takes_time => {
                this.trace();
                this.several(0, 2, Generator::timed_statement);
                this.whole_body(3);
                this.trace();
            }
            None => this.whole_body(if has_filter { 3 } else { 7 }),
        });
    }
}
