native fn play(target: object, anim: name)
fn dive() { dive() }

script Lock {
  var pins = [1, 2, 3]
  on Start { print(pins[frame() + 4]) }
}

script Main {
  embed lock = Lock()
  var bag: list<int, 1>
  on Start {
    for i in 0..3 { bag.push(10 / (i - i)) }
    let short: string<2> = "{frame()}ö"
    play(none, "spin")
    assert(short == "", "it is {short}")
    print(Lock(@nowhere).pins)
  }
  on Start { dive() }
}
