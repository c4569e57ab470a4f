const LIMIT = 100000

script Main {
  var crossed: [bool; LIMIT + 1]

  on Tick {
    crossed.fill(false)
    var primes = 0
    for n in 2..=LIMIT {
      if crossed[n] { continue }
      primes += 1
      for multiple in 2 * n..=LIMIT step n { crossed[multiple] = true }
    }
    report(primes)
  }
}
