//$ --budget 1000
var table = [7; 2560]
var few: list<int, 100000> = [1, 2]
var copies = 0
var searches = 0
var row: [float; 100]
var texts = 0
query first(items: [int; 2560]) -> int { return items[0] }
query dig(depth: int) -> int {
  var room: [int; 100000]
  room[depth] = 1
  return dig(depth + 1) + room[0]   //! fault stack
}

script Main {
  on Start {
    while true {
      let _copy = table             //! fault budget
      copies += 1
    }
  }
  // Passing by address, and a large list that is nearly empty, cost nothing extra.
  on Start { while !few.contains(first(table)) { searches += 1 } }  //! fault budget
  on Start { print(dig(0)) }
  on Start { while "{row}" != "" { texts += 1 } }  //! fault budget
  on Start { print("{copies} {searches} {texts}") }  //> 90 1000 9
}
