// A child that can never be reached may still hold waits, and nodes with room of their own.
event Ping()

tree Timer() { reactive selector { succeed; do frames(frame()) } }
tree Listener() { reactive sequence { fail; reactive selector { do { wait for Ping } } } }

script Main {
  on Start {
    var ok = wait Timer()
    print(ok) //> true
    ok = wait Listener()
    print(ok) //> false
  }
}
