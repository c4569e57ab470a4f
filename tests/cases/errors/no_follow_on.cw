struct Broken { a: nonsense }                     //! error
event Odd(thing: Broken)
const BAD = missing                               //! error
fn half_written(a: int, -> int { return a }       //! error
script Pot {
  param size: int =                               //! error
  on Odd(thing) where thing.a > BAD { print(thing.b + size) }
}
fn uses(b: Broken) -> int {
  let x = b.a +                                   //! error
  let y: [int; BAD] = [x, half_written(1, 2, 3)]
  spawn Pot(1, 2)
  emit Odd(y)
  while nothing { return x }                      //! error
}
script Main { }
