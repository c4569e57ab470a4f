/// Plays each example in turn, standing in for the player.
script Main {
  on Start {
    spawn Gate() on @gate
    spawn Breakable(health: 1, loot: "coin") on @pot
    for _ in 0..3 { emit Kicked(@gate, @player) }
    wait frames(1)
    wait until Gate(@gate).in_state(Open)
    emit Hit(@pot, 5)
    wait seconds(1)

    spawn Canyon(@scout) on @canyon
    wait for Ambush_shot

    spawn Encounter() on @yard
    for number in 0..5 {
      wait seconds(2)
      emit Hit(child(@yard, "raider{number}"), 1)
    }
    wait until Encounter(@yard).in_state(Won)

    spawn Crash(@camera, @hero, @bridge) on @train
  }
}
