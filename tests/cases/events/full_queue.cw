event Ping()
var heard = 0
script Pot { on Stop { print("stops") } }

script Main {
  on Start {
    spawn Pot() on @pot
    wait frames(1)
    for i in 0..65537 { emit Ping() }   //! fault queue_full
    spawn Pot()                         //! fault queue_full
    for i in 0..100000 { despawn @pot } //> stops
    wait frames(1)
    print(heard)                        //> 65536
  }
  on Ping { heard += 1 }
}
