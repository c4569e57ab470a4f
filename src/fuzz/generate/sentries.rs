//! Scripts whose trees can rest: their guards read only their own variables, which other handlers change now and then.

use super::Generator;

const CHANGES: [&str; 4] =
    ["level += 1", "raise(ref level)", "marks.clear(); level += 1", "for i in 0..2 { seen[i] += i }"];
const GUARDS: [&str; 6] =
    ["level % 2 == 0", "level % 3 == 1", "seen[1] % 2 == 1", "is_alert()", "marks.len() > 0", "level > limit"];

impl Generator {
    /// The host spawns it.
    pub(super) fn sentry(&mut self) {
        let (name, tree) = (self.new_name("Sentry"), self.sentry_node(0));
        let [often, later] = [(); 2].map(|()| self.dice.one_of(CHANGES));
        let [period, pause] = [(); 2].map(|()| self.dice.within(3..9));
        self.top_level += &format!(
            "script {name} {{\n  param limit = 1\n  var level = 0\n  var seen = [0, 0]\n  var marks: list<int, 2> = [1]
  query is_alert() -> bool {{ return level + limit > 2 }}\n  fn raise(ref count: int) {{ count += 1 }}
  tree Watch() {{\nrepeat {{\nalways_succeed {{\n{tree}}}\n}}\n  }}\n  on Start {{ wait Watch() }}
  on Tick where frame() % {period} == 0 {{ {often} }}\n  on Start {{ wait frames({pause}); {later} }}\n}}\n"
        );
    }

    fn sentry_node(&mut self, depth: u32) -> String {
        let (guard, mark) = (self.dice.one_of(GUARDS), self.new_name("at"));
        let (head, first) = match self.dice.within(if depth == 0 { 0..4 } else { depth.min(11)..12 }) {
            0 => ("reactive selector".into(), self.sentry_node(depth + 3)),
            1 => (
                "reactive selector".into(),
                format!("reactive sequence {{\ncheck {guard}\n{}}}\n", self.sentry_node(8)),
            ),
            2 => ("reactive selector".into(), format!("cooldown(0.1) {{ do print(\"{mark}\") }}\n")),
            3..5 => ("reactive sequence".into(), format!("check {guard}\n")),
            5..7 => ("sequence".into(), format!("check {guard}\n")),
            7 => (format!("timeout({})", self.dice.one_of([0.05, 0.1])), String::new()),
            _ => {
                let wait =
                    self.dice.one_of(["frames(3)", "frames(7)", "seconds(0.2)", "for Tick where frame() % 4 == 0"]);
                return format!("do {{ print(\"{mark}\"); defer {{ print(frame()) }}; wait {wait} }}\n");
            }
        };
        format!("{head} {{\n{first}{}}}\n", self.sentry_node(depth + 1))
    }
}
