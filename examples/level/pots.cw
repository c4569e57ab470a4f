// Breakable pots. Every pot hears every blow, and its `where` picks out those that matter.

/// A blow to one object, or with `none` a blast that reaches everything.
event Damaged(target: object, amount: float, kind: name)

var pots_broken = 0
var gold_found = 0

script Pot {
  param armour: float
  param gold = 0
  var health = 10.0

  // Frost only chills a pot.
  on Damaged(target, amount, kind)
      where (target == self || target == none) && amount > armour && kind != "frost" && health > 0 {
    health -= amount - armour
    if health > 0 { return }
    pots_broken += 1
    gold_found += gold
    emit Broken(self)
    despawn
  }
}

test "a pot breaks once, when enough gets through its armour" {
  spawn Pot(armour: 2, gold: 7) on @pot
  emit Damaged(@pot, 2, "axe")
  emit Damaged(@pot, 99, "frost")
  emit Damaged(@pot, 8, "axe")
  wait frames(1)
  assert(Pot(@pot).health == 4)

  emit Damaged(none, 50, "blast")
  emit Damaged(@pot, 50, "axe")
  wait frames(1)
  assert(pots_broken == 1 && gold_found == 7)
}
