// With library/context_actions.
//$ --budget 5000
// A move, a clip or a behaviour that fails, and a behaviour that runs away.

var passes = 0

tree Refuse(spot: object, slot: int) : ContextBehaviour { fail }

action Spin(spot: object, slot: int) -> bool : ContextBehaviour {
  wait frames(1)
  while passes >= 0 { passes += 1 }   //! fault budget
  return true
}

// Its `defer` uses up the budget that all of them share.
action SpinTwice(spot: object, slot: int) -> bool : ContextBehaviour {
  defer { while passes >= 0 { passes += 1 } }   //! fault budget
  return wait Spin(spot, slot)
}

script Spinner {
  param toy: object
  on Start { wait context_force(toy); print("not reached") }
}

script Main {
  on ContextPhaseBegan(spot, phase) { print("{phase} {spot}") }
  on ContextLeft(spot, outcome) { print("{outcome} {spot}, {context_free_slots(spot)} free") }

  on Start {
    context_put(@island, vec3(1, 0, 0), reachable: false)
    context_put(@ledge, vec3(2, 0, 0), reachable: false)
    context_put(@door, vec3(3, 0, 0))
    context_put(@blank, vec3(9, 0, 0))
    spawn ContextSpot() on @island
    spawn ContextSpot(links: [ContextLink(ContextLinkKind.Entry, @floor, "climb")]) on @ledge
    spawn ContextSpot(behaviour: Refuse) on @door
    spawn ContextSpot(behaviour: none) on @blank
    wait frames(1)
    // Each failure starts a cooldown, so the next search tries another spot.
    for _ in 0..5 {
      let used = wait context_seek()
      wait frames(1)
      print(used)
    }
    spawn ContextSpot(behaviour: Spin) on @wheel
    spawn Spinner(@wheel) on @hamster
    wait frames(3)
    spawn ContextSpot(behaviour: SpinTwice) on @top
    spawn Spinner(@top) on @hamster
  }
}
//> Approach island
//> Failed island, 1 free
//> false
//> Approach ledge
//> Entry ledge
//> Failed ledge, 1 free
//> false
//> Approach door
//> Entry door
//> Idle door
//> Exit door
//> Failed door, 1 free
//> false
//> Approach blank
//> Entry blank
//> Idle blank
//> Exit blank
//> Failed blank, 1 free
//> false
//> false
//> Approach wheel
//> Entry wheel
//> Idle wheel
//> Halted wheel, 1 free
//> Approach top
//> Entry top
//> Idle top
//> Halted top, 1 free
