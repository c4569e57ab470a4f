// The wait is itself the loop's back edge, and the local is read only at the loop's head.
var passes = 0
fn pause() -> double { passes += 1; return passes > 3 ? 0 : 0.01 }

script Main {
  on Start {
    var limit = 3
    while passes < limit { wait seconds(pause()) }
    print("{passes} {frame()}")   //> 3 4
  }
  on Start { var _other = [7, 7, 7, 7]; wait frames(1); _other.fill(frame()) }
}
