// With library/context_actions.
// A creature or a spot is destroyed in each phase. The headless host cannot destroy, so there a despawn stands in;
// a host that binds `destroy` must get the same lines.

native fn destroy(target: object) { despawn target }

tree Brief(spot: object, slot: int) : ContextBehaviour { do seconds(1) }

script Guest { on Start { wait context_seek(); despawn } }

script Main {
  var left: list<ContextOutcome, 4>
  on ContextLeft(outcome) { left.push(outcome) }

  on Start {
    for victim in ["guest", "spot"] {
      for phase in [ContextPhase.Approach, ContextPhase.Entry, ContextPhase.Idle, ContextPhase.Exit] {
        let guest = child(@main, "{victim}{phase}/guest")
        let spot = child(@main, "{victim}{phase}/spot")
        left.clear()
        context_put(spot, vec3(2, 0, 0))
        spawn ContextSpot(behaviour: Brief, entry_clip: "in", exit_clip: "out") on spot
        spawn Guest() on guest
        wait until context_phase_of(guest) == phase
        destroy(victim == "guest" ? guest : spot)
        wait seconds(2)
        var held = 0
        for row in _context_spots { held += row.taken }
        print("{victim} in {phase}: {left}, {held} held, {context_phase_of(guest)}")
        if victim == "guest" { despawn spot }
      }
    }
  }
}
//> guest in Approach: [Halted], 0 held, None
//> guest in Entry: [Halted], 0 held, None
//> guest in Idle: [Halted], 0 held, None
//> guest in Exit: [Halted], 0 held, None
//> spot in Approach: [Lost], 0 held, None
//> spot in Entry: [Lost], 0 held, None
//> spot in Idle: [Lost], 0 held, None
//> spot in Exit: [Done], 0 held, None
