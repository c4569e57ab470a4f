// With library/context_actions.
// Past each capacity the newcomer is refused, and there is room again when another goes.

// This hides the built-in, so that the library's faults are printed.
fn assert(ok: bool, message: string) { if !ok { print(message) } }

tree Stay(spot: object, slot: int) : ContextBehaviour { keep_running }

script Guest { on Start { wait context_force(@hall); print("{self} is refused") } }
script Sender { on Start { wait context_send(self, @hall); print("the order of {self} is refused") } }

query numbered(number: int) -> object { return child(@n, "{number}") }

script Main {
  on Start {
    spawn ContextSpot(slots: 1000, behaviour: Stay) on @hall
    spawn ContextSpot(slots: 7) on @hall
    spawn ContextSpot()
    for number in 1..=256 { spawn ContextSpot() on numbered(number) }
    wait frames(1)
    print("slots: {context_free_slots(@hall)} {context_free_slots(numbered(255))} {context_free_slots(numbered(256))}")
    despawn numbered(1)
    despawn numbered(256)
    spawn ContextSpot() on numbered(256)
    wait frames(1)
    print("slots: {context_free_slots(numbered(1))} {context_free_slots(numbered(256))}")

    for number in 1..=257 { spawn Guest() on numbered(number) }
    wait frames(1)
    despawn Guest on numbered(1)
    spawn Guest() on @latecomer
    wait frames(1)
    print("{context_spot_of(@latecomer)} has {context_free_slots(@hall)} free")
    despawn @latecomer
    for number in 1..=257 { despawn numbered(number) }

    for number in 1..=65 { spawn Sender() on numbered(number) }
    despawn numbered(1)
    spawn Sender() on @latecomer
    wait frames(2)
    despawn @latecomer
    for number in 1..=65 { despawn numbered(number) }
    print("{context_free_slots(@hall)} free")
  }
}
//> a context spot needs an object of its own, and is on hall
//> a context spot needs an object of its own, and is on none
//> there are already 256 context spots, so n/256 is left out
//> slots: 1000 1 0
//> slots: 0 1
//> 256 creatures are already using context spots, so n/257 cannot
//> n/257 is refused
//> hall has 744 free
//> there are already 64 orders to use context spots, so n/65 gets none
//> the order of n/65 is refused
//> 1000 free
