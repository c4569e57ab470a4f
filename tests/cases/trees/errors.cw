action type Combat(target: object) -> bool
fn roll() -> bool { return random() < 0.5 }

script Guard {
  var alert = false
  tree Watch() { check alert }
  tree Doze() { check asleep } //! error
}
tree Outside() { check alert } //! error

tree TooFew() : Combat { succeed } //! error
tree WrongType(target: int) : Combat { succeed } //! error
tree Unmarked(target: object) { succeed }
tree Core(style: Combat) { do style(3) } //! error
tree Injects() { do Core(Unmarked) } //! error

tree Itself() { sequence { succeed; do Itself() } } //! error
tree Ping() { do Pong() } //! error
tree Pong() { do Ping() }
tree Through(target: object) : Combat { do chosen(target) } //! error
var chosen: Combat

tree Impure() { check roll() } //! error
tree Waits() { check Unmarked(self) } //! error
tree NoCondition() { check 3 } //! error

tree NoChild() { invert { } } //! error
tree TwoChildren() { timeout(1) { succeed; fail } } //! error
tree NoNode() { } //! error
tree TwoNodes() { succeed; fail } //! error

tree Returns() { do { return } } //! error
tree ReturnsResult() { do { if frame() > 1 { return false } } } //! error

script Main { }
