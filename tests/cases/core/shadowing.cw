event Tick(beat: int)
enum Side { Left, Right }
var length = 2
query min(a: int, b: int) -> int { return 42 }

script Main {
  on Start {
    let Side = Side.Right
    let event = 1; let state = 2; let name = 3; let ref = 4; let step = 5; let to = @main
    { let event = event + 10; print(event) }             //> 11
    print("{Side} {length(vec3(0, 0, length))} {min(1, 2)}")  //> Right 2.0 42
    emit Tick(event + state +
      name + ref,) to to
    if step > 5 { print("no") }
    else
    { print("yes") }                                     //> yes
  }
  on Tick(beat)
    where beat > 0
  { print(beat) }                                        //> 10
}
