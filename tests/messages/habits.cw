event Ping(n: int)
fn rust() { let mut y = 1; print(y) }
fn c() { for (var i = 0; i < 3; i++) { print(i) } }
fn python(a: bool, b: bool) {
  if not a { }
  if a { } elif b { }
}
fn typescript(a: int): int { return .5 }
fn path() { emit Ping(1) to @level/gate }
script Door {
  var hp = 3
  on Start {
    wait(1)
    wait second(1)
    emit Ping(1) on @gate
    }
    print(hp)
  }
  on Ping(n) if n > 0 { }
  on Update { print(hp) }
}
script Main { }
