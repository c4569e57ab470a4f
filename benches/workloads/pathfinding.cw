// A* with a binary heap, over a grid where a quarter of the cells are walls and the rest cost 1 to 3.

const SIDE = 128
const CELLS = SIDE * SIDE
const FAR = 1000000
const STEP_X = [1, -1, 0, 0]
const STEP_Y = [0, 0, 1, -1]

struct Open { estimate: int, cell: int }

script Main {
  var toll: [int; CELLS]
  var cost: [int; CELLS]
  var open: list<Open, CELLS>

  fn add_open(item: Open) {
    var at = open.len()
    open.push(item)
    while at > 0 {
      let parent = (at - 1) / 2
      if open[parent].estimate <= item.estimate { break }
      open[at] = open[parent]
      at = parent
    }
    open[at] = item
  }

  fn take_best() -> Open {
    let best = open[0]
    let item = open.pop()
    let count = open.len()
    if count == 0 { return best }
    var at = 0
    while 2 * at + 1 < count {
      var child = 2 * at + 1
      if child + 1 < count && open[child + 1].estimate < open[child].estimate { child += 1 }
      if item.estimate <= open[child].estimate { break }
      open[at] = open[child]
      at = child
    }
    open[at] = item
    return best
  }

  fn search(from: int, goal_x: int, goal_y: int) -> int {
    cost.fill(FAR)
    open.clear()
    cost[from] = 0
    add_open(Open(0, from))
    while open.len() > 0 {
      let cell = take_best().cell
      if cell == goal_y * SIDE + goal_x { return cost[cell] }
      for way in 0..4 {
        let x = cell % SIDE + STEP_X[way]
        let y = cell / SIDE + STEP_Y[way]
        if x < 0 || x >= SIDE || y < 0 || y >= SIDE { continue }
        let next = y * SIDE + x
        let so_far = cost[cell] + toll[next]
        if toll[next] == 0 || so_far >= cost[next] { continue }
        cost[next] = so_far
        add_open(Open(so_far + abs(goal_x - x) + abs(goal_y - y), next))
      }
    }
    return -1
  }

  on Start {
    for cell in 0..CELLS { toll[cell] = next_random(4) }
  }

  on Tick {
    for trip in 1..=4 { report(search(trip * 20 * SIDE + 9, SIDE - 5, SIDE - trip * 25)) }
  }
}
