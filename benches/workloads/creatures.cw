// 1,000 creatures, each running a tree of 100 nodes. Every leaf, decorator and composite counts as one, and a
// `do` of another tree counts as that tree's nodes, at each use. The number over each tree takes in its subtrees.

const CREATURES = 1000
const STIMULI = 8
const WALK = 2
const RUN = 3
const REACH = 10
const RANGE = 90
const TERRITORY = 160
const BEAT = 50

enum Clip {
  Die, Loot, Stagger, Cry, Puzzle, Smash, Jab, Recover, Block,
  Aim, Growl, Alert, Search, Look, Sit, Stand, Fletch, Fidget,
}
struct Point { x: int, y: int }

event Sensed(who: int, kind: int, dx: int, dy: int)

// Each step and each clip adds to this, so it depends on all that the creatures do.
var total = 0
var chasers = 0

fn offset(radius: int) -> int { return next_random(2 * radius + 1) - radius }

script Creature {
  param id: int
  param home: Point
  var at = home
  var foe: Point
  var noise: Point
  var waypoint: Point
  var health = 100
  var stamina = 100
  var arrows = 3
  var foe_health = 0
  var has_heard = false
  var is_staggered = false
  var is_blocking = false

  on Start { wait Live() }

  // 100: its own 12, and 13 + 35 + 16 + 11 + 13.
  tree Live() {
    repeat {
      reactive selector {
        sequence { check health <= 0; do animate(Clip.Die, 24); do show(Clip.Loot); do seconds(2); do respawn() }
        sequence { check is_staggered; do animate(Clip.Stagger, 10); do { is_staggered = false } }
        do Flee()
        do Fight()
        do Investigate()
        do Patrol()
        do Idle()
      }
    }
  }

  // 13
  tree Flee() {
    sequence {
      check health < 30
      always_succeed { cooldown(20) { do animate(Clip.Cry, 6) } }
      do Travel(home, RUN)
      do { foe_health = 0 }
      do heal()
    }
  }

  // 35
  tree Fight() {
    reactive sequence {
      check foe_health > 0
      selector {
        sequence {
          check foe_distance() <= REACH
          selector {
            cooldown(4) { sequence { check stamina >= 30; do Strike(Clip.Smash, 14, 30) } }
            sequence { check stamina >= 20; repeat(2) { do Strike(Clip.Jab, 5, 10) } }
            do block()
          }
        }
        cooldown(3) {
          sequence { check arrows > 0; check foe_distance() <= RANGE; do animate(Clip.Aim, 12); do shoot() }
        }
        timeout(2) {
          parallel(successes: 1) {
            do chase()
            repeat { sequence { do frames(12); do show(Clip.Growl) } }
          }
        }
        do { foe_health = 0 }
      }
    }
  }

  // 16
  tree Investigate() {
    sequence {
      check has_heard
      do animate(Clip.Alert, 8)
      always_succeed { do Travel(noise, WALK) }
      always_succeed { retry(3) { sequence { do animate(Clip.Search, 10); do search() } } }
      do { has_heard = false }
    }
  }

  // 11
  tree Patrol() {
    cooldown(8) {
      repeat(3) { sequence { do pick_waypoint(); do Travel(waypoint, WALK); do animate(Clip.Look, 16) } }
    }
  }

  // 13
  tree Idle() {
    selector {
      sequence { check stamina < 50; do animate(Clip.Sit, 12); do rest(); do animate(Clip.Stand, 12) }
      sequence { check arrows < 3; do animate(Clip.Fletch, 30); do { arrows += 1 } }
      sequence { do animate(Clip.Fidget, 20); do seconds(1) }
    }
  }

  // 6
  tree Travel(goal: Point, speed: int) {
    retry(2) {
      selector {
        timeout(1.5) { do travel(goal, speed) }
        always_fail { do animate(Clip.Puzzle, 8) }
      }
    }
  }

  // 4
  tree Strike(clip: Clip, windup: int, force: int) {
    sequence { do animate(clip, windup); do hit(force); do animate(Clip.Recover, 6) }
  }

  action animate(clip: Clip, length: int) {
    show(clip)
    wait frames(length)
  }

  action travel(goal: Point, speed: int) {
    while !advance(goal, speed) { wait frames(1) }
  }

  action chase() {
    chasers += 1
    defer { chasers -= 1 }
    while foe_distance() > REACH {
      advance(foe, RUN)
      wait frames(1)
    }
  }

  action block() {
    is_blocking = true
    defer { is_blocking = false }
    wait animate(Clip.Block, 16)
    stamina += 25
  }

  action heal() {
    while health < 80 { health += 1; wait frames(1) }
  }

  action rest() {
    while stamina < 100 { stamina += 2; wait frames(1) }
  }

  query foe_distance() -> int { return max(abs(foe.x - at.x), abs(foe.y - at.y)) }

  fn show(clip: Clip) { total += 1000 * (1 + int(clip)) + health + stamina + arrows + foe_health }

  fn advance(goal: Point, speed: int) -> bool {
    at.x += clamp(goal.x - at.x, -speed, speed)
    at.y += clamp(goal.y - at.y, -speed, speed)
    total += at.x + at.y
    return at.x == goal.x && at.y == goal.y
  }

  fn pick_waypoint() {
    waypoint = Point(home.x + offset(BEAT), home.y + offset(BEAT))
  }

  // The foe hits back, unless it has moved away.
  fn hit(force: int) -> bool {
    stamina -= force
    if foe_distance() > REACH { return false }
    foe_health -= force
    health -= next_random(8)
    return true
  }

  fn shoot() {
    arrows -= 1
    foe_health -= 15
  }

  fn search() -> bool {
    if next_random(4) != 0 { return false }
    arrows = min(arrows + 2, 6)
    return true
  }

  fn respawn() {
    at = home
    health = 100
    foe_health = 0
    has_heard = false
    is_staggered = false
  }

  // Of ten stimuli, four are noises, two are sightings and four are stray blows.
  on Sensed(who, kind, dx, dy) where who == id {
    if health <= 0 { return }
    if kind < 4 {
      if !has_heard { noise = Point(home.x + dx, home.y + dy) }
      has_heard = true
    } else if kind < 6 {
      foe = Point(home.x + dx, home.y + dy)
      if foe_health <= 0 { foe_health = 60 }
    } else if !is_blocking {
      let damage = 5 + abs(dx) % 40
      health -= damage
      if damage >= 25 { is_staggered = true }
    }
  }
}

script Main {
  on Start {
    for i in 0..CREATURES { spawn Creature(i, Point(200 + i % 40 * 25, 200 + i / 40 * 25)) }
  }

  on Tick {
    report(total)
    report(chasers)
    total = 0
    for _ in 0..STIMULI {
      emit Sensed(next_random(CREATURES), next_random(10), offset(TERRITORY), offset(TERRITORY))
    }
  }
}
