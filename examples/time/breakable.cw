/// How a prop goes to pieces.
action type Breaking(prop: object)

action Shatter(prop: object) : Breaking { wait animate(prop, "shatter", 0.2) }

action Explode(prop: object) : Breaking {
  wait animate(prop, "fizz", 2)
  play_sound(prop, "boom")
}

/// Any prop that can be broken: a pot, a barrel or a crate differs only in these params.
script Breakable {
  param health = 10
  /// Blows below this do nothing.
  param armour = 0
  param breaking: Breaking = Shatter
  param loot: name = ""
  /// With 0 it stays broken.
  param seconds_to_mend = 0.0
  var left = health

  state Whole {
    on Enter { left = health }
    on Hit(target, damage) where target == self && damage > armour {
      left -= damage
      if left <= 0 { go Broken }
    }
  }

  state Broken {
    on Enter {
      wait breaking(self)
      if loot != "" { drop_loot(self, loot) }
      if seconds_to_mend <= 0 { despawn; return }
      wait seconds(seconds_to_mend)
      go Whole
    }
  }
}

test "a pot shatters once, and drops its loot" {
  spawn Breakable(health: 1, loot: "coin") on @pot
  emit Hit(@pot, 5)
  emit Hit(@pot, 5)
  wait seconds(1)
  assert(shown == ["pot plays shatter", "pot drops coin"], "{shown}")
}

test "a barrel shrugs off light blows, explodes and comes back" {
  spawn Breakable(health: 20, armour: 5, breaking: Explode, seconds_to_mend: 10) on @barrel
  emit Hit(@barrel, 5)
  emit Hit(@barrel, 15)
  wait frames(1)
  assert(Breakable(@barrel).left == 5)
  emit Hit(@barrel, 15)
  wait seconds(3)
  assert(Breakable(@barrel).in_state(Broken) && shown == ["barrel plays fizz", "barrel sounds boom"], "{shown}")
  wait seconds(10)
  assert(Breakable(@barrel).in_state(Whole) && Breakable(@barrel).left == 20)
}
