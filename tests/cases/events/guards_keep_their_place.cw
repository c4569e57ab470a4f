event Hit(target: object, amount: int)
native query is_awake(who: object) -> bool

script Guard {
  param share: int
  // Both natives are called, and both divisions made, though only one instance is the target.
  on Hit(target) where !is_awake(self) && target == self { print("{self} is hit") }
  on Hit(target, amount) where amount / share > 0 && target == none { }   //! fault div_zero
  on Hit(target) where target == self && is_awake(self) || target == none { }
}

script Main {
  on Start { spawn Guard(0) on @a; spawn Guard(1) on @b; emit Hit(@b, 1) }
}
//> [host] is_awake(a)
//> [host] is_awake(b)
//> b is hit
//> [host] is_awake(b)
