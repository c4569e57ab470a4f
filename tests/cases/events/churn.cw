// Rows close up and tables grow and shrink, and spawn order holds throughout.
event Cull(keep_every: int)
event Call(from: int)
var heard: list<int, 16>

script Ant {
  param id: int
  on Cull(keep_every) where id % keep_every != 0 { despawn }
  on Call(from) where id >= from { heard.push(id) }
}

script Main {
  on Start {
    for i in 0..1000 { spawn Ant(999 - i) }
    emit Cull(250)
    wait frames(1)
    for i in 0..40 { spawn Ant(1000 + 125 * i) }
    emit Cull(500)
    wait frames(1)
    emit Call(0)
    wait frames(1)
    print(heard)   //> [500, 0, 1000, 1500, 2000, 2500, 3000, 3500, 4000, 4500, 5000, 5500]
  }
}
