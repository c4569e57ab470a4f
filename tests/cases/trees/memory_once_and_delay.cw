//$ --dt 0.1
var alarm = -1

action job(what: name, length: int) { print("{what} {frame()}"); wait frames(length) }

tree Errands() {
  reactive selector {
    reactive sequence { check frame() == alarm; keep_running }
    repeat(2) { memory sequence { do job("wash", 1); do job("dry", 2); do job("fold", 0) } }
  }
}

// A run that is halted is not the one time, and a failure is remembered as a success is.
tree Greeter() {
  repeat(3) {
    sequence {
      always_succeed { timeout(frame() == alarm ? 0.05 : 9.0) { once { do job("greets", 2) } } }
      invert { once { always_fail { do job("trips", 0) } } }
    }
  }
}

tree Late() {
  sequence {
    delay(0) { do job("now", 0) }
    delay(double(0.3)) { do job("later", 1) }
    delay(double(0.1)) { fail }
  }
}

script Main {
  on Start {
    alarm = 3
    wait Errands()
    //> wash 1
    //> dry 2
    //> dry 4
    //> fold 6
    //> wash 7
    //> dry 8
    //> fold 10

    // It forgets when the outermost tree is halted.
    race { track { wait Errands() }; track { wait frames(2) } }
    //> wash 10
    //> dry 11
    race { track { wait Errands() }; track { } }
    //> wash 12

    alarm = 12
    wait Greeter()
    //> greets 12
    //> trips 13
    //> greets 14
    print(frame()) //> 17
    wait Greeter()
    //> greets 17
    //> trips 19
    print(frame()) //> 21

    let ok = wait Late()
    //> now 21
    //> later 24
    print("{ok} {frame()}") //> false 26
  }
}
