//! Handlers that each work one assumption of the optimiser, since ordinary statements seldom meet them.

use super::Generator;
use crate::ir::Type;

impl Generator {
    /// The whole body of a handler.
    pub(super) fn drill(&mut self) {
        self.fuel = 12;
        match self.dice.within(..8) {
            0 | 1 => self.shared_variables(),
            2 => self.wrapping_tests(),
            3 => self.vector_sweep(),
            _ => _ = self.array_loop(),
        }
    }

    /// A loop in which one variable has several names: itself, `ref`s to it, and copies that must not follow it.
    fn shared_variables(&mut self) {
        let ty = self.dice.one_of([Type::INT, Type::INT, Type::LONG, Type::DOUBLE]);
        let [global, local, other, helper, user] = ["g", "v", "v", "helper", "share"].map(|name| self.new_name(name));
        let (name, [first, second, third]) = (self.types.name(ty), [(); 3].map(|()| self.dice.within(1..9)));
        let body = self.dice.one_of([
            "to += by; to *= by; return by".into(),
            "to += 1; return by - to".into(),
            format!("{global} += by; to -= 3; return by + {global}"),
            // With a loop, it stays a call.
            format!("for i in 0..2 {{ to += by; {global} += 1 }}; return by"),
        ]);
        self.top_level += &format!(
            "var {global}: {name} = {first}\nfn {helper}(ref to: {name}, by: {name}) -> {name} {{ {body} }}\n"
        );
        self.line(format!("var {local}: {name} = {second}"));
        self.line(format!("var {other}: {name} = {third}"));
        let names = [global.clone(), local, other];
        if self.dice.percent(50) {
            self.passes_over(&names, &helper);
        } else {
            let [a, b] = [(); 2].map(|()| self.dice.pick(&names[..2]).cloned().unwrap_or_default());
            self.line(format!("{user}(ref {a}, ref {b})"));
            self.declaration(super::Body::default(), |this| {
                this.block(&format!("fn {user}(ref a: {name}, ref b: {name})"), |this| {
                    this.passes_over(&[global, "a".into(), "b".into()], &helper)
                })
            });
        }
        self.show(&names);
    }

    fn passes_over(&mut self, names: &[String; 3], helper: &str) {
        let counter = self.new_name("i");
        self.block(&format!("for {counter} in 0..3"), |this| {
            for _ in 0..this.dice.within(1..=3) {
                let [a, b, c] = [(); 3].map(|()| this.dice.pick(names).cloned().unwrap_or_default());
                let line = match this.dice.within(..7) {
                    0 => format!("{helper}(ref {a}, {a})"),
                    1 => format!("{c} += {b} - {helper}(ref {a}, {b})"),
                    2 => format!("{c} += {helper}(ref {a}, {helper}(ref {b}, {c}))"),
                    _ => format!("{a} += {b} + {counter}"),
                };
                this.line(line);
            }
        });
    }

    /// Tests that would be sure if integers did not wrap.
    fn wrapping_tests(&mut self) {
        let (ty, counter) = (self.dice.one_of([Type::INT, Type::LONG]), self.new_name("i"));
        let (name, largest) = (self.types.name(ty), if ty == Type::INT { i32::MAX.into() } else { i64::MAX });
        self.block(&format!("for {counter} in {name}(0)..6"), |this| {
            for _ in 0..3 {
                let wraps = this.dice.one_of([
                    format!("+ {}", largest - 3),
                    format!("* {}", largest / 3),
                    format!("- {largest} - 4"),
                    format!("<< {}", largest.ilog2() - 1),
                ]);
                let (test, mask) = (this.comparison(ty), this.dice.one_of(["", " & 7", " % 5"]));
                this.line(format!("if (({counter}{mask}) {wraps}) {test} 0 {{ print({counter}) }}"));
            }
        });
    }

    /// With axes of unlike sizes, the order of a sum shows.
    fn vector_sweep(&mut self) {
        let [table, a, b] = ["vectors", "a", "b"].map(|name| self.new_name(name));
        let vectors = self.several(3, 4, |this| this.constant(Type::VEC3));
        self.top_level += &format!("var {table} = [vec3(0.1, 700.3, -700.7), {}]\n", vectors.join(", "));
        let (of_two, of_one) =
            (self.dice.one_of(["dot", "dot", "distance", "cross"]), self.dice.one_of(["length", "normalize"]));
        self.block(&format!("for {a} in {table}"), |this| {
            this.block(&format!("for {b} in {table}"), |this| {
                this.line(format!("print(\"{{{of_two}({a}, {b})}} {{{of_one}({a} - {b})}}\")"))
            })
        });
    }
}
