event Opened(door: object)
enum Rune { Red, Blue }
enum Nothing { }
struct Loot { count: int }
const LOOP = LOOP + 1
param stray: int
native fn play(target: object, anim: name)
fn play() { }

script Door {
  param door: object
  var early = late
  var late = 1
  embed again = Door(door)
  on Opened(door) { }
  on Opened(dor) { }
  on Opend { }
}

fn mistakes(loot: Loot, bag: list<int, 4>, size: flaot) {
  let health = 3
  print(helth)
  print(Red)
  print(Rune.Blu)
  print(loot.cuont)
  print(bag.lenght())
  plya(self, "open")
  Opened(self)
  print(self.late)
}
script Main { }
