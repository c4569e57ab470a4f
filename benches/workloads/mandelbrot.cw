script Main {
  on Tick {
    var inside = 0
    for row in 0..800 {
      for column in 0..800 {
        let cr = double(column) / 400 - 1.5
        let ci = double(row) / 400 - 1
        var zr: double = 0
        var zi: double = 0
        var steps = 0
        while steps < 50 && zr * zr + zi * zi <= 4 {
          let next = zr * zr - zi * zi + cr
          zi = 2 * zr * zi + ci
          zr = next
          steps += 1
        }
        if steps == 50 { inside += 1 }
      }
    }
    report(inside)
  }
}
