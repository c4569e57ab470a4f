//! Counted loops over arrays and lists, in the shapes that the optimiser takes apart and those just beside them.

use super::{Generator, Variable};
use crate::ir::{Shape, Type};

/// The loop being written.
struct Walk {
    item: Type,
    counter: String,
    /// Two may be the same variable.
    sequences: [String; 3],
    /// A local that the loop does not change.
    base: String,
    /// A local or a global that it adds to.
    total: String,
    is_straight: bool,
}

impl Generator {
    pub(super) fn array_loop(&mut self) -> Option<()> {
        let item = self.dice.one_of([Type::INT, Type::INT, Type::FLOAT]);
        let count = self.dice.one_of([4, 8, 9, 12, 17, 24]);
        let shape =
            if self.dice.percent(70) { Shape::Array { item, count } } else { Shape::List { item, capacity: count } };
        let ty = self.type_with(shape);
        let (name, mut sequences) = (self.types.name(ty), Vec::new());
        for _ in 0..2 {
            let length = if self.types.items(ty)?.is_list { count - self.dice.within(..3) } else { count };
            let items: Vec<String> = (0..length).map(|_| self.constant(item)).collect();
            let (sequence, items) = (self.new_name("row"), items.join(", "));
            match self.body.is_query || self.dice.percent(50) {
                true => self.line(format!("var {sequence}: {name} = [{items}]")),
                false => self.top_level += &format!("var {sequence}: {name} = [{items}]\n"),
            }
            sequences.push(sequence);
        }
        let sequences = [0, self.dice.one_of([0, 1, 1]), 1].map(|which| sequences[which].clone());
        let (base, total, counter) = (self.new_name("base"), self.new_name("total"), self.new_name("i"));
        let offset = format!("({} % 2)", self.varying(Type::INT));
        self.line(format!("let {base} = {offset}"));
        let declaration = format!("var {total}: {} = {}", self.types.name(item), self.constant(item));
        match self.body.is_query || self.dice.percent(75) {
            true => self.line(declaration),
            false => self.top_level += &format!("{declaration}\n"),
        }
        let walk = Walk { item, counter, sequences, base, total, is_straight: self.dice.percent(60) };
        if self.body.is_query || self.dice.percent(65) {
            self.walk(&walk, count);
        } else {
            self.walk_through_refs(&walk, ty, count);
        }
        self.show(&[&walk.sequences[0], &walk.sequences[2], &walk.total]);
        Some(())
    }

    /// The loop cannot tell which of its variables are the same.
    fn walk_through_refs(&mut self, walk: &Walk, ty: Type, count: u32) {
        let (name, [a, b, c]) = (self.new_name("walk"), &walk.sequences);
        let total = if self.dice.percent(50) { format!("{a}[2]") } else { walk.total.clone() };
        self.line(format!("{name}(ref {a}, ref {b}, ref {c}, ref {total}, {})", walk.base));
        let (ty, item) = (self.types.name(ty), self.types.name(walk.item));
        let head = format!("fn {name}(ref a: {ty}, ref b: {ty}, ref c: {ty}, ref total: {item}, base: int)");
        let inner = Walk {
            sequences: ["a", "b", "c"].map(String::from),
            base: "base".into(),
            total: "total".into(),
            counter: walk.counter.clone(),
            ..*walk
        };
        self.declaration(super::Body::default(), |this| this.block(&head, |this| this.walk(&inner, count)));
    }

    fn walk(&mut self, walk: &Walk, count: u32) {
        let Walk { counter, base, sequences: [first, ..], .. } = walk;
        let low = self.dice.one_of(["0", "0", "0", "1", "1", "2", base]);
        let high = self.dice.one_of([format!("{first}.len()"), format!("{first}.len()"), count.to_string()]);
        let high = format!("({high} - {})", self.dice.one_of(["0", "0", "0", "1", "1", "2", base]));
        let step = self.dice.one_of(["1", "2", "3", &format!("({base} + 1)")]).to_owned();
        let shape = if walk.is_straight && self.dice.percent(70) { 0 } else { self.dice.within(..8) };
        let (head, advance) = match shape {
            0 | 1 => (format!("for {counter} in {low}..{high}"), None),
            2 => (format!("for {counter} in {low}..={high} - 1"), None),
            3 => (format!("for {counter} in {low}{}{high} step {step}", self.dice.one_of(["..", "..="])), None),
            4 => (format!("for {counter} in {high} - 1{}{low} step -{step}", self.dice.one_of(["..", "..="])), None),
            5 | 6 => {
                (format!("while {counter} {} {high}", self.dice.one_of(["<", "<", "<="])), Some((low.into(), "+=")))
            }
            _ => (
                format!("while {counter} {} {low}", self.dice.one_of([">", ">="])),
                Some((format!("{high} - 1"), "-=")),
            ),
        };
        advance.iter().for_each(|(start, _): &(String, _)| self.line(format!("var {counter} = {start}")));
        self.block(&head, |this| {
            this.body.locals.push(Variable { name: counter.clone(), ty: Type::INT, is_mutable: false });
            this.several(1, 2, |this| this.in_pass(walk));
            advance.iter().for_each(|(_, operator)| this.line(format!("{counter} {operator} {step}")));
        });
        advance.iter().for_each(|_| self.show(&[counter]));
    }

    fn in_pass(&mut self, walk: &Walk) {
        let (item, value, Walk { total, counter, .. }) = (self.item(walk), self.of_items(walk, 2), walk);
        let (sequence, test) =
            (self.dice.pick(&walk.sequences).cloned().unwrap_or_default(), self.comparison(Type::INT));
        let (number, name) = (self.dice.within(..10), self.new_name("v"));
        match self.dice.within(..if walk.is_straight { 6 } else { 14 }) {
            0..3 => self.line(format!("{item} {}= {value}", if number < 3 { "+" } else { "" })),
            3 if number < 7 => self.line(format!("{total} += {value}")),
            3 | 4 => {
                let operator = if walk.item == Type::INT { self.dice.one_of(["-", "-", "^", "|", "&"]) } else { "-" };
                let (pick, [a, b]) =
                    (self.dice.one_of(["min", "max"]), if number % 2 == 0 { [total, &value] } else { [&value, total] });
                self.line(if number < 5 {
                    format!("{total} = {a} {operator} {b}")
                } else {
                    format!("{total} = {pick}({a}, {b})")
                })
            }
            5 if number < 7 && !self.body.is_query => {
                let ty = self.types.name(walk.item);
                self.top_level += &format!("fn {name}(ref to: {ty}, by: {ty}) {{ to += by; to *= by }}\n");
                self.line(format!(
                    "{name}(ref {}, {})",
                    if number < 5 { total } else { &item },
                    if number % 2 == 0 { total } else { &value }
                ))
            }
            5 => self.line(format!("let {name} = {value}; {item} = {name} * {name}")),
            6 => self.line(format!("if {counter} {test} {number} {{ {item} = {value} }}")),
            7 => self.line(format!(
                "if {counter} - 1 {test} {number} {{ {total} += {sequence}[{counter} + {}] }}",
                number % 5
            )),
            8 => self.line(format!("if {value} > {total} {{ break }}")),
            9 => self.line(format!("if {sequence}.contains({value}) {{ {total} -= {item} }}")),
            10 => self.line(format!("if {counter} == {number} {{ {sequence} = {} }}", walk.sequences[2])),
            11 | 12 => {
                let wraps = self.dice.one_of(["+ 2147483644", "* 1000000000", "- 2147483647 - 4"]);
                self.line(format!("if ({counter} & 7) {wraps} {test} 0 {{ {total} += {item} }}"))
            }
            _ => self.statement(),
        }
    }

    fn item(&mut self, Walk { counter, base, sequences, is_straight, .. }: &Walk) -> String {
        let index = match self.dice.within(..if *is_straight { 16 } else { 22 }) {
            0..12 => counter.clone(),
            12 | 13 => format!("{counter} - 1"),
            14 => format!("{counter} + 1"),
            15 => self.dice.one_of([format!("{counter} + {base}"), "3".into()]),
            16 => format!("2 * {counter} - {base}"),
            17 => format!("{} - {counter}", self.dice.one_of([3, 7, 8, 16])),
            18 => format!("{counter} / 2"),
            19 => format!("({counter} - {base}) % {}", self.dice.one_of([4, 5, 9])),
            20 => format!("({counter} * 3) & {}", self.dice.one_of([3, 7, 15])),
            _ => base.clone(),
        };
        format!("{}[{index}]", self.dice.pick(sequences).cloned().unwrap_or_default())
    }

    fn of_items(&mut self, walk: &Walk, depth: u32) -> String {
        let (is_int, name) = (walk.item == Type::INT, self.types.name(walk.item));
        if depth == 0 || self.dice.percent(20) {
            return match self.dice.within(..8) {
                0 => format!("{name}({})", walk.counter),
                1 => format!("{name}({})", walk.base),
                _ => self.item(walk),
            };
        }
        let (a, b, constant) = (self.of_items(walk, depth - 1), self.of_items(walk, 0), self.constant(walk.item));
        match self.dice.within(..15) {
            12 => format!("{name}({a} {} {b})", self.comparison(walk.item)),
            13 | 14 => {
                let helper = self.new_name("helper");
                let body = self.dice.one_of([
                    "return a - b",
                    "let c = b * b; return c + a",
                    "if a < b { return b }; return a / b",
                ]);
                self.top_level += &format!("query {helper}(a: {name}, b: {name}) -> {name} {{ {body} }}\n");
                format!("({} - {helper}({a}, {b}))", self.item(walk))
            }
            0..3 => format!("({a} {} {b})", self.dice.one_of(["+", "-", "*"])),
            3 if is_int => format!("({a} {} {b})", self.dice.one_of(["&", "|", "^"])),
            3 => format!("({a} / {b})"),
            4 if is_int => {
                format!("({a} {} {})", self.dice.one_of(["<<", ">>"]), self.dice.one_of(["1", "31", &walk.base]))
            }
            4 => format!("{}({a})", self.dice.one_of(["floor", "ceil", "sqrt"])),
            5 => format!("{}({a})", self.dice.one_of(["abs", "-"])),
            6 => format!("{}({a}, {b})", self.dice.one_of(["min", "max"])),
            7 => format!("clamp({a}, {b}, {constant})"),
            8 => format!("({a} {} {b} ? {constant} : {b})", self.comparison(walk.item)),
            9 => format!("{name}({}({a}))", if is_int { "float" } else { "int" }),
            10 if !is_int => format!("lerp({a}, {b}, {constant})"),
            _ => format!("({a} + {constant})"),
        }
    }
}
