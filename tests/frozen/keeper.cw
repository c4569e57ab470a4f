// The scripts of the frozen save game and recording, and of the tests that patch them.
enum Rune { Red, Green, Blue }
struct Item { kind: name, count: int = 1, owner: object, rune: Rune }
native action walk(to: object) -> bool

script Lock {
  saved var turns = 0
  saved state
  state Shut { on Tick { turns += 1; go Open } }
  state Open { on Enter { print("open after {turns}") } }
}

script Main {
  embed lock = Lock()
  saved var visits = 0
  saved var title: string<12>
  saved var bag: list<Item, 3>
  saved var at: vec3
  saved var grid: [[double; 2]; 1]
  saved var score: long
  saved var brave = false

  on Start {
    visits += 1
    print("{visits} {title} {bag} {at} {grid} {score} {brave}")
    wait walk(@"hall/door")
    title = "größe \"x\""
    bag = [Item("key", 2, @"hall/door", Rune.Blue), Item(kind: "coin", owner: none, rune: Rune.Red)]
    at = vec3(1, -0.5, 1 / float(visits - 1))
    grid = [[0.1, 2]]
    score = 9007199254740993
    brave = true
  }
}
