enum Mood { Calm, Wary, Angry }
var mood = Mood.Calm
var rooms: list<name, 4> = ["hall", "attic"]

action job(what: name, length: int) {
  print("{what} begins {frame()}")
  defer { print("{what} over {frame()}") }
  wait frames(length)
}

tree Sweep() { for room in rooms { sequence { do frames(1); do print("{room} {frame()}") } } }
tree Below(limit: int, xs: [int; 3]) { for x in xs { sequence { do print(x); check x < limit } } }

tree Steady() { match mood { Mood.Calm, Mood.Wary => do job("rest", 2); Mood.Angry => fail } }
tree Door(key: name) { match key { "gold" => succeed; "iron" => do frames(1) } }
tree Fickle() {
  reactive match mood { Mood.Calm, Mood.Wary => do job("rest", 9); _ => do job("rage", 2) }
}
tree Until(last: int) { reactive match frame() <= last { true => do job("hold", 9) } }

script Main {
  on Start {
    // An item is read when its turn comes, and keeps its value until the next.
    together { track { wait Sweep() }; track { rooms[0] = "porch"; rooms[1] = "loft"; rooms.push("shed") } }
    //> hall 2
    //> loft 3
    //> shed 4
    rooms.clear()
    var ok = wait Sweep()
    print("{ok} {frame()}") //> true 4
    ok = wait Below(5, [1, 7, 2])
    //> 1
    //> 7
    print(ok) //> false

    together { track { ok = wait Steady() }; track { mood = Mood.Angry } }
    //> rest begins 4
    //> rest over 6
    print(ok) //> true
    ok = wait Steady()
    print(ok) //> false
    ok = wait Door("iron")
    print("{ok} {frame()}") //> true 7
    ok = wait Door("wood")
    print(ok) //> false

    // Another value of the same arm changes nothing.
    mood = Mood.Calm
    together {
      track { wait frames(1); mood = Mood.Wary; wait frames(1); mood = Mood.Angry }
      track { ok = wait Fickle() }
    }
    //> rest begins 7
    //> rage begins 9
    //> rest over 9
    //> rage over 11
    print(ok) //> true
    ok = wait Until(12)
    //> hold begins 11
    //> hold over 13
    print(ok) //> false
  }
}
