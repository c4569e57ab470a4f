// With library/context_actions.
// Direct links take the place of exit, approach and entry.

fn perch(spot: object, x: float, links: list<ContextLink, 8>) {
  context_put(spot, vec3(x, 0, 0))
  spawn ContextSpot("perch", links: links) on spot
}

query hop(to: object) -> ContextLink { return ContextLink(ContextLinkKind.Direct, to, "hop") }

script Sitter { on Start { wait context_force(@taken) } }

script Main {
  on ContextPhaseBegan(creature, spot, phase) where creature == self { print("{phase} {spot}") }
  on ContextLeft(creature, spot, outcome) where creature == self { print("{outcome} {spot}") }

  on Start {
    perch(@first, 1, [hop(@taken), hop(@far), hop(@second), hop(@no_spot)])
    perch(@unlinked, 2, [])
    perch(@taken, 3, [])
    perch(@second, 4, [hop(@first), ContextLink(ContextLinkKind.Direct, @far)])
    perch(@far, 9, [hop(@second)])
    context_put(@sitter, vec3(-20, 0, 0))
    spawn Sitter() on @sitter
    wait frames(1)
    // The hops end early, since the way back is cooling down.
    let hopped = wait context_seek("perch", hops: 5)
    wait frames(1)
    print("{hopped} at {context_position(self).x}")

    // A better spot is reached by a link too, and here that fails.
    context_put(@nest, vec3(9, 5, 0), reachable: false)
    context_put(@branch, vec3(9, 0, 0))
    spawn ContextSpot("home", links: [hop(@nest)]) on @branch
    wait frames(1)
    together {
      track { let landed = wait context_seek("home"); wait frames(1); print(landed) }
      track { spawn ContextSpot("home", priority: 3) on @nest }
    }
    print("free: {context_free_slots(@branch)}{context_free_slots(@nest)}")
  }
}
//> Approach first
//> Entry first
//> Idle first
//> Done first
//> Link second
//> Idle second
//> Done second
//> Link far
//> Idle far
//> Exit far
//> Done far
//> true at 9.0
//> Approach branch
//> Entry branch
//> Idle branch
//> CalledAway branch
//> Link nest
//> Failed nest
//> false
//> free: 11
