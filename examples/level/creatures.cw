// Creatures that graze near home, and run from noises.

event Noise(at: vec3, loudness: float)

enum Mood { Grazing, Wandering, Fleeing }

var distance_walked: double = 0
var scares = 0

fn spot_near(centre: vec3, radius: float) -> vec3 {
  let angle = random() * 6.2831853
  return centre + vec3(cos(angle), 0, sin(angle)) * (radius * random())
}

script Creature {
  param home: vec3
  param speed = 1.5
  /// Quieter noises than this go unnoticed.
  param nerve = 0.5

  var position = home
  var goal = home
  var mood = Mood.Grazing
  var appetite = 1.0

  /// Takes a step, and says whether it has arrived.
  fn walk(stride: float) -> bool {
    let step = min(stride, distance(position, goal))
    position += normalize(goal - position) * step
    distance_walked += step
    return step < stride
  }

  on Tick(dt) {
    match mood {
      Mood.Grazing => {
        appetite -= dt
        if appetite <= 0 {
          goal = spot_near(home, 6)
          mood = Mood.Wandering
        }
      }
      Mood.Wandering, Mood.Fleeing => {
        let pace = mood == Mood.Fleeing ? 3 * speed : speed
        if walk(pace * dt) {
          appetite = 0.5 + random()
          mood = Mood.Grazing
        }
      }
    }
  }

  on Noise(at, loudness) where loudness >= nerve && distance(at, position) < 20 * loudness {
    goal = position + normalize(position - at) * 8
    mood = Mood.Fleeing
    scares += 1
  }
}

test "a creature runs from a loud noise nearby, and ignores a faint one" {
  spawn Creature(home: vec3(1, 0, 0)) on @deer
  emit Noise(vec3(0, 0, 0), 0.25)
  wait frames(1)
  assert(Creature(@deer).mood == Mood.Grazing)

  emit Noise(vec3(0, 0, 0), 1)
  wait seconds(1)
  assert(Creature(@deer).position.x > 5)
}
