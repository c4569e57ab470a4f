local GUARDS, TURNS = 500, 400
local IDLE, PATROL, CHASE, STRIKE, FLEE, REST = 1, 2, 3, 4, 5, 6
local guards, noise, strikes = {}, {}, 0

local function enter(guard, mood)
  guard.mood, guard.timer = mood, 0
end

local function think(guard, heard)
  local mood, timer = guard.mood, guard.timer + 1
  guard.timer = timer
  if mood == IDLE then
    if timer > 5 then enter(guard, PATROL) end
  elseif mood == PATROL then
    if heard > 90 then enter(guard, CHASE) end
  elseif mood == CHASE then
    if heard > 70 then enter(guard, STRIKE) elseif timer > 8 then enter(guard, IDLE) end
  elseif mood == STRIKE then
    strikes = strikes + 1
    guard.health = guard.health - floor(heard / 4)
    enter(guard, guard.health < 30 and FLEE or CHASE)
  elseif mood == FLEE then
    if timer > 10 then enter(guard, REST) end
  else
    guard.health = guard.health + 5
    if guard.health >= 100 then enter(guard, IDLE) end
  end
end

local function setup()
  for i = 1, GUARDS + TURNS do noise[i] = next_random(100) end
  for i = 1, GUARDS do guards[i] = { mood = IDLE, timer = 0, health = 100 } end
end

local function run()
  for _, guard in ipairs(guards) do guard.mood, guard.timer, guard.health = IDLE, 0, 100 end
  strikes = 0
  for turn = 0, TURNS - 1 do
    for i = 1, GUARDS do think(guards[i], noise[i + turn]) end
  end
  report(strikes)
end

return { setup = setup, run = run }
