// What every workload is compiled with. A kernel prepares in `Start`, which is not timed, and works in `Tick`.

native fn report(value: int)
native fn play(target: object, clip: int)
native fn add(a: int, b: int) -> int

event Damaged(target: object, source: object, amount: int)
event ZoneEntered(zone: object, who: object)

var seed = 1

fn next_random(below: int) -> int {
  seed = int(long(seed) * 16807 % 2147483647)
  return seed % below
}
