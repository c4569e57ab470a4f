//! A script with enough instances, and different enough keys, for events to find them through an index.

use super::Generator;
use crate::ir::Type;

/// A scenario knows the script and its event by their names.
pub(in crate::fuzz) const CALL: &str = "Call";
pub(in crate::fuzz) const CROWD: &str = "Crowd";
pub(in crate::fuzz) const CROWD_INSTANCES: u32 = 64;

impl Generator {
    /// The host spawns the instances, despawns them and changes their params.
    pub(super) fn crowd(&mut self) {
        let ty = self.types.name(self.dice.one_of([Type::INT, Type::LONG]));
        let (test, also) = (self.dice.one_of(["key == code", "code == key"]), self.dice.one_of(["", " && turn != 2"]));
        let head = match self.dice.percent(70) {
            true => format!("where {test}{also} {{"),
            false => format!("{{ if !({test}{also}) {{ return }};"),
        };
        let listener = match self.takes_time {
            true => {
                format!("  on Start {{ while true {{ wait for Call(key) where {test}; print(\"{{self}} woke\") }} }}\n")
            }
            false => String::new(),
        };
        self.top_level += &format!(
            "event Call(turn: int, key: {ty})
script {CROWD} {{
  param code: {ty}
  var heard = 0
  on Call(turn, key) {head} heard += turn; print(\"{{self}} {{code}} {{heard}}\") }}
  on Call(turn, key) where key == code + 1 {{ if turn % 16 == {} {{ despawn }} }}
{listener}}}
",
            self.dice.within(..4)
        );
    }
}
