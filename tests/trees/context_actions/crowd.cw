// With library/context_actions.
// A crowd, with halts, deaths, orders and spots that come and go at random. The books must balance in every frame.

event Bell()

const SPOTS = [@s0, @s1, @s2, @s3, @s4]
const CREATURES = [@c0, @c1, @c2, @c3, @c4, @c5]

var moods: [int; 6]

action Listen(spot: object, slot: int) -> bool : ContextBehaviour {
  wait for Bell
  return random() < 0.8
}

// A change of mood starts one action while the other still runs.
tree Mind(number: int) {
  repeat {
    always_succeed {
      reactive match moods[number] {
        0 => keep_running
        1 => do context_force(SPOTS[number % 5])
        _ => do context_seek(area: ContextArea(@hero, 6), hops: 2)
      }
    }
  }
}

script Creature {
  param number: int
  on Start { wait Mind(number) }
}

fn place(number: int) {
  despawn SPOTS[number]
  context_put(SPOTS[number], vec3(number * 2, 0, 0), reachable: random() < 0.9)
  let link = ContextLink(ContextLinkKind.Direct, SPOTS[(number + 1) % 5], "hop")
  spawn ContextSpot(priority: random() * 2, slots: 1 + number % 2, behaviour: Listen, cooldown: 0.5, exit_clip: "out",
    links: [link]) on SPOTS[number]
}

fn stir() {
  let spot = random_int(0, 5)
  let creature = random_int(0, 6)
  match random_int(0, 40) {
    0, 1 => place(spot)
    2 => context_enable(SPOTS[spot], random() < 0.7)
    3, 4, 5 => moods[creature] = random_int(0, 6)
    6 => { despawn CREATURES[creature]; spawn Creature(creature) on CREATURES[creature] }
    7 => context_put(@hero, vec3(random() * 8, 0, 0))
    8 => {
      despawn @tour
      spawn ContextSequencer(CREATURES[creature], [ContextStage(SPOTS[spot]), ContextStage(stay: 0.5)]) on @tour
    }
    9, 10 => emit Bell()
    _ => { }
  }
}

fn audit() {
  var held: list<_ContextSlot, 12>
  for visit in _context_visits {
    for slot in [visit.here, visit.next] {
      if slot.row < 0 { continue }
      assert(visit.running && !held.contains(slot) && slot.number < _context_spots[slot.row].design.slots)
      held.push(slot)
    }
  }
  for row in 0.._context_spots.len() {
    var count = 0
    for slot in held { count += int(slot.row == row) }
    assert(count == _context_spots[row].taken)
  }
}

script Main {
  var open = 0
  var outcomes: [bool; 5]
  on ContextPhaseBegan(phase) where phase == ContextPhase.Approach || phase == ContextPhase.Link { open += 1 }
  on ContextLeft(outcome) { open -= 1; outcomes[int(outcome)] = true }

  on Start {
    for number in 0..5 { place(number) }
    for number in 0..6 { spawn Creature(number) on CREATURES[number] }
    for _ in 0..1500 { stir(); wait frames(1); audit() }
    despawn @tour
    for creature in CREATURES { despawn creature }
    wait frames(1)
    for row in _context_spots { assert(row.taken == 0) }
    for visit in _context_visits { assert(!visit.running) }
    for order in _context_orders { assert(order.ticket == 0) }
    print("{open} not left; each outcome seen: {outcomes}")
  }
}
//> 0 not left; each outcome seen: [true, true, true, true, true]
