// Quicksort, with an insertion sort for short stretches.

const COUNT = 10000

struct Target { distance: int, id: int, health: int, threat: int }

fn insertion_sort(ref targets: [Target; COUNT], first: int, last: int) {
  for i in first + 1..=last {
    let moved = targets[i]
    var at = i
    while at > first && targets[at - 1].distance > moved.distance {
      targets[at] = targets[at - 1]
      at -= 1
    }
    targets[at] = moved
  }
}

fn sort(ref targets: [Target; COUNT], first: int, last: int) {
  if last - first < 12 {
    insertion_sort(ref targets, first, last)
    return
  }
  let pivot = targets[(first + last) / 2].distance
  var low = first
  var high = last
  while low <= high {
    while targets[low].distance < pivot { low += 1 }
    while targets[high].distance > pivot { high -= 1 }
    if low <= high {
      let kept = targets[low]
      targets[low] = targets[high]
      targets[high] = kept
      low += 1
      high -= 1
    }
  }
  sort(ref targets, first, high)
  sort(ref targets, low, last)
}

script Main {
  var unsorted: [Target; COUNT]
  var targets: [Target; COUNT]

  on Start {
    for id in 0..COUNT { unsorted[id] = Target(next_random(100000), id, 100, id % 7) }
  }

  on Tick {
    targets = unsorted
    sort(ref targets, 0, COUNT - 1)
    for i in 0..COUNT step 100 { report(targets[i].id) }
  }
}
