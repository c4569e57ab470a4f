// Each of these is added to the level 100,000 times, on objects that no event is aimed at.

native action walk(who: object)

script OnTimer {
  on Start { wait seconds(1e9); report(1) }
}

script OnAction {
  on Start { wait walk(self); report(2) }
}

script OnEvent {
  on Start { wait for Damaged(target) where target == self; report(3) }
}

script InState {
  state Asleep {
    on Damaged(target) where target == self { go Awake }
  }
  state Awake {
    on Tick { report(4) }
  }
}
