//! Parsing what a scene places on an object, such as `Pot(armour: 2); Glow`.

use super::parser::{Parsed, Parser};
use crate::graph::Placement;
use cuewire_runtime::internal::manifest::Address;

impl Parser<'_> {
    pub(super) fn placements(&mut self, on: &Address) -> Parsed<()> {
        while !self.at_end() {
            if !self.eat(";") && !self.eat(",") {
                let (script, args) = (self.name("a script's name")?, self.optional_arguments()?);
                self.graph.placements.push(Placement { on: on.clone(), script, args });
            }
        }
        Ok(())
    }
}
