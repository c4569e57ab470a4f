// With library/context_actions.
// The phases and their events, the defaults, the nearest zones, and a spot embedded in another script.

tree Sit(spot: object, slot: int) : ContextBehaviour {
  sequence { do print("{self} sits on {spot}, slot {slot}"); do seconds(1) }
}

script Bench {
  param seats: int
  embed spot = ContextSpot("seat", slots: seats, behaviour: Sit, entry_clip: "sit", exit_clip: "rise", links: [
    ContextLink(ContextLinkKind.Entry, @west),
    ContextLink(ContextLinkKind.Entry, @east, "vault"),
    ContextLink(ContextLinkKind.Exit, @west, "roll"),
    ContextLink(ContextLinkKind.Exit, @east),
  ])
  var sitters = 0
  on ContextPhaseBegan(spot: at, phase) where at == self && phase == ContextPhase.Idle { sitters += 1 }
}

query whereabouts() -> string { return "x {context_position(@main).x:.0}, last clip '{_context_stand_in(@main).clip}'" }

script Main {
  on ContextPhaseBegan(spot, phase) { print("{phase} {spot}: {whereabouts()}") }
  on ContextLeft(spot, outcome) { print("{outcome} {spot}: {whereabouts()}") }

  on Start {
    context_put(@stone, vec3(4, 0, 0))
    context_put(@west, vec3(19, 0, 0))
    context_put(@bench, vec3(20, 0, 0))
    context_put(@east, vec3(22, 0, 0))
    context_put(@hero, vec3(25, 0, 0))
    spawn ContextSpot() on @stone
    spawn Bench(seats: 2) on @bench
    wait frames(1)

    let started = time()
    let used = wait context_pass_by()
    wait frames(1)
    print("{used} after {time() - started:.0} s, now {context_phase_of(self)} at {context_spot_of(self)}")

    // In from the west, and out towards the centre of the area.
    wait context_seek("seat", area: ContextArea(@hero))
    wait frames(1)
    // In from the east, and out by the zone nearest the spot.
    wait context_force(@bench)
    wait frames(1)
    print("{Bench(@bench).sitters} sat, {context_free_slots(@bench)} free")
  }
}
//> Approach stone: x 0, last clip ''
//> Entry stone: x 4, last clip ''
//> Idle stone: x 4, last clip ''
//> Exit stone: x 4, last clip ''
//> Done stone: x 4, last clip ''
//> true after 4 s, now None at none
//> Approach bench: x 4, last clip ''
//> Entry bench: x 19, last clip ''
//> main sits on bench, slot 0
//> Idle bench: x 20, last clip 'sit'
//> Exit bench: x 20, last clip 'sit'
//> Done bench: x 22, last clip 'rise'
//> Approach bench: x 22, last clip ''
//> Entry bench: x 22, last clip ''
//> main sits on bench, slot 0
//> Idle bench: x 20, last clip 'vault'
//> Exit bench: x 20, last clip 'vault'
//> Done bench: x 19, last clip 'roll'
//> 2 sat, 2 free
