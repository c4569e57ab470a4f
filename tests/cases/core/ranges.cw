fn show(from: long, to: long, by: long) {
  var seen: list<long, 8>
  for i in from..=to step by { seen.push(i - from) }
  print(seen)
}

script Main {
  on Start {
    show(9223372036854775800, 9223372036854775807, 3)     //> [0, 3, 6]
    show(-9223372036854775806, -9223372036854775808, -1)  //> [0, -1, -2]
    show(0, 5, 0)                                         //> []
    show(5, 0, 1)                                         //> []
    show(0, 0, -9223372036854775808)                      //> [0]
    var end = 3
    var passes = 0
    for i in 0..end { end += 1; if i == 1 { continue }; passes += 1 }
    for i in 2147483640..2147483647 step 2000000000 { passes += 10 }
    print(passes)                                         //> 12
  }
}
