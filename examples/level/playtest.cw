// Stands in for a player for ten seconds, and sums up. level.gltf places this, and all else.

const POTS = 600
const CREATURES = 125
const FRAMES = 300
const STATUES = [@"hall/wolf", @"hall/bear", @"hall/raven"]

query pot(index: int) -> object { return child(@yard, "pot{index}") }

/// What the engine would post in one frame.
fn stand_in_for_the_player(now: int) {
  for blow in 0..4 {
    emit Damaged(pot(random_int(0, POTS)), 14 * random(), blow == 0 ? "frost" : "axe")
  }
  if now % 15 == 0 { emit Noise(vec3(100 * random(), 0, 40 * random()), random()) }

  match now {
    20, 280 => emit ZoneEntered(@"hall/pad", @player)
    40, 60 => emit Used(@"north_gate/front", @player)
    50 => emit Used(@"hall/lever", @player)
    90 => emit Used(@"south_gate/front", @player)
    120, 160, 200 => emit Damaged(STATUES[(now - 120) / 40], 40, "hammer")
    240 => emit Damaged(none, 9, "blast")
  }
}

script Playtest {
  on Start {
    while frame() < FRAMES {
      stand_in_for_the_player(frame())
      wait frames(1)
    }
    print("After {frame()} frames ({time():.1} s):")
    print("  {pots_broken} of {POTS + STATUES.len()} pots and statues broken, {gold_found} gold found")
    print("  {CREATURES} creatures walked {distance_walked:.0} m and were scared {scares} times")
    print("  the chest is {RuneChest(@"hall/chest").open ? "open" : "shut"}")
    print("  the toll gate took {TollGate(@south_gate).takings}")
  }
}

test "playing the level opens the chest and the north gate" in "level.gltf" {
  wait frames(FRAMES)
  assert(RuneChest(@"hall/chest").open)
  assert(LeverGate(@north_gate).door.open)
  assert(!SpinningCube(@"hall/cube").spinning)
}
