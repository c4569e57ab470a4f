script Main {
  var foes: [string<15>; 4] = ["goblin", "skeleton archer", "bat", "cave troll"]

  on Tick {
    for i in 0..2000 {
      let line = "{foes[i % 4]} #{i} takes {double(i) * 0.37:.2} damage at ({i * 7 % 640}, {i * 13 % 480 - 240})"
      print(line)
    }
  }
}
