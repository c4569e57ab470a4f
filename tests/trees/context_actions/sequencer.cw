// With library/context_actions.
// Stages that end by their behaviour, by time and by an event; one that fails; and a sequencer that loops.

tree Stay(spot: object, slot: int) : ContextBehaviour { keep_running }
tree Obedient() { repeat { always_succeed { do context_obey() } } }

script Guide { on Start { wait Obedient() } }

script Sentry {
  embed rounds = ContextSequencer(stages: [ContextStage(@gate, stay: 1), ContextStage(@wall, stay: 1)], loops: true)
  on Start { wait Obedient() }
}

script Main {
  var log: string
  on ContextPhaseBegan(spot, phase) { log += phase == ContextPhase.Idle ? " {spot}" : " {phase}" }
  on ContextLeft(outcome) { log += " {outcome}" }
  on ContextStageBegan(stage) { log += " [{stage}]" }
  on ContextSequenceEnded(completed) { log += " [{completed}]" }

  on Start {
    context_put(@wall, vec3(2, 0, 0))
    context_put(@urn, vec3(4, 0, 0))
    context_put(@vase, vec3(6, 0, 0))
    spawn ContextSpot(links: [ContextLink(ContextLinkKind.Direct, @wall, "jump")]) on @gate
    spawn ContextSpot(behaviour: Stay) on @wall
    spawn ContextSpot("relic", behaviour: Stay) on @urn
    spawn ContextSpot("relic", behaviour: Stay) on @vase
    spawn Guide() on @guide

    let relic = ContextStage(category: "relic", stay: 1)
    let gate = ContextStage(@gate)
    spawn ContextSequencer(@guide, [gate, gate, ContextStage(@wall), relic, relic]) on @tour
    wait show("waits at the wall", 20)
    emit ContextAdvance() to @tour
    wait show("advanced", 6)

    spawn ContextSequencer(@guide, [ContextStage(@nowhere), ContextStage(@gate)], patience: 1) on @detour
    wait show("no such spot", 2)
    spawn ContextSequencer(@guide, [], loops: true) on @empty
    wait show("no stages", 1)

    spawn ContextSequencer(@guide, [ContextStage(@wall)]) on @vigil
    wait seconds(3)
    despawn @vigil
    wait show("despawned", 1)
    despawn @guide

    spawn Sentry() on @sentry
    wait seconds(3.5)
    despawn @sentry
    wait show("looping", 1)
    for spot in [@gate, @wall, @urn, @vase] { assert(context_free_slots(spot) == 1) }
  }

  action show(title: string<32>, length: float) {
    wait seconds(length)
    print("{title}:{log}")
    log = ""
  }
}
//> waits at the wall: [0] Approach Entry gate [1] gate [2] Done Link wall
//> advanced: [3] Exit CalledAway Approach Entry urn [4] Exit CalledAway Approach Entry vase [true] Exit CalledAway
//> no such spot: [0] [false]
//> no stages: [true]
//> despawned: [0] Approach Entry wall Exit CalledAway
//> looping: [0] Approach Entry gate [1] CalledAway Link wall [0] Exit CalledAway Approach Entry gate Halted
