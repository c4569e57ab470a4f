//$ --budget 100
event Burn(n: int)
event Report()
var burns = 0

script Main {
  on Start { emit Burn(0) }
  on Burn(n) {
    burns += 1
    for i in 0..100 { }
    emit Burn(n + 1)                //! fault storm
  }
  on Tick { emit Report() }
  on Report { print(burns) }        //> 10
}
