// The host posts an event and runs the queue, again and again.

script Main {
  var total = 0
  on Damaged(amount) { total += amount }
  on Tick {
    report(total)
    total = 0
  }
}
