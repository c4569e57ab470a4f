// One core tree for every enemy. Each kind brings its own three subtrees.

action type Spawning() -> bool
/// Is run again each time that it ends.
action type Positioning(target: object) -> bool
/// Fails at once if it cannot attack now.
action type Combat(target: object) -> bool

tree EnemyCore(target: object, spawning: Spawning, positioning: Positioning, combat: Combat, rest: float) {
  sequence {
    always_succeed { do spawning() }
    // Side by side, so that an attack does not take a creature off its perch.
    parallel {
      repeat { always_succeed { do positioning(target) } }
      repeat { always_succeed { cooldown(rest) { do combat(target) } } }
    }
  }
}

script Enemy {
  param target: object
  param spawning: Spawning
  param positioning: Positioning
  param combat: Combat
  param toughness = 3
  /// Seconds between attacks.
  param rest = 2.0
  embed health = Health(toughness)

  on Start {
    enemies.push(self)
    defer {
      for index in 0..enemies.len() {
        if enemies[index] == self { enemies.remove_at(index); break }
      }
    }
    race {
      track { wait until !exists(self) || !exists(target) }
      track { wait EnemyCore(target, spawning, positioning, combat, rest) }
    }
  }

  on health.Emptied {
    tell("{self} dies")
    despawn
  }
}
