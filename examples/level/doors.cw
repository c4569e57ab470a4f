// One door module with outputs, and two different gates that embed it.

/// The engine posts this when someone presses the use button on something.
event Used(target: object, who: object)

enum Side { Front, Back }

native fn swing(door: object, away_from: Side)
native fn shut(door: object)

/// A door with a handle on each side. It swings away from whoever opens it.
script TwoWayDoor {
  param starts_locked = false
  var locked = starts_locked
  var open = false

  event Opened(from: Side, who: object)
  event Closed()
  event Rattled(from: Side)

  // Found once, when the door starts. The north gate is the sample, and each gate that is placed must have both.
  var front = relative(self, @north_gate, @"north_gate/front")
  var back = relative(self, @north_gate, @"north_gate/back")

  fn unlock() { locked = false }

  fn close() {
    if !open { return }
    open = false
    shut(self)
    emit Closed()
  }

  on Used(target, who) where target == front || target == back {
    let side = target == front ? Side.Front : Side.Back
    if open {
      close()
    } else if locked {
      emit Rattled(side)
    } else {
      open = true
      swing(self, side)
      emit Opened(side, who)
    }
  }
}

/// Locked until its lever is pulled.
script LeverGate {
  param lever: object
  var rattles = 0
  embed door = TwoWayDoor(starts_locked: true)

  on Used(target) where target == lever { door.unlock() }
  on door.Rattled { rattles += 1 }
}

/// Charges those who come in by the front, and shuts by itself.
script TollGate {
  param toll = 5
  param open_seconds = 2.0
  var takings = 0
  var time_left = 0.0
  embed door = TwoWayDoor()

  on door.Opened(from) {
    if from == Side.Front { takings += toll }
    time_left = open_seconds
  }

  on door.Closed { time_left = 0 }

  on Tick(dt) where time_left > 0 {
    time_left -= dt
    if time_left <= 0 { door.close() }
  }
}

test "the lever gate only rattles until its lever is pulled" {
  spawn LeverGate(lever: @lever) on @north_gate
  emit Used(@"north_gate/front", @player)
  wait frames(1)
  assert(LeverGate(@north_gate).rattles == 1 && !LeverGate(@north_gate).door.open)

  emit Used(@lever, @player)
  emit Used(@"north_gate/back", @player)
  wait frames(1)
  assert(LeverGate(@north_gate).door.open)
}

test "the toll gate charges at the front alone, and shuts by itself" {
  spawn TollGate(toll: 3, open_seconds: 1) on @south_gate
  emit Used(@"south_gate/front", @player)
  wait seconds(0.5)
  assert(TollGate(@south_gate).door.open)
  wait seconds(1)
  assert(!TollGate(@south_gate).door.open)

  emit Used(@"south_gate/back", @player)
  wait frames(1)
  assert(TollGate(@south_gate).door.open)
  assert(TollGate(@south_gate).takings == 3, "took {TollGate(@south_gate).takings}")
}
