// 500 guards, each a state machine, for 400 turns.

const GUARDS = 500
const TURNS = 400

enum Mood { Idle, Patrol, Chase, Strike, Flee, Rest }
struct Guard { mood: Mood, timer: int, health: int = 100 }

script Main {
  var guards: [Guard; GUARDS]
  var noise: [int; GUARDS + TURNS]
  var strikes = 0

  fn think(ref guard: Guard, heard: int) {
    guard.timer += 1
    match guard.mood {
      Mood.Idle => if guard.timer > 5 { enter(ref guard, Mood.Patrol) }
      Mood.Patrol => if heard > 90 { enter(ref guard, Mood.Chase) }
      Mood.Chase => if heard > 70 { enter(ref guard, Mood.Strike) } else if guard.timer > 8 { enter(ref guard, Mood.Idle) }
      Mood.Strike => {
        strikes += 1
        guard.health -= heard / 4
        enter(ref guard, guard.health < 30 ? Mood.Flee : Mood.Chase)
      }
      Mood.Flee => if guard.timer > 10 { enter(ref guard, Mood.Rest) }
      Mood.Rest => {
        guard.health += 5
        if guard.health >= 100 { enter(ref guard, Mood.Idle) }
      }
    }
  }

  fn enter(ref guard: Guard, mood: Mood) {
    guard.mood = mood
    guard.timer = 0
  }

  on Start {
    for i in 0..noise.len() { noise[i] = next_random(100) }
  }

  on Tick {
    guards.fill(Guard())
    strikes = 0
    for turn in 0..TURNS {
      for i in 0..GUARDS { think(ref guards[i], noise[i + turn]) }
    }
    report(strikes)
  }
}
