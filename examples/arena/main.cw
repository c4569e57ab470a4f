/// Plays the arena, standing in for the player.
script Main {
  on Start {
    build_arena()
    spawn Health(100) on @hero
    spawn Companion(leader: @hero) on @ada
    wait walk(@porch, vec3(10, 0, 0))
    wait seconds(4)
    wait walk(@ring, vec3(20, 0, 0))
    wait seconds(1)

    context_put(@brute, vec3(28, 0, 0))
    context_put(@imp, vec3(30, 0, 6))
    spawn_brute(@brute, @hero)
    spawn_imp(@imp, @hero)
    wait frames(1)
    wait until enemies.len() == 0
    wait seconds(4)

    spawn WayOut(guide: @ada, hero: @hero) on @gateway
    wait until context_spot_of(@ada) == @gate
    wait seconds(2)
    together {
      track { wait context_move(@hero, @gate) }
      track { wait for ContextSequenceEnded }
    }
    tell("hero leaves with {Health(@hero).left} health")
    despawn @ada
  }

  action walk(place: object, at: vec3) {
    context_put(place, at)
    tell("hero walks to the {place}")
    wait context_move(@hero, place)
  }
}
