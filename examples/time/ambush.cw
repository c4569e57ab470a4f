/// Plays the scene in `ambush.cwg`, unless the player skips it.
script Canyon {
  param scout: object
  var is_alarm_raised = false

  on Start {
    race {
      track { wait Ambush(bandit: @bandit, scout: scout, cover: @rock) }
      track { wait for Skipped }
    }
  }

  on Ambush_shot(owner) where owner == self { is_alarm_raised = true }
}

test "the bandit shoots once he has taunted and the scout has fled" {
  spawn Canyon(@scout) on @canyon
  wait seconds(2.9)
  assert(shown == ["letterbox: true", "bandit: Run, little rabbit!", "bandit plays laugh"], "{shown}")
  shown.clear()
  wait seconds(1)
  assert(shown == ["scout reaches rock", "bandit shoots at rock", "letterbox: false"], "{shown}")
  assert(Canyon(@canyon).is_alarm_raised)
}

test "with no scout, the bandit goes on alone" {
  spawn Canyon(none) on @canyon
  wait seconds(3)
  assert(shown.len() == 5 && shown[3] == "bandit shoots at rock", "{shown}")
}

test "an interrupted bandit does not laugh" {
  spawn Canyon(@scout) on @canyon
  wait seconds(0.5)
  emit Ambush_interrupted() to @canyon
  wait seconds(4)
  assert(!shown.contains("bandit plays laugh") && shown.contains("bandit shoots at rock"), "{shown}")
}

test "a skipped ambush cleans up, and nobody shoots" {
  spawn Canyon(@scout) on @canyon
  wait seconds(0.5)
  emit Skipped()
  wait seconds(4)
  assert(shown == ["letterbox: true", "bandit: Run, little rabbit!", "letterbox: false"], "{shown}")
}
