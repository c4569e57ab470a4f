//! Parsing what a scene places on an object, such as `Pot(armour: 2); Glow`.

use super::parser::{Parsed, Parser};
use crate::assets::Placed;
use crate::graph::Placement;

impl Parser<'_> {
    pub(super) fn placements(&mut self, placed: &Placed) -> Parsed<()> {
        while !self.at_end() {
            if !self.eat(";") && !self.eat(",") {
                let (script, args) = (self.name("a script's name")?, self.optional_arguments()?);
                let (on, other_fields) = (placed.on.clone(), placed.other_fields.clone());
                self.graph.placements.push(Placement { on, script, args, other_fields });
            }
        }
        Ok(())
    }
}
