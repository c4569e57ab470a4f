//! Blocks, branches, loops and jumps.

use super::super::tangle::{JUMP, LABEL};
use super::{Generator, Variable};
use crate::ir::{Shape, Type};
use std::collections::BTreeSet;

/// A query cannot print.
const SHOW: &str = "native query show(text: string) -> bool\n";

impl Generator {
    /// Up to `most` statements; or for a graph, often, blocks that jump to one another.
    pub(super) fn whole_body(&mut self, most: u32) {
        self.statements(most);
        if !self.has_jumps || self.fuel < 0 || self.dice.percent(35) {
            return;
        }
        let first_local = self.body.locals.len();
        for _ in 0..2 {
            let ty = self.any_type();
            let value = self.expected(ty);
            self.local("var", ty, Some(value));
        }
        self.body.jumps = self.new_name("jumps");
        self.line(format!("var {} = 0", self.body.jumps));
        let count = self.dice.one_of([2, 2, 3, 4]);
        self.body.labels = (self.names_used..).take(count as usize).collect();
        self.names_used += count;
        self.jump();
        for label in self.body.labels.clone() {
            self.line(format!("{LABEL}({label})"));
            self.block("", |this| {
                this.statements(2);
                this.jump();
            });
        }
        self.body.labels.clear();
        self.show_locals(first_local);
    }

    pub(super) fn block(&mut self, head: &str, inside: impl FnOnce(&mut Generator)) {
        self.line(format!("{head} {{").trim_start());
        let outer_locals = self.body.locals.len();
        let standing = self.body.standing;
        self.body.standing.is_certain = false;
        self.body.blocks += 1;
        inside(self);
        self.body.blocks -= 1;
        self.body.standing = standing;
        self.body.locals.truncate(outer_locals);
        self.line("}");
    }

    pub(super) fn leave(&mut self) {
        let value = self.body.result.map(|ty| self.expected(ty));
        self.line(format!("return {}", value.unwrap_or_default()).trim_end());
    }

    /// Most jumps are counted, so that most tangles end before their budget does.
    pub(super) fn jump(&mut self) -> Option<()> {
        let (label, jumps) = (self.dice.pick(self.body.labels.clone())?, self.body.jumps.clone());
        let (condition, most) = (self.varying(Type::BOOL), self.dice.one_of([1, 2, 3, 5, 5, 9, 9, 9999]));
        self.block(&format!("if (({jumps} < {most}) && ({condition} != ({jumps} % 3 == 1)))"), |this| {
            this.line(format!("{jumps} += 1"));
            this.line(format!("{JUMP}({label})"));
        });
        Some(())
    }

    pub(super) fn branching(&mut self) -> Option<()> {
        self.choose(&[
            (6, &Generator::if_chain),
            (4, &Generator::range_loop),
            (2, &Generator::while_loop),
            (if self.body.loops > 0 { 0 } else { 3 }, &Generator::array_loop),
            (3, &|this| {
                let ty = this.sequence_type()?;
                let (name, sequence, item) = (this.new_name("item"), this.varying(ty), this.types.items(ty)?.item);
                this.loop_body(
                    &format!("for {name} in {sequence}"),
                    Some(Variable { name, ty: item, is_mutable: false }),
                )
            }),
            (1, &Generator::stale_ref),
            (3, &Generator::match_statement),
            (if self.body.loops > 0 { 5 } else { 1 }, &|this| {
                let in_loops = ["break", "continue"].into_iter().filter(|_| this.body.loops > 0);
                let word = this.dice.pick(in_loops.chain((!this.body.standing.is_in_region).then_some("return")))?;
                let head = format!("if {}", this.varying(Type::BOOL));
                this.block(&head, |this| if word == "return" { this.leave() } else { this.line(word) });
                Some(())
            }),
        ])
    }

    pub(super) fn statements(&mut self, most: u32) {
        let first_local = self.body.locals.len();
        self.statement();
        for _ in 0..self.dice.within(..most) {
            if self.fuel > 0 {
                self.statement();
            }
        }
        self.show_locals(first_local);
    }

    /// What nothing reads, no test can see.
    fn show_locals(&mut self, first: usize) {
        let names: Vec<String> = self.body.locals[first..].iter().map(|local| local.name.clone()).collect();
        if !names.is_empty() && self.dice.percent(75) {
            self.show(&names);
        }
    }

    pub(super) fn show(&mut self, names: &[impl AsRef<str>]) {
        let inserts: Vec<String> = names.iter().map(|name| format!("{{{}}}", name.as_ref())).collect();
        if self.body.is_query && !self.top_level.contains(SHOW) {
            self.top_level += SHOW;
        }
        self.line(format!("{}(\"{}\")", if self.body.is_query { "show" } else { "print" }, inserts.join(" ")));
    }

    fn if_chain(&mut self) -> Option<()> {
        for arm in 0..self.dice.one_of([1, 1, 1, 2, 3]) {
            let head = format!("{}if {}", if arm > 0 { "else " } else { "" }, self.varying(Type::BOOL));
            self.block(&head, |this| this.statements(2));
        }
        if self.dice.percent(50) {
            self.block("else", |this| this.statements(2));
        }
        Some(())
    }

    /// Calls a function that replaces a whole value while it has a `ref` to a part, and then looks at that.
    fn stale_ref(&mut self) -> Option<()> {
        let lists: Vec<Type> = self.palette.iter().copied().filter(|&ty| self.types[ty].holds_lists).collect();
        let whole = self.dice.pick(lists).filter(|_| !self.body.is_query)?;
        let parts: Vec<Type> =
            self.palette.iter().copied().filter(|&ty| ty != whole && self.holds(whole, ty)).collect();
        let (part, name, variable) = (self.dice.pick(parts)?, self.new_name("replace"), self.new_name("g"));
        let ([whole_name, part_name], [old, new]) =
            ([whole, part].map(|ty| self.types.name(ty)), [(); 2].map(|()| self.constant(whole)));
        self.top_level += &format!(
            "var {variable}: {whole_name} = {old}
fn {name}(ref part: {part_name}) {{\n  var new: {whole_name} = {new}\n  {variable} = new\n  print(part)\n}}\n"
        );
        let place = self.part_of(variable, whole, part);
        self.line(format!("{name}(ref {place})"));
        Some(())
    }

    fn range_loop(&mut self) -> Option<()> {
        let (name, ty) = (self.new_name("i"), self.dice.one_of([Type::INT, Type::INT, Type::LONG]));
        let (kind, dots) = (self.types.name(ty), self.dice.one_of(["..", "..="]));
        let (smallest, largest) =
            if ty == Type::INT { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
        let range = match self.dice.within(..12) {
            0 => format!("{kind}({}){dots}{kind}({largest}) step {}", largest - 3, self.dice.within(1..4)),
            1 => format!("{kind}({}){dots}{kind}({smallest}) step -{}", smallest + 3, self.dice.within(1..4)),
            2 => format!("{}{dots}{} step {}", self.varying(ty), self.varying(ty), self.varying(ty)),
            3 | 4 => {
                format!("({} % 5){dots}({} % 7) step ({} % 3)", self.varying(ty), self.varying(ty), self.varying(ty))
            }
            5..8 => format!("{kind}(-1){dots}({} & 7)", self.varying(ty)),
            _ => format!("{kind}(0){dots}{}", self.dice.within(1..5)),
        };
        self.loop_body(&format!("for {name} in {range}"), Some(Variable { name, ty, is_mutable: false }))
    }

    fn while_loop(&mut self) -> Option<()> {
        let (passes, condition) = (self.new_name("passes"), self.varying(Type::BOOL));
        if self.dice.percent(15) {
            return self.loop_body(&format!("while {condition}"), None);
        }
        self.line(format!("var {passes} = 0"));
        self.body.loops += 1;
        self.block(&format!("while (({passes} < 2) || ({condition} && ({passes} < 6)))"), |this| {
            this.line(format!("{passes} += 1"));
            this.statements(2);
        });
        self.body.loops -= 1;
        Some(())
    }

    fn loop_body(&mut self, head: &str, variable: Option<Variable>) -> Option<()> {
        self.body.loops += 1;
        self.block(head, |this| {
            let first_local = this.body.locals.len();
            this.body.locals.extend(variable);
            this.statements(3);
            this.show_locals(first_local);
        });
        self.body.loops -= 1;
        Some(())
    }

    fn match_statement(&mut self) -> Option<()> {
        let (value, arms) = self.match_parts();
        self.block(&format!("match {value}"), |this| {
            arms.iter().for_each(|arm| this.block(&format!("{arm} =>"), |this| this.statements(1)));
        });
        Some(())
    }

    /// A value, and the patterns of each arm. Dense cases become a jump table, and sparse ones a search.
    pub(super) fn match_parts(&mut self) -> (String, Vec<String>) {
        let ty = self.type_where(|shape| {
            matches!(shape, Shape::Int | Shape::Long | Shape::Bool | Shape::Name | Shape::Enum { .. })
        });
        let ty = ty.unwrap_or(Type::INT);
        let (mut value, mut patterns) = (self.varying(ty), self.several(1, 6, |this| this.constant(ty)));
        if ty.is_integer() && self.dice.percent(50) {
            let first = self.dice.one_of([-3, -1, 0, 1]);
            patterns = (first..first + 6).map(|case| case.to_string()).collect();
            value = if self.dice.percent(60) { format!("({value} % 7)") } else { value };
        }
        let mut patterns: Vec<String> = BTreeSet::from_iter(patterns).into_iter().collect();
        self.dice.shuffle(&mut patterns);
        let (has_default, per_arm) =
            (self.types.variants(ty).is_some() || self.dice.percent(60), self.dice.one_of([1, 2, 3]));
        (value, patterns.chunks(per_arm).map(|arm| arm.join(", ")).chain(has_default.then(|| "_".into())).collect())
    }
}
