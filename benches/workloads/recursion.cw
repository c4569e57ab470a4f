query fibonacci(n: int) -> int {
  if n < 2 { return n }
  return fibonacci(n - 1) + fibonacci(n - 2)
}

script Main {
  var depth = 28
  on Tick { report(fibonacci(depth)) }
}
