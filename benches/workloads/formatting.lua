local FOES = { "goblin", "skeleton archer", "bat", "cave troll" }
local format = string.format

local function run()
  for i = 0, 1999 do
    print(format("%s #%d takes %.2f damage at (%d, %d)", FOES[i % 4 + 1], i, i * 0.37, i * 7 % 640, i * 13 % 480 - 240))
  end
end

return { run = run }
