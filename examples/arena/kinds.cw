// The brute walks up and punches.

fn spawn_brute(body: object, target: object) { spawn Enemy(target, Burrow, Chase, Maul) on body }

tree Burrow() : Spawning { sequence { do tell("{self} digs itself out"); do seconds(1) } }

tree Chase(target: object) : Positioning { do CloseIn(target, 1.5) }

tree Maul(target: object) : Combat { reactive sequence { check gap(self, target) <= 2; do Strike(target, "mauls", 2) } }

// The imp hops between the perches around its target, and spits from them.

fn spawn_imp(body: object, target: object) { spawn Enemy(target, Swoop, Hop, Spit, toughness: 4, rest: 3) on body }

tree Swoop() : Spawning { sequence { do tell("{self} swoops in"); do seconds(0.5) } }

tree Hop(target: object) : Positioning { do context_seek("perch", area: ContextArea(target, 15), hops: 100) }

tree Spit(target: object) : Combat {
  reactive sequence { check context_phase_of(self) == ContextPhase.Idle; do Strike(target, "spits at", 1) }
}
