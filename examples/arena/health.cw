event Struck(target: object, attacker: object, blow: name, damage: int)

/// The enemies that are alive.
var enemies: list<object, 16>

/// The nearest enemy within a distance, or `none`.
query nearest_enemy(of: object, within: float) -> object {
  var nearest: object
  for enemy in enemies {
    if exists(enemy) && gap(of, enemy) <= (nearest == none ? within : gap(of, nearest)) { nearest = enemy }
  }
  return nearest
}

/// A blow lands after its wind-up, so a halt spares the target.
tree Strike(target: object, blow: name, damage: int) {
  sequence { do wind_up(self, blow); do { emit Struck(target, self, blow, damage) } }
}

script Health {
  param full: int
  var left = full
  event Emptied()

  on Struck(target, attacker, blow, damage) where target == self && left > 0 {
    left = max(left - damage, 0)
    tell("{attacker} {blow} {self}")
    if left == 0 { emit Emptied() }
  }
}
