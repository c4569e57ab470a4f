local total = 0

local function damaged(_, _, amount) total = total + amount end

local function run()
  report(total)
  total = 0
end

return { damaged = damaged, run = run }
