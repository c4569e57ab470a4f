local LIMIT = 100000
local crossed = {}

local function run()
  local crossed = crossed
  for n = 1, LIMIT do crossed[n] = false end
  local primes = 0
  for n = 2, LIMIT do
    if not crossed[n] then
      primes = primes + 1
      for multiple = 2 * n, LIMIT, n do crossed[multiple] = true end
    end
  end
  report(primes)
end

return { run = run }
