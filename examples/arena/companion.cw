/// In order: fights, does as the level asks, inspects what is near its leader, and follows.
tree CompanionMind(leader: object) {
  var foe: object
  repeat {
    reactive selector {
      sequence {
        do { foe = nearest_enemy(self, 12) }
        check foe != none
        do tell("{self} turns on {foe}")
        do Fight(foe)
      }
      do context_obey()
      do context_pass_by("curiosity", ContextArea(leader, 8))
      always_succeed { do CloseIn(leader, 2) }
    }
  }
}

/// Succeeds when the foe is dead.
tree Fight(foe: object) {
  reactive selector {
    check !exists(foe) || !enemies.contains(foe)
    repeat { sequence { do CloseIn(foe, 8); do Strike(foe, "shoots", 1); do seconds(1) } }
  }
}

script Companion {
  param leader: object
  on Start { wait CompanionMind(leader) }
}
