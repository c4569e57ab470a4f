// With library/context_actions.
// Forcing a creature from outside.

var fighting = false

tree Stay(spot: object, slot: int) : ContextBehaviour { keep_running }

tree Mind() {
  repeat {
    reactive selector {
      reactive sequence { check fighting; keep_running }
      do context_obey()
      do context_seek("bed")
      succeed
    }
  }
}

script Pet { on Start { wait Mind() } }
script Squatter { on Start { wait context_force(@throne) } }

script Main {
  on ContextPhaseBegan(creature, spot, phase) where creature == @pet { print("{phase} {spot}") }
  on ContextLeft(creature, spot, outcome) where creature == @pet { print("{outcome} {spot}") }

  on Start {
    context_put(@mat, vec3(40, 0, 0))
    spawn ContextSpot("bed", behaviour: Stay, cooldown: 1000) on @bed
    spawn ContextSpot("throne", behaviour: Stay) on @throne
    spawn ContextSpot("mat") on @mat
    spawn Pet() on @pet
    spawn Squatter() on @king
    wait frames(2)

    wait send("to a full spot, which disturbs no one", @throne)
    wait send("out of bed, by its exit", @mat)
    context_put(@pet, vec3(32, 0, 0))
    together {
      track { wait send("with a fight on the way", @mat) }
      track { wait seconds(1); fighting = true; wait seconds(1); fighting = false }
    }
    together {
      track { wait send("replaced by a newer order", @mat) }
      track { wait seconds(1); wait send("to where it is already", @mat) }
    }
    context_put(@pet, vec3(0, 0, 0))
    race {
      track { wait context_send(@pet, @throne) }
      track { wait seconds(1); print("the king goes"); despawn @king; wait seconds(1); print("withdrawn") }
    }
    wait frames(2)
    together {
      track { wait send("to its death", @throne) }
      track { wait seconds(1); despawn @pet }
    }
    print("free: {context_free_slots(@bed)}{context_free_slots(@throne)}{context_free_slots(@mat)}")
  }

  action send(how: string<48>, spot: object) {
    let obeyed = wait context_send(@pet, spot, patience: 2)
    wait frames(2)
    print("sent {how}: {obeyed}")
  }
}
//> Approach bed
//> Entry bed
//> Idle bed
//> sent to a full spot, which disturbs no one: false
//> Exit bed
//> CalledAway bed
//> Approach mat
//> Entry mat
//> Idle mat
//> Exit mat
//> Done mat
//> sent out of bed, by its exit: true
//> Approach mat
//> Halted mat
//> Approach mat
//> Entry mat
//> Idle mat
//> Exit mat
//> Done mat
//> sent with a fight on the way: true
//> Approach mat
//> Entry mat
//> Idle mat
//> sent replaced by a newer order: false
//> Exit mat
//> Done mat
//> sent to where it is already: true
//> the king goes
//> Approach throne
//> Entry throne
//> Idle throne
//> withdrawn
//> Exit throne
//> CalledAway throne
//> Approach throne
//> Entry throne
//> Idle throne
//> Halted throne
//> sent to its death: false
//> free: 111
