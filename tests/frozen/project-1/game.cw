script Level { }

script Keeper {
  param size: int
  param clip: name<animation> = "swing"
  saved var visits = 0
  saved var other = size == 3 ? @hut : @gate

  on Start {
    visits += 1
    print("{self} {size} {visits} {other}")
  }
}
