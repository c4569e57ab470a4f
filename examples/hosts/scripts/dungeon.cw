// The scripts of the example hosts: a pressure plate that opens a gate, and spikes that hurt.

/// Something has stepped on a trigger.
event Stepped(trigger: object, who: object, weight: float)

/// Starts an animation.
native fn play(target: object, anim: name)
/// Takes health away, and gives what is left.
native fn hurt(who: object, amount: int) -> int
/// Puts a line on the screen.
native fn show(text: string)

script Gate {
  param plate: object
  param min_weight = 50.0
  saved var open = false

  on Stepped(trigger, weight) where trigger == plate && weight >= min_weight && !open {
    open = true
    play(self, "rise")
  }
}

script Spikes {
  param damage: int

  on Stepped(trigger, who) where trigger == self {
    let left = hurt(who, damage)
    show("{who} has {left} health left")
  }
}
