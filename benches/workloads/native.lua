local function run()
  local sum = 0
  for i = 0, 9999 do sum = add(sum, i) end
  report(sum)
end

return { run = run }
