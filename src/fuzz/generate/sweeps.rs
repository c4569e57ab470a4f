//! Loops that put every pair of some edge values through a few operators.
//!
//! Many bugs show for one pair of operands only, and an ordinary expression meets few pairs.

use super::expressions::COMPARISONS;
use super::types::NUMBERS;
use super::{Generator, Variable};
use crate::ir::Type;

impl Generator {
    /// The whole body of a handler.
    pub(super) fn sweep(&mut self) {
        let ty = self.dice.one_of(NUMBERS);
        let edges: Vec<String> = self.several(5, 8, |this| this.dice.edge(ty).source());
        let (table, names) = (self.new_name("edges"), [self.new_name("a"), self.new_name("b")]);
        self.top_level += &format!("var {table} = [{}]\n", edges.join(", "));
        let operands = names.clone().map(|name| Variable { name, ty, is_mutable: false });
        (self.body.locals, self.body.sees_only_locals, self.fuel) = (operands.into(), true, 20);
        self.block(&format!("for {} in {table}", names[0]), |this| {
            this.block(&format!("for {} in {table}", names[1]), |this| {
                for _ in 0..4 {
                    let result = this.on_pair(ty, &names).unwrap_or_default();
                    this.line(format!("print({result})"));
                }
            });
        });
    }

    fn on_pair(&mut self, ty: Type, [a, b]: &[String; 2]) -> Option<String> {
        match self.dice.within(..10) {
            0..3 => self.operation(ty).map(|(operator, _)| format!("({a} {operator} {b})")),
            3 => Some(format!("[{}]", COMPARISONS.map(|test| format!("{a} {test} {b}")).join(", "))),
            4 if ty.is_integer() => Some(format!("(({b} != 0) ? ({a} {} {b}) : {a})", self.dice.one_of(["/", "%"]))),
            4..8 => self.shallow(|this| this.number(ty)),
            _ => {
                let result = self.dice.one_of([ty, ty, Type::BOOL, Type::INT, Type::FLOAT]);
                Some(self.deeper(|this| this.varying(result)))
            }
        }
    }
}
