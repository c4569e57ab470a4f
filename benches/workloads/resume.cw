// Every sentry is resumed in every frame, with two locals alive across the wait.

var total = 0

script Sentry {
  param stride: int

  on Start {
    while true {
      var walked = 0
      for leg in 0..3 {
        wait frames(1)
        walked += stride + leg
      }
      total += walked
    }
  }
}

script Main {
  on Start { for i in 0..10_000 { spawn Sentry(i % 7) } }
  on Tick {
    report(total)
    total = 0
  }
}
