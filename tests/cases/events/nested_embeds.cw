event Poke(strength: float)

script Sensor {
  param least: float
  param label: string<8> = "inner"
  saved var pokes = 0
  var twice = pokes * 2
  event Felt()
  on Poke(strength) where strength >= least { pokes += 1; emit Felt() }
  on Felt { print("{label} feels {pokes}, from {twice}") }
}

script Panel {
  param least: int
  embed low = Sensor(least)
  embed high = Sensor(5, label: "high")
  var start = low.pokes + high.pokes
  query total() -> int { return low.pokes + high.pokes - start }
  on high.Felt { print("{self} hears high") }
}

script Wall { param least: int; embed panel = Panel(least) }

script Main {
  on Start {
    spawn Wall(2) on @wall
    emit Poke(1); emit Poke(3)      //> inner feels 1, from 0
    wait frames(1)
    despawn @wall
    spawn Wall(4) on @wall
    emit Poke(6)
    //> inner feels 2, from 2
    //> high feels 1, from 0
    //> wall hears high
    wait frames(1)
    print("{Wall(@wall).panel.total()} {Wall(@wall).panel.low.least}")  //> 2 4.0
  }
}
