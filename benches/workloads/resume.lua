-- The least that a scheduler can do: no deadlines, and no test of whether a coroutine has ended.
local SENTRIES = 10000
local yield = coroutine.yield
local total, sentries = 0, {}

local function patrol(stride)
  while true do
    local walked = 0
    for leg = 0, 2 do
      yield()
      walked = walked + stride + leg
    end
    total = total + walked
  end
end

local function setup()
  for i = 1, SENTRIES do
    sentries[i] = coroutine.wrap(patrol)
    sentries[i]((i - 1) % 7)
  end
end

local function run()
  for i = 1, SENTRIES do sentries[i]() end
  report(total)
  total = 0
end

return { setup = setup, run = run }
