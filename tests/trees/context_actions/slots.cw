// With library/context_actions.
// A slot is for one creature: races, forcing, and a creature that starts anew while it holds one.

var alarmed = false

tree Hold(spot: object, slot: int) : ContextBehaviour {
  sequence { do print("{self} has slot {slot} of {spot}"); keep_running }
}

script Rival {
  on Start {
    let used = wait context_seek("seat")
    print("{self} gets {used} in frame {frame()}")
  }
}

tree Nervous() {
  reactive selector {
    sequence { check alarmed; do context_force(@stool) }
    do context_seek("stool")
  }
}

script Fidget { on Start { wait Nervous() } }

script Main {
  on ContextLeft(creature, spot, outcome) { print("{creature} leaves {spot}: {outcome}") }

  on Start {
    spawn ContextSpot("seat", slots: 2, behaviour: Hold) on @bench
    spawn ContextSpot("stool", behaviour: Hold) on @stool
    spawn ContextSpot("seat", slots: 0, priority: 5) on @painting
    spawn Rival() on @ann
    wait frames(1)
    spawn Rival() on @bob
    spawn Rival() on @cat
    wait frames(2)

    let forced = wait context_force(@bench)
    let nowhere = wait context_force(@wall)
    print("forced to a full spot: {forced}, to no spot: {nowhere}, free: {context_free_slots(@bench)}")

    despawn @ann
    spawn Rival() on @dan
    wait frames(2)

    spawn Fidget() on @eve
    wait frames(2)
    alarmed = true
    wait frames(2)
    print("{context_spot_of(@eve)} has {context_free_slots(@stool)} free")
    for creature in [@bob, @dan, @eve] { despawn creature }
    wait frames(1)
    print("free: {context_free_slots(@bench)} and {context_free_slots(@stool)}")
  }
}
//> ann has slot 0 of bench
//> bob has slot 1 of bench
//> cat gets false in frame 2
//> forced to a full spot: false, to no spot: false, free: 0
//> dan has slot 0 of bench
//> ann leaves bench: Halted
//> eve has slot 0 of stool
//> eve has slot 0 of stool
//> eve leaves stool: Halted
//> stool has 0 free
//> bob leaves bench: Halted
//> dan leaves bench: Halted
//> eve leaves stool: Halted
//> free: 2 and 1
