action type Style(target: object) -> bool
fn noisy() -> bool { return true }
tree Fine() { succeed }
tree Empty() { }
tree Two() { succeed; fail }
tree Late() { succeed; var n = 0 }
tree Crowded() { invert { succeed; fail } }
tree Misspelt() { sequnce { succeed } }
tree Habits() { selector { if true { succeed }; noisy(); fallback { succeed }; weight(2) { fail } } }
tree Counts() { for i in 0..3 { succeed } }
tree Impure() { sequence { check noisy(); check Fine(); check ammo > 0 } }
tree Leaves() { do { return } }
tree Arguments() { sequence { timeout { succeed }; parallel(successes: 3) { fail }; invert(1) { fail } } }
tree Again() { do Again() }
tree Wrong(target: int) : Style { succeed }
tree Gives() -> int { succeed }
script Main { on Start { Fine() } }
tree Braces() { match 1 { 1 => { succeed } } }
tree Shuffled() { random sequence { succeed } }
tree Bare() { repeat 3 { succeed } }
tree Breaks() { for _ in [1, 2] { do { break } } }
tree Inner() { sequence { var x = 1; check x > 0 } }
