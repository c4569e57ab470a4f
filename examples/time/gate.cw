/// Rattles until it has had enough kicks, and then bursts open.
script Gate {
  param kicks_needed = 3
  var kicks = 0

  state Shut {
    // Kicks that come while it rattles are held, so each one counts.
    on Kicked(target) queue(4) where target == self {
      kicks += 1
      if kicks == kicks_needed { go Opening }
      wait animate(self, "rattle", 0.25)
    }
  }

  state Opening {
    on Enter {
      play_sound(self, "splinter")
      wait animate(self, "burst")
      go Open
    }
  }

  state Open {
    on Enter { set_solid(self, false) }
  }
}

test "the gate opens at the third kick, however fast they come" {
  spawn Gate() on @gate
  for _ in 0..5 { emit Kicked(@gate, @player) }
  emit Kicked(@wall, @player)
  wait seconds(0.4)
  assert(Gate(@gate).in_state(Shut) && Gate(@gate).kicks == 2)
  wait seconds(0.4)
  assert(Gate(@gate).in_state(Opening))
  wait seconds(1)
  assert(Gate(@gate).in_state(Open))
  assert(shown == ["gate plays rattle", "gate plays rattle", "gate sounds splinter", "gate plays burst", "gate solid: false"], "{shown}")
}
