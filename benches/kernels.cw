// Work that is nearly all script code, to time text against the graph that it converts to.

script Mandelbrot {
  on Start {
    var inside = 0
    for row in 0..800 {
      for column in 0..800 {
        let cr = double(column) / 400 - 1.5
        let ci = double(row) / 400 - 1
        var zr: double = 0
        var zi: double = 0
        var steps = 0
        while steps < 100 && zr * zr + zi * zi <= 4 {
          let next = zr * zr - zi * zi + cr
          zi = 2 * zr * zi + ci
          zr = next
          steps += 1
        }
        if steps == 100 { inside += 1 }
      }
    }
    print(inside)
  }
}

script Sieve {
  var crossed: [bool; 100001]

  on Start {
    var primes = 0
    for _round in 0..400 {
      crossed.fill(false)
      for n in 2..=100000 {
        if crossed[n] { continue }
        primes += 1
        for multiple in 2 * n..=100000 step n { crossed[multiple] = true }
      }
    }
    print(primes)
  }
}

query fibonacci(n: int) -> int {
  if n < 2 { return n }
  return fibonacci(n - 1) + fibonacci(n - 2)
}

script Recursion {
  on Start { print(fibonacci(37)) }
}

enum Phase { Idle, Chase, Strike, Rest }

script Machine {
  var phase = Phase.Idle
  var strikes = 0

  fn roll() -> int { return random_int(0, 10) }

  on Start {
    for _step in 0..10000000 {
      match phase {
        Phase.Idle => if roll() < 3 { phase = Phase.Chase }
        Phase.Chase => phase = roll() < 5 ? Phase.Strike : Phase.Idle
        Phase.Strike => { strikes += roll(); phase = Phase.Rest }
        Phase.Rest => phase = Phase.Idle
      }
    }
    print(strikes)
  }
}
