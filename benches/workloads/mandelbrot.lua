local function run()
  local inside = 0
  for row = 0, 799 do
    for column = 0, 799 do
      local cr, ci, zr, zi, steps = column / 400 - 1.5, row / 400 - 1, 0.0, 0.0, 0
      while steps < 50 and zr * zr + zi * zi <= 4 do
        zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
        steps = steps + 1
      end
      if steps == 50 then inside = inside + 1 end
    end
  end
  report(inside)
end

return { run = run }
