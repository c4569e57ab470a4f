// Each sentry sleeps for 1 to 15 frames' worth of seconds at a time, so one in eight is resumed in a frame.

var total = 0

script Sentry {
  param first: int

  on Start {
    var pause = first
    while true {
      wait seconds(double(1 + pause) / 32)
      total += pause
      pause = (pause + 4) % 15
    }
  }
}

script Main {
  on Start { for _ in 0..10_000 { spawn Sentry(next_random(15)) } }
  on Tick {
    report(total)
    total = 0
  }
}
