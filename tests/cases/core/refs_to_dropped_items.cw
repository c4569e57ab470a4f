// A `ref` to an item keeps its value when the list gets too short for it, however that happens.

struct Bag { weight: int, labels: list<string<8>, 2> }

var short: list<int, 2>
var bag: Bag
var bags: list<Bag, 2>

/// Leaves bytes on the stack that are no valid string.
fn litter() -> int {
  var junk = [-1; 64]
  junk[frame()] = 0
  return junk[9]
}

fn empty_short(ref item: int) {
  var none_left: list<int, 2>
  short = none_left
  print(item)
}

fn empty_bag(ref label: string<8>) {
  bag = Bag(frame(), [])
  print(label)
  bag = Bag()
  print(label)
}

fn drop_first(ref label: string<8>) {
  bags.remove_at(0)
  print(label)
}

script Main {
  on Start {
    litter()
    short = [4, 5]
    empty_short(ref short[1])              //> 5
    bag.labels = ["axe", "rope"]
    litter()
    empty_bag(ref bag.labels[1])           //> rope
                                           //> rope
    bags.push(Bag(1, ["a", "kept"]))
    bags.push(Bag(2, ["b"]))
    drop_first(ref bags[0].labels[1])      //> kept
    print(bags)                            //> [Bag(weight: 2, labels: [b])]
  }
}
