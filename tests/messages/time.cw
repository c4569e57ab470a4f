event Hit(amount: int)

/// Sentence: {actor} waves at {whom}
action wave(actor: object) { wait frames(1) }
action type Gait()
action again() { wait again() }
fn hurry() { wait frames(1) }

script Door { state Open { on Exit { wait frames(1) } } }

script Main {
  on Hit { wait seconds(1) }
  on Start { wave(self) }
  on Start {
    together {
      track { wait signal a; signal b }
      track { wait signal b; signal a }
    }
  }
  on Start {
    race {
      track { wait signal c; signal d }
      track { wait signal d; signal c }
      track { wait frames(1) }
    }
  }
  on Start { together { track { return } } }
  on Start { race { } }
  on Start { wait Hit(1) }
  on Start { wait Gait() }
  on Start { wait for wave }
  on Start { wait for signal a }
  on Start { go to Open }
  on Start { goto Open }
}
