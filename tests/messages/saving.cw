var gold was coins = 0
var silver was coins = 0
saved state

script Pot {
  saved state
  var hits was cracks = 0
  var cracks = 0
  var late: int was early
}

script Door {
  saved state Open { }
}
