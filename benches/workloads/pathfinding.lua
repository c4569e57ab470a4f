local SIDE, FAR = 128, 1000000
local CELLS = SIDE * SIDE
local STEP_X, STEP_Y = { 1, -1, 0, 0 }, { 0, 0, 1, -1 }
-- The heap is two arrays, so that it makes no garbage.
local toll, cost, estimates, cells, open_count = {}, {}, {}, {}, 0

local function add_open(estimate, cell)
  local at = open_count + 1
  open_count = at
  while at > 1 do
    local parent = floor(at / 2)
    if estimates[parent] <= estimate then break end
    estimates[at], cells[at] = estimates[parent], cells[parent]
    at = parent
  end
  estimates[at], cells[at] = estimate, cell
end

local function take_best()
  local best, estimate, cell = cells[1], estimates[open_count], cells[open_count]
  local count, at = open_count - 1, 1
  open_count = count
  if count == 0 then return best end
  while 2 * at <= count do
    local child = 2 * at
    if child < count and estimates[child + 1] < estimates[child] then child = child + 1 end
    if estimate <= estimates[child] then break end
    estimates[at], cells[at] = estimates[child], cells[child]
    at = child
  end
  estimates[at], cells[at] = estimate, cell
  return best
end

local function search(from, goal_x, goal_y)
  for cell = 1, CELLS do cost[cell] = FAR end
  open_count = 0
  cost[from + 1] = 0
  add_open(0, from)
  while open_count > 0 do
    local cell = take_best()
    if cell == goal_y * SIDE + goal_x then return cost[cell + 1] end
    local row = floor(cell / SIDE)
    local column = cell - row * SIDE
    for way = 1, 4 do
      local x, y = column + STEP_X[way], row + STEP_Y[way]
      if x >= 0 and x < SIDE and y >= 0 and y < SIDE then
        local next = y * SIDE + x
        local so_far = cost[cell + 1] + toll[next + 1]
        if toll[next + 1] ~= 0 and so_far < cost[next + 1] then
          cost[next + 1] = so_far
          add_open(so_far + abs(goal_x - x) + abs(goal_y - y), next)
        end
      end
    end
  end
  return -1
end

local function setup()
  for cell = 1, CELLS do toll[cell] = next_random(4) end
end

local function run()
  for trip = 1, 4 do report(search(trip * 20 * SIDE + 9, SIDE - 5, SIDE - trip * 25)) end
end

return { setup = setup, run = run }
