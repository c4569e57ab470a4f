// A loop that is optimised for the case that nothing goes wrong still faults at the very pass where something does.
//$ --budget 120

var xs: [int; 20]
var queue: list<int, 20>

fn add_each(ref to: [int; 20], ref from: [int; 20]) {
  for i in 1..20 { to[i] += from[i - 1] }
}

fn sum_into(ref total: int) {
  for i in 0..12 { total += xs[i] }
}

script Main {
  var passes = 0

  on Start {
    for i in 0..=xs.len() { xs[i] = 1 }   //! fault index
    add_each(ref xs, ref xs)
    print(xs[19])                         //> 20
    sum_into(ref xs[1])
    print(xs[1])                          //> 81
  }

  on Start {
    var steps: [int; 12]
    for i in 0..12 { steps[i] = steps[3] + 1 }
    print(steps)                          //> [1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2]
  }

  on Start {
    queue = [1; 10]
    var seen = 0
    for item in queue {
      seen += item
      if queue.len() < 16 { queue.push(2) }
    }
    print(seen)                           //> 22
  }

  on Start {
    for i in 2147483640..=2147483647 { passes += i - 2147483640 }
    print(passes)                         //> 28
    passes = 0
    for _pass in 0..1000 { passes += 1 }  //! fault budget
  }

  on Start { print(passes) }              //> 112
}
