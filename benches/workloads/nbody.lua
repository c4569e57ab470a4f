-- Plain numbers, as in Lua that has to be quick: a vector class would make garbage at every operator.
local DT = 0.01

local function body(x, y, z, vx, vy, vz, mass)
  return { x = x, y = y, z = z, vx = vx, vy = vy, vz = vz, mass = mass }
end

local function advance(bodies)
  local count = #bodies
  for i = 1, count do
    local a = bodies[i]
    local x, y, z, vx, vy, vz, mass = a.x, a.y, a.z, a.vx, a.vy, a.vz, a.mass
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local squared = dx * dx + dy * dy + dz * dz
      local pull = DT / (squared * sqrt(squared))
      local on_a, on_b = b.mass * pull, mass * pull
      vx, vy, vz = vx - dx * on_a, vy - dy * on_a, vz - dz * on_a
      b.vx, b.vy, b.vz = b.vx + dx * on_b, b.vy + dy * on_b, b.vz + dz * on_b
    end
    a.vx, a.vy, a.vz = vx, vy, vz
  end
  for i = 1, count do
    local a = bodies[i]
    a.x, a.y, a.z = a.x + a.vx * DT, a.y + a.vy * DT, a.z + a.vz * DT
  end
end

local function run()
  local bodies = {
    body(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 39.478),
    body(4.841, -1.160, -0.104, 0.606, 2.812, -0.025, 0.0377),
    body(8.343, 4.125, -0.404, -1.011, 1.826, 0.008, 0.0113),
    body(12.894, -15.111, -0.223, 1.083, 0.869, -0.011, 0.0017),
    body(15.380, -25.919, 0.179, 0.979, 0.595, -0.035, 0.0020),
  }
  for _ = 1, 10000 do advance(bodies) end
  for _, a in ipairs(bodies) do
    report(floor(a.x * 10))
    report(floor(a.y * 10))
  end
end

return { run = run }
