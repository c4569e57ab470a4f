local TURNS = 2000
local rolls = {}

local function contains(list, sought)
  for i = 1, #list do
    if list[i] == sought then return true end
  end
  return false
end

local function setup()
  for i = 1, TURNS * 8 do rolls[i] = next_random(200) end
end

local function run()
  local shots, count, recent, fresh_hits = {}, 0, {}, 0
  for turn = 0, TURNS - 1 do
    for i = 1, 8 do
      local roll = rolls[turn * 8 + i]
      count = count + 1
      shots[count] = { target = roll, distance = 100 + roll, speed = 3 + i }
    end
    local i = 1
    while i <= count do
      local shot = shots[i]
      shot.distance = shot.distance - shot.speed
      if shot.distance > 0 then
        i = i + 1
      else
        shots[i] = shots[count]
        shots[count] = nil
        count = count - 1
        if not contains(recent, shot.target) then
          if #recent == 32 then table.remove(recent, 1) end
          recent[#recent + 1] = shot.target
          fresh_hits = fresh_hits + 1
        end
      end
    end
  end
  report(fresh_hits)
  report(count)
end

return { setup = setup, run = run }
