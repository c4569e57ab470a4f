// One of many scripts, to time compiling. Each copy has its own number in place of 7777.

script Chest7777 {
  param pad: object
  param armour = 3
  var health = 7777
  var position: vec3
  var velocity = vec3(1, 0, 1)
  var loot: list<int, 8>

  query worth() -> int {
    var total = 0
    for item in loot { total += item * 7777 }
    return total
  }

  on Damaged(target, amount) where target == self && amount > armour {
    health -= amount - armour
    if health > 0 { return }
    play(self, 1)
    print("Chest 7777 drops {worth()} gold")
    loot.clear()
  }

  on ZoneEntered(zone, who) where zone == pad {
    if loot.len() < 8 { loot.push(health % 10) } else { play(who, 2) }
  }

  on Tick(dt) {
    position += velocity * dt
    if dot(position, position) > 7777 { velocity = -velocity }
  }
}
