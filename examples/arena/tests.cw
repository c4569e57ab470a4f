query times_told(text: string<48>) -> int {
  var count = 0
  for line in story { count += int(line == text) }
  return count
}

query free_perches() -> int {
  return context_free_slots(@pillar) + context_free_slots(@arch) + context_free_slots(@ledge)
}

fn set_scene(hero_at: vec3) {
  build_arena()
  context_put(@hero, hero_at)
  spawn Health(100) on @hero
}

// A test's world runs for as long as any tree does.
fn clear_scene() {
  despawn @ada
  for enemy in enemies { despawn enemy }
}

test "the companion follows, and stops short of the hero" {
  set_scene(vec3(-20, 0, 0))
  defer { clear_scene() }
  spawn Companion(@hero) on @ada
  wait seconds(6)
  assert(gap(@ada, @hero) > 1.5 && gap(@ada, @hero) <= 2 && story.len() == 0, "{gap(@ada, @hero)} {story}")
}

test "the companion inspects a spot near the hero, once" {
  set_scene(vec3(10, 0, 0))
  defer { clear_scene() }
  spawn Companion(@hero) on @ada
  wait seconds(30)
  assert(story == ["ada inspects the mural"] && gap(@ada, @hero) <= 2, "{story}")
}

test "the companion leaves a spot when the hero walks off" {
  set_scene(vec3(10, 0, 0))
  defer { clear_scene() }
  spawn Companion(@hero) on @ada
  wait until context_phase_of(@ada) == ContextPhase.Idle
  context_put(@hero, vec3(-10, 0, 0))
  wait for ContextLeft(spot, outcome)
  assert(spot == @mural && outcome == ContextOutcome.Lost && context_free_slots(@mural) == 1)
}

test "a fight frees the companion's spot, and it goes back afterwards" {
  set_scene(vec3(10, 0, 0))
  defer { clear_scene() }
  spawn Companion(@hero) on @ada
  wait until context_phase_of(@ada) == ContextPhase.Idle
  context_put(@brute, vec3(14, 0, 0))
  spawn_brute(@brute, @hero)
  wait frames(2)
  assert(context_spot_of(@ada) == none && context_free_slots(@mural) == 1)
  wait seconds(10)
  assert(times_told("ada shoots brute") == 3 && times_told("brute dies") == 1, "{story}")
  assert(times_told("ada inspects the mural") == 2, "{story}")
}

test "a brute digs itself out, closes in, and rests between blows" {
  set_scene(vec3(10, 0, 0))
  defer { clear_scene() }
  spawn_brute(@brute, @hero)
  wait seconds(0.9)
  assert(gap(@brute, @hero) == 10)
  wait seconds(6)
  assert(story == ["brute digs itself out", "brute mauls hero", "brute mauls hero"], "{story}")
  assert(Health(@hero).left == 96)
}

test "an imp hops round the perches without coming down, and spits from them" {
  set_scene(vec3(20, 0, 0))
  defer { clear_scene() }
  context_put(@imp, vec3(30, 0, 6))
  spawn_imp(@imp, @hero)
  wait until context_phase_of(@imp) == ContextPhase.Idle
  for _ in 0..300 {
    assert(context_position(@imp).y >= 3 && free_perches() == 2)
    wait frames(1)
  }
  for perch in [@pillar, @arch, @ledge] { assert(times_told("imp lands on the {perch}") > 0, "{story}") }
  assert(times_told("imp spits at hero") >= 2, "{story}")
}

test "imps never share a perch, and free them as they die" {
  set_scene(vec3(20, 0, 0))
  defer { clear_scene() }
  let imps = [@imp1, @imp2, @imp3, @imp4]
  for imp in imps { spawn_imp(imp, @hero) }
  wait seconds(1)
  assert(free_perches() == 0)
  for _ in 0..600 {
    var used: list<object, 4>
    for imp in imps {
      let perch = context_spot_of(imp)
      assert(perch == none || !used.contains(perch))
      used.push(perch)
    }
    wait frames(1)
  }
  for imp in imps { emit Struck(imp, @hero, "smites", 9) }
  wait frames(1)
  assert(free_perches() == 3 && enemies.len() == 0)
}

test "the companion leads the way out, after a fight that comes between" {
  set_scene(vec3(26, 0, -12))
  defer { clear_scene() }
  context_put(@ada, vec3(26, 0, -8))
  spawn Companion(@hero) on @ada
  spawn WayOut(@ada, @hero) on @gateway
  wait seconds(1)
  context_put(@brute, vec3(26, 0, -10))
  spawn_brute(@brute, @hero)
  wait seconds(20)
  let last = story.len() - 1
  assert(story[last - 2] == "brute dies" && story[last - 1] == "ada pulls the lever", "{story}")
  assert(story[last] == "ada waits at the gate", "{story}")
  context_put(@hero, vec3(31, 0, 0))
  wait for ContextSequenceEnded(completed)
  wait frames(2)
  assert(completed && context_free_slots(@gate) == 1)
}
