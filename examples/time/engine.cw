// What the other scripts here need of an engine. Each body stands in for it until the game binds the native.

/// The engine posts these.
event Kicked(target: object, who: object)
event Hit(target: object, damage: int)
event Skipped()

/// What the stand-ins have shown, for the tests to look at.
var shown: list<string<48>, 64>

fn show(text: string<48>) {
  print(text)
  if shown.len() < 64 { shown.push(text) }
}

native fn play_sound(at: object, sound: name) { show("{at} sounds {sound}") }
native fn drop_loot(at: object, loot: name) { show("{at} drops {loot}") }
native fn set_solid(target: object, solid: bool) { show("{target} solid: {solid}") }
native fn letterbox(is_on: bool) { show("letterbox: {is_on}") }

/// Sentence: {actor} plays {clip}
native action animate(actor: object, clip: name, length: float = 1) {
  show("{actor} plays {clip}")
  wait seconds(length)
}

/// Sentence: {actor} says {line}
native action say(actor: object, line: string<32>) {
  show("{actor}: {line}")
  wait seconds(1)
}

/// Sentence: {actor} runs to {place}
native action run_to(actor: object, place: object) {
  wait seconds(3)
  show("{actor} reaches {place}")
}

/// Sentence: {actor} shoots at {target}
native action shoot(actor: object, target: object) {
  show("{actor} shoots at {target}")
  wait seconds(0.5)
}
