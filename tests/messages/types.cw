enum Rune { Red, Green, Blue }
native fn play(target: object, anim: name)
fn bump(ref count: int = 1) { }
fn odd(items: list, size: [int; 0], n: int?) { }
var huge: [[int; 1000000]; 1000000]
var roll = frame()
var unknown

fn mistakes(n: int, rune: Rune) -> int {
  let whole: int = 1.5
  let half: float = 1 / 2
  let mask = 0xFFFFFFFF
  let pair: [int; 2] = [1, 2, 3]
  let fixed: int
  print(n / 0)
  print("score: " + n)
  print(int("12"))
  print(play(self, "idle"))
  if n { play("door", "open") }
  play(self)
  play(self, anmi: "open")
  bump(n)
  match rune { Rune.Red => return 1 }
  break
}
fn forgetful(n: int) -> int { if n > 0 { return n } }
script Main { on Start { return 1 } }
