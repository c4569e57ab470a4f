// Shots come and go in one list, and the last 32 different things that they hit are kept in order in another.

const TURNS = 2000

struct Shot { target: int, distance: int, speed: int }

script Main {
  var rolls: [int; TURNS * 8]
  var shots: list<Shot, 1024>
  var recent: list<int, 32>

  on Start {
    for i in 0..rolls.len() { rolls[i] = next_random(200) }
  }

  on Tick {
    shots.clear()
    recent.clear()
    var fresh_hits = 0
    for turn in 0..TURNS {
      for i in 0..8 {
        let roll = rolls[turn * 8 + i]
        shots.push(Shot(roll, 100 + roll, 4 + i))
      }
      var i = 0
      while i < shots.len() {
        shots[i].distance -= shots[i].speed
        if shots[i].distance > 0 {
          i += 1
          continue
        }
        let target = shots[i].target
        shots[i] = shots[shots.len() - 1]
        shots.pop()
        if recent.contains(target) { continue }
        if recent.len() == 32 { recent.remove_at(0) }
        recent.push(target)
        fresh_hits += 1
      }
    }
    report(fresh_hits)
    report(shots.len())
  }
}
