// The host spawns the HUD, then pots, barrels, creatures and triggers, each on an object of its own.

const SHATTER = 1
const EXPLODE = 2
const GROWL = 3
const CLICK = 4

event Scored(points: int)

script Hud {
  var score = 0
  on Scored(points) { score += points }
  on Tick { print("Score: {score}") }
}

script Pot {
  var health = 200

  on Damaged(target, amount) where target == self {
    health -= amount
    if health > 0 { return }
    health = 200
    play(self, SHATTER)
    emit Scored(1)
  }
}

script Barrel {
  param armour: int
  var health = 300

  on Damaged(target, amount) where target == self && amount > armour {
    health -= amount - armour
    if health > 0 { return }
    health = 300
    play(self, EXPLODE)
    emit Scored(5)
  }
}

script Creature {
  param speed: float
  var position: vec3
  var velocity = vec3(speed, 0, 1)
  var health = 500
  var foe: object

  on Tick(dt) {
    position += velocity * dt
    if dot(position, position) > 400 { velocity = -velocity }
  }

  on Damaged(target, source, amount) where target == self {
    foe = source
    health -= amount
    if health > 0 { return }
    health = 500
    play(foe, GROWL)
    emit Scored(int(abs(position.x)))
  }
}

script Trigger {
  param pad: object
  var entries = 0

  on ZoneEntered(zone) where zone == pad {
    entries += 1
    if entries % 8 == 0 { play(self, CLICK) }
  }
}
