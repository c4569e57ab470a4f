// scenes/level.gltf places these scripts, and has the objects and the animation that they name.

/// The engine posts this.
event Used(target: object)

/// The engine implements this.
native fn play(target: object, anim: name<animation>)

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
