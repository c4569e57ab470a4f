// A child that can never be reached may still hold waits, and nodes with room of their own.
event Ping()

tree Timer() { reactive selector { succeed; do frames(frame()) } }
tree Listener() { reactive sequence { fail; reactive selector { do { wait for Ping } } } }

native action walk() -> bool
action type Style(ref out: int) -> bool
action Listen(ref out: int) -> bool : Style { wait for Ping; return frame() > 1 }
var style: Style
tree Injected() {
  var own = 0
  sequence { do walk(); reactive sequence { invert { succeed } }; do style(ref own) }
}

script Main {
  on Start {
    var ok = wait Timer()
    print(ok) //> true
    ok = wait Listener()
    print(ok) //> false
    ok = wait Injected() //> [host] walk()
    print(ok) //> false
  }
}
