var tries: list<int, 4>
var wins: [int; 4]
var heavy = 3.0

fn attempt(id: int) -> bool { tries.push(id); return false }
fn weigh() -> float { print("weighs"); return 1.0 }

tree Pick() {
  random selector {
    weight(heavy) { do { wins[0] += 1 } }
    do { wins[1] += 1 }
    weight(0) { do { wins[2] += 1 } }
    weight(0.5) { do { wins[3] += 1 } }
  }
}

// After a failure the others keep their proportions.
tree SecondPick() {
  random selector { weight(50) { fail }; weight(4) { do { wins[0] += 1 } }; do { wins[1] += 1 } }
}

tree AllFail() {
  random selector { do attempt(1); weight(9) { do attempt(2) }; weight(-1) { do attempt(3) }; do attempt(4) }
}

tree NoneToTry() { random selector { weight(0) { succeed } } }

tree Slow() {
  random selector {
    weight(weigh()) { always_fail { do { print("begins {frame()}"); wait frames(2) } } }
    always_fail { do { print("begins {frame()}"); wait frames(2) } }
  }
}

// The margin is over four standard deviations.
query near(count: int, expected: int) -> bool { return abs(count - expected) < 200 }

script Main {
  on Start {
    for _ in 0..9000 { wait Pick() }
    print("{near(wins[0], 6000)} {near(wins[1], 2000)} {wins[2]} {near(wins[3], 1000)}") //> true true 0 true

    wins.fill(0)
    for _ in 0..9000 { wait SecondPick() }
    print("{near(wins[0], 7200)} {wins[0] + wins[1]}") //> true 9000

    var each_once = true
    for _ in 0..100 {
      tries.clear()
      let ok = wait AllFail()
      each_once = each_once && !ok && tries.len() == 3 && tries.contains(1) && tries.contains(2) && tries.contains(4)
    }
    print(each_once) //> true

    let any = wait NoneToTry()
    print(any) //> false

    let slow = wait Slow()
    //> weighs
    //> begins 1
    //> begins 3
    print("{slow} {frame()}") //> false 5
  }
}
