//$ --dt 0.1
var calls = 0
fn two() -> int { calls += 1; return 2 }

script Sleeper {
  param frames: int
  on Start { wait frames(frames); print("{self} by frames at {frame()}") }
  on Start { wait seconds(0.3); print("{self} by seconds at {frame()}") }
  on Stop { print("{self} stops") }
}

script Main {
  var rows = [[1, 2], [3, 4]]
  on Start {
    spawn Sleeper(3) on @b; spawn Sleeper(0) on @a; spawn Sleeper(3) on @c
    wait frames(0); wait seconds(-1)
    var text = "sum"
    var sum = 0
    //> a by frames at 1
    for row in 0..two() {
      for item in rows[row] { sum += item; if item == 2 { despawn @c }; wait frames(1) }
    }
    //> c stops
    //> b by frames at 4
    //> b by seconds at 4
    //> a by seconds at 4
    print("{text} {sum} at {frame()} after {calls}")  //> sum 10 at 5 after 1
  }
}
