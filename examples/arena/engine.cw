// What the arena needs of an engine, beyond what context actions do. A native's body stands in until the game binds it.

/// What has been told, for the tests to look at.
var story: list<string<48>, 128>

fn tell(text: string<48>) {
  print("{time():.1} {text}")
  if story.len() < 128 { story.push(text) }
}

query gap(one: object, other: object) -> float { return distance(context_position(one), context_position(other)) }

/// Walks until a target is within reach, and gives whether it is.
/// Sentence: close in on {target}
tree CloseIn(target: object, reach: float) {
  reactive selector {
    check gap(self, target) <= reach
    do context_move(self, target)
  }
}

/// Sentence: {attacker} winds up {blow}
native action wind_up(attacker: object, blow: name) { wait seconds(0.6) }
