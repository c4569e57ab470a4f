// A chest that opens when three statues are broken.

/// Something has been smashed.
event Broken(what: object)

native fn open_lid(chest: object)

/// Reports, once, that one statue has been broken.
script StatueWatcher {
  param statue: object
  var fallen = false
  event Fell()

  on Broken(what) where what == statue && !fallen {
    fallen = true
    emit Fell()
  }
}

script Counter {
  param limit: int
  var count = 0
  event Reached()

  fn bump() {
    count += 1
    if count == limit { emit Reached() }
  }
}

script RuneChest {
  param first: object
  param second: object
  param third: object
  saved var open = false

  embed left = StatueWatcher(first)
  embed middle = StatueWatcher(second)
  embed right = StatueWatcher(third)
  embed runes = Counter(limit: 3)

  on left.Fell { runes.bump() }
  on middle.Fell { runes.bump() }
  on right.Fell { runes.bump() }

  on runes.Reached where !open {
    open = true
    open_lid(self)
  }
}

test "the chest opens at the third statue, and not before" {
  spawn RuneChest(@wolf, @bear, @raven) on @chest
  emit Broken(@wolf)
  emit Broken(@wolf)
  emit Broken(@raven)
  emit Broken(@vase)
  wait frames(1)
  assert(RuneChest(@chest).runes.count == 2, "a statue counts once")
  assert(!RuneChest(@chest).open)

  emit Broken(@bear)
  wait frames(1)
  assert(RuneChest(@chest).open)
}

test "the chest is still open when the player comes back" {
  spawn RuneChest(@wolf, @bear, @raven) on @chest
  for statue in [@wolf, @bear, @raven] { emit Broken(statue) }
  wait frames(1)
  despawn @chest
  spawn RuneChest(@wolf, @bear, @raven) on @chest
  wait frames(1)
  assert(RuneChest(@chest).open)
}
