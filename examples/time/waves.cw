event Died(who: object, arena: object)

script Raider {
  param arena: object
  on Hit(target) where target == self { despawn }
  on Stop { emit Died(self, arena) }
}

/// Bars the door and sends in waves. The next comes when the last is dead, or when the player has been too slow.
script Encounter {
  param sizes: list<int, 8> = [2, 3]
  param patience = 30.0
  var wave = 0
  var sent = 0
  var alive = 0

  on Died(arena) where arena == self { alive -= 1 }

  state Fighting {
    on Enter {
      set_solid(child(self, "door"), true)
      for size in sizes {
        wave += 1
        wait send(size)
        race {
          track { wait until alive == 0 }
          track { wait seconds(patience) }
        }
      }
      wait until alive == 0
      go Won
    }
    // Also when the encounter is unloaded in the middle of the fight.
    on Exit { set_solid(child(self, "door"), false) }
  }

  state Won {
    on Enter { drop_loot(self, "key") }
  }

  action send(count: int) {
    for _ in 0..count {
      spawn Raider(arena: self) on child(self, "raider{sent}")
      sent += 1
      alive += 1
      wait seconds(0.5)
    }
  }
}

test "a wave follows when the last is dead, and the door opens after the last" {
  spawn Encounter() on @yard
  wait seconds(5)
  assert(Encounter(@yard).wave == 1 && Encounter(@yard).alive == 2)
  for number in 0..2 { emit Hit(child(@yard, "raider{number}"), 1) }
  wait seconds(5)
  assert(Encounter(@yard).wave == 2 && Encounter(@yard).alive == 3)
  for number in 2..5 { emit Hit(child(@yard, "raider{number}"), 1) }
  wait frames(2)
  assert(shown == ["yard/door solid: true", "yard/door solid: false", "yard drops key"], "{shown}")
}

test "a slow player gets both waves at once" {
  spawn Encounter(patience: 3) on @yard
  wait seconds(10)
  assert(Encounter(@yard).alive == 5 && Encounter(@yard).in_state(Fighting))
  despawn @yard
  wait frames(1)
  assert(shown == ["yard/door solid: true", "yard/door solid: false"], "{shown}")
}
