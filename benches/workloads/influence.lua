local SIDE = 66
local CELLS = SIDE * SIDE
local sources, map, next = {}, {}, {}

local function copy(to, from)
  for cell = 1, CELLS do to[cell] = from[cell] end
end

local function setup()
  for cell = 1, CELLS do sources[cell], next[cell] = next_random(100000), 0 end
end

local function run()
  local map, next = map, next
  copy(map, sources)
  for _ = 1, 100 do
    for y = 1, SIDE - 2 do
      for x = 2, SIDE - 1 do
        local cell = y * SIDE + x
        next[cell] = floor((4 * map[cell] + map[cell - 1] + map[cell + 1] + map[cell - SIDE] + map[cell + SIDE]) / 8)
      end
    end
    copy(map, next)
  end
  local total = 0
  for cell = 1, CELLS do total = total + map[cell] end
  report(total)
end

return { setup = setup, run = run }
