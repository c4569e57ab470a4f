script Main {
  on Tick {
    var sum = 0
    for i in 0..10000 { sum = add(sum, i) }
    report(sum)
  }
}
