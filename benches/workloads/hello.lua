local function run()
  for _ = 1, 1000 do print("Hello, world!") end
end

return { run = run }
