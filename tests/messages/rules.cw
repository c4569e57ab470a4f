var count = 0
query peek() -> int { count += 1; return count }
fn nap() { wait frames(1) }

script Counter {
  param limit: int
  var total = 0
  event Reached()
  fn bump() { limit += 1; emit Reached() to self }
}

script Main {
  var size = 3
  embed runes = Counter(limit: size)
  on Tick where random() < 0.5 { wait frames(1) }
  on Start {
    let x = 1
    x = 2
    runes.total = 0
    Counter(@hero).bump()
    emit Tick(0.1)
  }
}
