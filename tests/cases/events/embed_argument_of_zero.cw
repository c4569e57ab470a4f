// An embed's argument becomes a constant after checking, so a divisor can be a 0 or a -1 that the checker never saw.

event Shared(amount: int)

script Share {
  param among: int
  on Start {
    print(10 / among) //! fault div_zero
    print(long(10) % among) //! fault div_zero
  }
  on Shared(amount) where amount / among == 0 { print("nothing each") } //! fault div_zero
}

script Main {
  embed nobody = Share(0)
  embed backwards = Share(-1)
  on Start { emit Shared(4) }
}
//> 0
//> 0
//> -10
//> 0
//> nothing each
