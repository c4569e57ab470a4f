// An influence map: each turn, every cell becomes a weighted mean of itself and its neighbours. The grid has a border.

const SIDE = 66

script Main {
  var sources: [int; SIDE * SIDE]
  var map: [int; SIDE * SIDE]
  var next: [int; SIDE * SIDE]

  on Start {
    for cell in 0..sources.len() { sources[cell] = next_random(100000) }
  }

  on Tick {
    map = sources
    for _turn in 0..100 {
      for y in 1..SIDE - 1 {
        for x in 1..SIDE - 1 {
          let cell = y * SIDE + x
          next[cell] = (4 * map[cell] + map[cell - 1] + map[cell + 1] + map[cell - SIDE] + map[cell + SIDE]) >> 3
        }
      }
      map = next
    }
    var total = 0
    for value in map { total += value }
    report(total)
  }
}
