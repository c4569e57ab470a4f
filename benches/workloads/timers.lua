-- With waits this short, testing every deadline is faster than keeping a heap.
local SENTRIES = 10000
local yield = coroutine.yield
local total, now, sentries, deadlines = 0, 0, {}, {}

local function patrol(pause)
  while true do
    yield((1 + pause) / 32)
    total = total + pause
    pause = (pause + 4) % 15
  end
end

local function setup()
  for i = 1, SENTRIES do
    sentries[i] = coroutine.wrap(patrol)
    deadlines[i] = sentries[i](next_random(15))
  end
end

local function run()
  now = now + 1 / 32
  for i = 1, SENTRIES do
    if deadlines[i] <= now then deadlines[i] = now + sentries[i]() end
  end
  report(total)
  total = 0
end

return { setup = setup, run = run }
