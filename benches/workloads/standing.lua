local sentries = {}

local function setup()
  for i = 1, 10000 do sentries[i] = (i - 1) % 7 end
end

return { setup = setup, run = function() end }
