// The spots of the arena, as a designer would place them.

tree Inspect(spot: object, slot: int) : ContextBehaviour {
  sequence { do tell("{self} inspects the {spot}"); do seconds(2); do context_enable(spot, false) }
}

tree Roost(spot: object, slot: int) : ContextBehaviour {
  sequence { do tell("{self} lands on the {spot}"); do seconds(1.5) }
}

tree Pull(spot: object, slot: int) : ContextBehaviour {
  sequence { do seconds(1); do tell("{self} pulls the {spot}") }
}

tree Beckon(spot: object, slot: int) : ContextBehaviour {
  sequence { do tell("{self} waits at the {spot}"); keep_running }
}

/// Each leads to the other two, so an imp goes round them.
fn place_perch(perch: object, at: vec3, one: object, other: object) {
  let foot = child(perch, "foot")
  context_put(perch, at)
  context_put(foot, vec3(at.x, 0, at.z))
  spawn ContextSpot("perch", behaviour: Roost, cooldown: 3, links: [
    ContextLink(ContextLinkKind.Entry, foot, "climb"),
    ContextLink(ContextLinkKind.Exit, foot, "drop"),
    ContextLink(ContextLinkKind.Direct, one, "hop"),
    ContextLink(ContextLinkKind.Direct, other, "hop"),
  ]) on perch
}

fn build_arena() {
  context_put(@mural, vec3(8, 0, 3))
  spawn ContextSpot("curiosity", behaviour: Inspect, entry_clip: "kneel", exit_clip: "rise") on @mural
  context_put(@statue, vec3(20, 0, -3))
  spawn ContextSpot("curiosity", behaviour: Inspect) on @statue

  place_perch(@pillar, vec3(26, 3, 4), @arch, @ledge)
  place_perch(@arch, vec3(22, 4, 6), @pillar, @ledge)
  place_perch(@ledge, vec3(26, 3, -3), @pillar, @arch)

  context_put(@lever, vec3(28, 0, 2))
  spawn ContextSpot("way out", behaviour: Pull) on @lever
  context_put(@gate, vec3(32, 0, 0))
  spawn ContextSpot("way out", behaviour: Beckon) on @gate
}

/// Has a guide open the gate, and wait there until the hero comes.
script WayOut {
  param guide: object
  param hero: object
  embed route = ContextSequencer(guide, [ContextStage(@lever), ContextStage(@gate)], patience: 60)

  on ContextPhaseBegan(spot, phase) ignore where spot == @gate && phase == ContextPhase.Idle {
    wait until !exists(hero) || gap(hero, @gate) <= 3
    emit ContextAdvance() to self
  }
}
