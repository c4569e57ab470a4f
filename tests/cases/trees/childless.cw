tree Show(level: int) {
  sequence {
    parallel { }
    do print("parallel")
    invert { parallel(successes: level) { } }
    do print("out of reach")
    reactive sequence { }
    invert { reactive selector { } }
    do print("reactive")
    invert { reactive match level { } }
    invert { random selector { } }
    memory sequence { }
    timeout(1) { sequence { parallel { }; do frames(1) } }
  }
}

script Main { on Start { let ok = wait Show(1); print(ok) } }
//> parallel
//> out of reach
//> reactive
//> true
