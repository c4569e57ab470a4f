// With library/context_actions.
// The search goes on during approach and idle, and only a clearly better spot wins.

script Main {
  on ContextPhaseBegan(spot, phase) { print("{phase} {spot}") }
  on ContextLeft(spot, outcome) { print("{outcome} {spot}") }

  on Start {
    print("two spots that take turns to be nearer")
    spawn ContextSpot("pair", cooldown: 0) on @left
    spawn ContextSpot("pair", cooldown: 0) on @right
    race {
      track {
        while true {
          let sway = frame() / 10 % 2 == 0 ? 0.5 : -0.5
          context_put(@left, vec3(sway, 0, 8 + sway))
          context_put(@right, vec3(-sway, 0, 8 - sway))
          wait frames(1)
        }
      }
      track { wait frames(1); wait context_seek("pair") }
    }
    wait frames(1)

    print("two spots, each entered from beside the other")
    context_put(self, vec3(0, 0, 0))
    context_put(@north, vec3(0, 0, 10))
    context_put(@south, vec3(0, 0, -10.5))
    spawn ContextSpot("maze", cooldown: 0, links: [ContextLink(ContextLinkKind.Entry, @south, "tunnel")]) on @north
    spawn ContextSpot("maze", cooldown: 0, links: [ContextLink(ContextLinkKind.Entry, @north, "tunnel")]) on @south
    wait frames(1)
    wait context_seek("maze")
    wait frames(1)

    print("better spots that appear")
    context_put(self, vec3(0, 0, 0))
    context_put(@copper, vec3(8, 0, 0))
    context_put(@silver, vec3(-4, 0, 0))
    context_put(@gold, vec3(-8, 0, 0))
    spawn ContextSpot("ore") on @copper
    wait frames(1)
    together {
      track { wait context_seek("ore") }
      track {
        spawn ContextSpot("ore", priority: 1, exit_clip: "up") on @silver
        wait until context_phase_of(self) == ContextPhase.Idle
        spawn ContextSpot("ore", priority: 2) on @gold
        wait until context_phase_of(self) == ContextPhase.Exit
        print("free: {context_free_slots(@copper)}{context_free_slots(@silver)}{context_free_slots(@gold)}")
      }
    }
  }
}
//> two spots that take turns to be nearer
//> Approach right
//> Entry right
//> Idle right
//> Exit right
//> Done right
//> two spots, each entered from beside the other
//> Approach north
//> Entry north
//> Idle north
//> Exit north
//> Done north
//> better spots that appear
//> Approach copper
//> CalledAway copper
//> Approach silver
//> Entry silver
//> Idle silver
//> Exit silver
//> free: 100
//> CalledAway silver
//> Approach gold
//> Entry gold
//> Idle gold
//> Exit gold
//> Done gold
