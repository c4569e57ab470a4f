// Every kind of value, across the boundary in both directions. The C and Rust tests share it.
enum Rune { Red, Green, Blue }
struct Loot { kind: name, rune: Rune, rare: bool, counts: list<int, 3>, label: string<6> }

/// A comment may hold */ and /* and ??/ and a backslash \
/// ```
/// or a fence
/// ```
event Everything(flag: bool, count: int, big: long, weight: float, exact: double, at: vec3, tag: name, who: object,
  rune: Rune, note: string<12>, loot: Loot, pair: [float; 2])
event Nothing()
event Größe(class: int, type: int, fields: int, events: int)

native fn take(flag: bool, count: int, big: long, weight: float, exact: double, at: vec3, tag: name, who: object,
  rune: Rune, note: string, loot: Loot, pair: [float; 2])
native query give_loot(rune: Rune) -> Loot
native query give_rune(position: int) -> Rune
native query give_vector(scale: float) -> vec3
native query give_flag(count: int) -> bool
native query give_text() -> string<8>
native fn change(ref count: int, ref label: string<6>, ref at: vec3)
native fn delete(user: object?, result: int) -> double
native query health(who: object) -> float { return 75 }

script Echo {
  param label: string<6> = "echo"
  param least = 0
  var heard = 0
  var loot: Loot

  on Everything(flag, count, big, weight, exact, at, tag, who, rune, note, loot: found, pair) where count >= least {
    heard += 1
    loot = found
    take(flag, count, big, weight, exact, at, tag, who, rune, note, found, pair)
  }

  on Nothing {
    var count = 1
    var text = label
    var at = vec3(1, 2, 3)
    change(ref count, ref text, ref at)
    print("{give_loot(Rune.Blue)} {give_rune(1)} {give_vector(2)} {give_flag(2)} {give_text()}")
    print("{count} {text} {at} {delete(none, 3)} {health(self)}")
  }

  on Größe(class, type, fields, events) { print("{give_rune(class)} {delete(self, type)} {give_loot(Rune.Red).label}{fields + events}") }
  on Stop { print("{self} stops") }
}

/// Brings something, in time.
native action fetch(from: object, rune: Rune) -> Loot
native action bow() { wait frames(1) }

script Courier {
  state Out {
    on Enter {
      let loot = wait fetch(self, Rune.Blue)
      print(loot.label)
      wait bow()
      go Out
    }
  }
}
