// A cube that spins when its pad is stepped on, and stops when it is stepped on again.

/// The engine posts this when something walks into a trigger zone.
event ZoneEntered(zone: object, who: object)

/// Starts an animation.
native fn play(target: object, anim: name)
/// Freezes whatever animation is playing.
native fn pause(target: object)

script SpinningCube {
  param pad: object
  var spinning = false

  on ZoneEntered(zone) where zone == pad {
    if spinning { pause(self) } else { play(self, "spin") }
    spinning = !spinning
  }
}

test "a cube spins when its own pad is stepped on" {
  spawn SpinningCube(pad: @pad) on @cube
  spawn SpinningCube(pad: @other_pad) on @other_cube
  emit ZoneEntered(@pad, @player)
  wait frames(1)
  assert(SpinningCube(@cube).spinning)
  assert(!SpinningCube(@other_cube).spinning)
}

test "a second step stops the cube" {
  spawn SpinningCube(pad: @pad) on @cube
  emit ZoneEntered(@pad, @player)
  emit ZoneEntered(@pad, @player)
  wait frames(1)
  assert(!SpinningCube(@cube).spinning)
}
