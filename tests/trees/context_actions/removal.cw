// With library/context_actions.
// A spot that is disabled or removed while it is in use.

action Stay(spot: object, slot: int) -> bool : ContextBehaviour {
  defer { log += " (halted)" }
  wait seconds(100)
  return true
}

var log: string

fn place(spot: object, enabled: bool = true) {
  spawn ContextSpot(behaviour: Stay, cooldown: 0, entry_clip: "in", exit_clip: "out", enabled: enabled) on spot
}

script Guest {
  on Start {
    let used = wait context_seek()
    log += " {used}"
    despawn
  }
}

script Main {
  on ContextPhaseBegan(phase) { log += " {phase}" }
  on ContextLeft(spot, outcome) { log += " {outcome}:{spot}" }

  on Start {
    context_put(@inn, vec3(2, 0, 0))
    context_put(@barn, vec3(9, 0, 0))
    for removing in [false, true] {
      for phase in [ContextPhase.Approach, ContextPhase.Entry, ContextPhase.Idle] {
        place(@inn)
        wait arrive(phase)
        if removing { despawn @inn } else { context_enable(@inn, false) }
        wait seconds(2)
        print("{removing ? "removed" : "disabled"} in {phase}:{log}")
        context_enable(@inn)
        wait frames(1)
        assert(context_free_slots(@inn) == int(!removing))
        despawn @inn
      }
    }

    place(@inn)
    place(@barn, enabled: false)
    wait arrive(ContextPhase.Idle)
    despawn @inn
    place(@inn)
    wait seconds(1)
    print("put back:{log}, free {context_free_slots(@inn)}{context_free_slots(@barn)}")

    log = ""
    context_enable(@barn)
    despawn @inn
    wait seconds(4)
    print("with another:{log}")
    despawn @guest
  }

  action arrive(phase: ContextPhase) {
    log = ""
    context_put(@guest, vec3(0, 0, 0))
    spawn Guest() on @guest
    wait until context_phase_of(@guest) == phase
  }
}
//> disabled in Approach: Approach false Lost:inn
//> disabled in Entry: Approach Entry Exit false Lost:inn
//> disabled in Idle: Approach Entry Idle (halted) Exit false Lost:inn
//> removed in Approach: Approach false Lost:inn
//> removed in Entry: Approach Entry Exit false Lost:inn
//> removed in Idle: Approach Entry Idle (halted) Exit false Lost:inn
//> put back: Approach Entry Idle, free 00
//> with another: (halted) Exit Lost:inn Approach Entry Idle
