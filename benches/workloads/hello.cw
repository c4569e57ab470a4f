script Main {
  on Tick {
    for _line in 0..1000 { print("Hello, world!") }
  }
}
