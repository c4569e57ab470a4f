// scenes/level.gltf places these scripts, and has the objects and the animations that they name.

/// The engine posts this.
event Used(target: object)

/// The engine posts this when something walks into a trigger zone.
event ZoneEntered(zone: object, who: object)

/// Starts an animation. The engine implements this.
native fn play(target: object, anim: name<animation>)

/// Freezes whatever animation is playing. The engine implements this.
native fn pause(target: object)

script Door {
  param lever: object
  var open = false

  on Used(target) where target == lever && !open {
    open = true
    play(self, "swing")
    print("{self} opens")
  }
}

/// Stands in for someone playing.
script Player {
  on Start {
    wait seconds(1)
    emit Used(@"hall/lever")
  }
}

test "the lever opens the door" in "scenes/level.gltf" {
  emit Used(@"hall/lever")
  wait frames(1)
  assert(Door(@"hall/door").open)
}
