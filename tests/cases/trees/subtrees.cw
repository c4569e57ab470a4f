action type Combat(target: object, ref hits: int) -> bool

tree Count(who: name, step: int) {
  var count = 0
  repeat(2) { do { count += step; print("{who} {count} at {frame()}") } }
}
tree Pair() { parallel { do Count("a", 1); repeat(2) { do Count("b", 10) } } }

tree Greet(who: name) { sequence { once { do print("{who} greets") }; cooldown(99) { do print("{who} waves") } } }
tree Patient() { repeat(2) { sequence { always_succeed { do Greet("a") }; always_succeed { do Greet("b") } } } }

tree Bite(target: object, ref hits: int) : Combat {
  var bites = 0
  repeat(3) {
    do { defer { print("bite {bites} over {frame()}") }; bites += 1; hits += 1; wait frames(1) }
  }
}
tree Roar(target: object, ref hits: int) : Combat { once { do print("roars at {target}") } }
action Hide(target: object, ref hits: int) -> bool : Combat { hits = -1; wait frames(1); return false }

var style: Combat
tree Core(last: int, ref hits: int) { reactive sequence { check frame() <= last; do style(@hero, ref hits) } }
tree Twice(ref hits: int) { repeat(2) { sequence { do style(@hero, ref hits); do style(@guide, ref hits) } } }

script Main {
  on Start {
    // Each use has its own variables, which start afresh with it.
    wait Pair()
    //> a 1 at 1
    //> b 10 at 1
    //> a 2 at 2
    //> b 20 at 2
    //> b 10 at 3
    //> b 20 at 4

    // Each use has its own memory, which outlasts it.
    wait Patient()
    //> a greets
    //> a waves
    //> b greets
    //> b waves

    // The value is read as the node starts, and a halt reaches into the tree that it held.
    var hits = 0
    var ok = true
    style = Bite
    together { track { ok = wait Core(7, ref hits) }; track { style = Hide } }
    //> bite 1 over 6
    //> bite 2 over 8
    print("{ok} {hits}") //> false 2
    ok = wait Core(99, ref hits)
    print("{ok} {hits} {frame()}") //> false -1 9

    style = Roar
    ok = wait Twice(ref hits)
    //> roars at hero
    //> roars at guide
    print("{ok} {frame()}") //> true 10
    style = none
    ok = wait Twice(ref hits)
    print("{ok} {frame()}") //> false 10
  }
}
