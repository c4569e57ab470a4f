//! Statements that take time: waits, tracks, signals, `defer` and `go`.

use super::super::scenes;
use super::{Event, Function, Generator, Routine, Variable};
use crate::ir::Type;

/// Where the statement being written stands among tracks and `defer`s.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub can_wait: bool,
    pub can_defer: bool,
    pub can_go: bool,
    /// No `return` can leave it.
    pub is_in_region: bool,
    pub has_signals: bool,
    /// Flow gets here whenever the outermost `together` or `race` runs, if every wait ends.
    pub is_certain: bool,
}

impl Generator {
    pub(super) fn timed_statement(&mut self) -> Option<()> {
        let Standing { can_wait, can_defer, can_go, has_signals, .. } = self.body.standing;
        let (waits, nests) = (u32::from(can_wait), u32::from(self.body.blocks < 7 && self.fuel > -4));
        self.choose(&[
            (8 * waits, &Generator::sleep),
            (2 * waits, &|this| {
                let (condition, frame) = (this.reading_only(|this| this.varying(Type::BOOL)), this.dice.within(1..6));
                let or_later = if this.dice.percent(70) { format!(" || (frame() > {frame})") } else { String::new() };
                this.line(format!("wait until ({condition}{or_later})"));
                Some(())
            }),
            (4 * waits, &Generator::wait_for),
            (7 * waits, &Generator::wait_for_action),
            (waits * nests, &Generator::injection),
            (5 * waits * nests, &Generator::wait_for_tree),
            (3 * waits * u32::from(self.has_jumps), &Generator::wait_for_scene),
            (5 * waits * nests, &Generator::tracks),
            (2 * waits * nests, &|this| this.region("background", true)),
            (4 * u32::from(can_defer) * nests, &|this| this.region("defer", false)),
            (2 * u32::from(can_defer) * nests, &|this| {
                this.block("", |this| {
                    this.region("defer", false);
                    this.statements(3);
                });
                Some(())
            }),
            (8 * u32::from(has_signals), &Generator::signal),
            (4 * u32::from(can_go), &Generator::go),
        ])
    }

    pub(super) fn state_test(&mut self) -> Option<String> {
        let script = self.dice.pick(0..self.scripts.len())?;
        let state = self.dice.pick(&self.scripts[script].states)?.clone();
        Some(match Some(script) == self.body.script {
            true => format!("in_state({state})"),
            false => format!("{}.in_state({state})", self.embed_of(script).unwrap_or_else(|| self.instance_of(script))),
        })
    }

    fn sleep(&mut self) -> Option<()> {
        let time = match self.dice.within(..8) {
            0 => format!("frames({} % 3)", self.varying(Type::INT)),
            1 => format!("seconds({} % 0.1)", self.varying(Type::DOUBLE)),
            2 => "seconds(0.04)".into(),
            3 => "frames(2)".into(),
            _ => "frames(1)".into(),
        };
        self.line(format!("wait {time}"));
        Some(())
    }

    fn wait_for(&mut self) -> Option<()> {
        let (event, fields) = self.heard_event(&[]);
        let renamed = |field: &Variable| Variable { name: self.new_name("v"), ..field.clone() };
        let bound: Vec<Variable> = fields.iter().map(renamed).collect();
        let pairs: Vec<String> = fields.iter().zip(&bound).map(|(e, v)| format!("{}: {}", e.name, v.name)).collect();
        let bindings = if pairs.is_empty() { String::new() } else { format!("({})", pairs.join(", ")) };
        // Most filters see only the fields, as those that can be batched do.
        let outer = if self.dice.percent(70) { std::mem::take(&mut self.body.locals) } else { Vec::new() };
        self.body.locals.extend(bound);
        let filter = self.dice.percent(50).then(|| format!(" where {}", self.reading_only(Generator::filter)));
        self.body.locals.splice(..0, outer);
        self.line(format!("wait for {event}{bindings}{}", filter.unwrap_or_default()));
        Some(())
    }

    fn wait_for_action(&mut self) -> Option<()> {
        let result = if self.dice.percent(50) { Type::NOTHING } else { self.any_type() };
        let call = self.call_of(Routine::Action, result)?;
        self.keep_result(result, &call);
        Some(())
    }

    pub(super) fn keep_result(&mut self, ty: Type, call: &str) {
        let (wait, is_returned) = (format!("wait {call}"), self.body.result == Some(ty));
        match self.dice.within(..8) {
            _ if ty == Type::NOTHING => self.line(wait),
            0 => self.line(wait),
            1..4 if is_returned && !self.body.standing.is_in_region => {
                let head = format!("if {}", self.varying(Type::BOOL));
                self.block(&head, |this| this.line(format!("return {wait}")));
            }
            1..4 => {
                let place = self.place(ty).unwrap_or_default();
                self.line(format!("{place} = {wait}"));
            }
            _ => self.local("let", ty, Some(wait)),
        }
    }

    /// Declares an action type, its values and a variable of it. Gives the type, the variable and the values.
    pub(super) fn action_variable(&mut self) -> Option<(Function, String, Vec<String>)> {
        self.may_declare().then_some(())?;
        let (kind, result) = (self.new_name("Kind"), if self.dice.percent(50) { Type::NOTHING } else { Type::BOOL });
        let model = Function { name: kind.clone(), script: None, ..self.draft(Routine::Action, result) };
        let signature = self.signature(&model, false);
        self.top_level += &format!("action type {signature}\n");
        let values = self.several(1, 3, |this| {
            let name = this.new_name("do");
            this.declare(Function { name, ..model.clone() }, &format!(" : {kind}")).name
        });
        let (variable, first) = (self.new_name("g"), self.dice.pick(&values)?);
        self.top_level += &format!("var {variable}: {kind} = {first}\n");
        Some((model, variable, values))
    }

    fn injection(&mut self) -> Option<()> {
        let (model, variable, values) = self.action_variable()?;
        let (kind, result, other) = (&model.name, model.result, self.dice.pick(&values)?);
        let next = self.dice.one_of([other.clone(), format!("{kind}(\"{other}\")"), "none".into()]);
        let head = format!("if {}", self.varying(Type::BOOL));
        self.block(&head, |this| this.line(format!("{variable} = {next}")));
        self.show(&[&variable]);
        let call = format!("{variable}({})", self.deeper(|this| this.arguments(&model))?);
        self.keep_result(result, &call);
        Some(())
    }

    fn wait_for_scene(&mut self) -> Option<()> {
        let (name, text) = scenes::placeholder(self.dice.within(..));
        if !self.top_level.contains(scenes::SHARED) {
            self.top_level += scenes::SHARED;
        }
        self.top_level += &text;
        let owner = Variable { name: "owner".into(), ty: Type::OBJECT, is_mutable: false };
        for (trigger, fields) in [("cue", Vec::new()), ("told", vec![owner])] {
            self.events.push(Event { name: format!("{name}_{trigger}"), fields, script: None });
        }
        let (actors, count) = ([self.target(), self.target()], self.dice.within(..4));
        self.line(format!("wait {name}({}, {count})", actors.join(", ")));
        Some(())
    }

    /// A track waits only for signals that were written before it. So none is stuck, in whatever order they stand.
    fn tracks(&mut self) -> Option<()> {
        let (keyword, outer) = (self.dice.one_of(["together", "race"]), self.body.standing);
        self.block(keyword, |this| {
            this.body.standing =
                Standing { has_signals: true, is_certain: outer.is_certain || !outer.has_signals, ..outer };
            let before = std::mem::take(&mut this.body.text);
            let mut tracks = this.several(1, 3, |this| {
                let name = if this.dice.percent(30) { this.new_name(" t") } else { String::new() };
                this.region(&format!("track{name}"), true);
                std::mem::take(&mut this.body.text)
            });
            this.dice.shuffle(&mut tracks);
            this.body.text = before + &tracks.concat();
        });
        if !outer.has_signals {
            self.body.signals.clear();
        }
        Some(())
    }

    pub(super) fn region(&mut self, head: &str, can_wait: bool) -> Option<()> {
        let outer = self.body.standing;
        let (loops, labels) = (std::mem::take(&mut self.body.loops), std::mem::take(&mut self.body.labels));
        self.block(head, |this| {
            let (can_go, is_certain) = (outer.can_go && can_wait, outer.is_certain && can_wait);
            this.body.standing = Standing { can_wait, can_go, is_certain, is_in_region: true, ..outer };
            this.trace();
            if can_wait && this.dice.percent(80) {
                this.timed_statement();
            }
            this.statements(2);
            this.trace();
        });
        (self.body.loops, self.body.labels) = (loops, labels);
        Some(())
    }

    /// Often prints a mark, since the order of things is most of what tracks mean.
    pub(super) fn trace(&mut self) {
        if self.dice.percent(60) {
            let mark = self.new_name("at");
            self.line(format!("print(\"{mark}\")"));
        }
    }

    fn signal(&mut self) -> Option<()> {
        match self.dice.pick(self.body.signals.clone()).filter(|_| self.dice.percent(75)) {
            Some(known) if self.body.standing.can_wait && self.dice.percent(85) => {
                self.line(format!("wait signal {known}"))
            }
            Some(known) => self.line(format!("signal {known}")),
            None => {
                let name = self.new_name("s");
                self.line(format!("signal {name}"));
                self.body.signals.extend(self.body.standing.is_certain.then_some(name));
            }
        }
        Some(())
    }

    fn go(&mut self) -> Option<()> {
        let state = self.dice.pick(&self.scripts[self.body.script?].states)?.clone();
        let (condition, period) = (self.varying(Type::BOOL), self.dice.within(2..4));
        self.block(&format!("if ({condition} != (frame() % {period} == 1))"), |this| this.line(format!("go {state}")));
        Some(())
    }

    /// As a query that has no locals of its own to change.
    pub(super) fn reading_only<T>(&mut self, write: impl FnOnce(&mut Generator) -> T) -> T {
        let (locals, was_query) = (self.body.locals.clone(), std::mem::replace(&mut self.body.is_query, true));
        self.body.locals.iter_mut().for_each(|local| local.is_mutable = false);
        let written = write(self);
        (self.body.locals, self.body.is_query) = (locals, was_query);
        written
    }
}
