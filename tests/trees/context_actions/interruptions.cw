// With library/context_actions.
// A halt and a despawn in each phase free the slot, and any that was reserved to go on to.

const PHASES = [ContextPhase.Approach, ContextPhase.Entry, ContextPhase.Idle, ContextPhase.Link, ContextPhase.Exit]

var scared = false

tree Perch(spot: object, slot: int) : ContextBehaviour { do seconds(1) }

tree Bird() {
  reactive selector { check scared; do context_seek(hops: 1) }
}

script Creature { on Start { wait Bird() } }

query free() -> string { return "{context_free_slots(@low)}{context_free_slots(@high)}" }

script Main {
  var left: list<ContextOutcome, 4>
  on ContextLeft(outcome) { left.push(outcome) }

  on Start {
    context_put(@low, vec3(2, 0, 0))
    context_put(@high, vec3(5, 0, 0))
    spawn ContextSpot(behaviour: Perch, cooldown: 0, entry_clip: "land", exit_clip: "drop",
      links: [ContextLink(ContextLinkKind.Direct, @high, "hop")]) on @low
    spawn ContextSpot(behaviour: Perch, cooldown: 0, exit_clip: "drop") on @high
    for by_despawn in [false, true] {
      for phase in PHASES {
        hatch()
        wait until context_phase_of(@bird) == phase
        wait stop(by_despawn, "{phase}")
      }
      hatch()
      wait until context_phase_of(@bird) == ContextPhase.Idle
      spawn ContextSpot(priority: 9) on @feeder
      wait until context_free_slots(@feeder) == 0 && context_phase_of(@bird) == ContextPhase.Exit
      wait stop(by_despawn, "Exit for the feeder")
      print("the feeder has {context_free_slots(@feeder)} free")
      despawn @feeder
    }
  }

  fn hatch() {
    scared = false
    left.clear()
    context_put(@bird, vec3(0, 0, 0))
    spawn Creature() on @bird
  }

  action stop(by_despawn: bool, when: string<32>) {
    let before = free()
    if by_despawn { despawn @bird } else { scared = true }
    wait frames(2)
    print("{by_despawn ? "despawn" : "halt"} in {when}: free {before} then {free()}, {left}, {context_phase_of(@bird)}")
    despawn @bird
  }
}
//> halt in Approach: free 01 then 11, [Halted], None
//> halt in Entry: free 01 then 11, [Halted], None
//> halt in Idle: free 01 then 11, [Halted], None
//> halt in Link: free 10 then 11, [Done, Halted], None
//> halt in Exit: free 10 then 11, [Done, Halted], None
//> halt in Exit for the feeder: free 01 then 11, [Halted], None
//> the feeder has 1 free
//> despawn in Approach: free 01 then 11, [Halted], None
//> despawn in Entry: free 01 then 11, [Halted], None
//> despawn in Idle: free 01 then 11, [Halted], None
//> despawn in Link: free 10 then 11, [Done, Halted], None
//> despawn in Exit: free 10 then 11, [Done, Halted], None
//> despawn in Exit for the feeder: free 01 then 11, [Halted], None
//> the feeder has 1 free
