-- Luau has a vector type of its own.
type Body = { position: vector, velocity: vector, mass: number }

local DT = 0.01

local function body(x, y, z, vx, vy, vz, mass): Body
  return { position = vector.create(x, y, z), velocity = vector.create(vx, vy, vz), mass = mass }
end

local function advance(bodies: { Body })
  for i, a in bodies do
    local position: vector, velocity: vector, mass: number = a.position, a.velocity, a.mass
    for j = i + 1, #bodies do
      local b = bodies[j]
      local its_position: vector, its_velocity: vector = b.position, b.velocity
      local apart = position - its_position
      local squared = vector.dot(apart, apart)
      local pull = DT / (squared * math.sqrt(squared))
      velocity -= apart * (b.mass * pull)
      b.velocity = its_velocity + apart * (mass * pull)
    end
    a.velocity = velocity
  end
  for _, a in bodies do
    local position: vector, velocity: vector = a.position, a.velocity
    a.position = position + velocity * DT
  end
end

local function run()
  local bodies = {
    body(0, 0, 0, 0, 0, 0, 39.478),
    body(4.841, -1.160, -0.104, 0.606, 2.812, -0.025, 0.0377),
    body(8.343, 4.125, -0.404, -1.011, 1.826, 0.008, 0.0113),
    body(12.894, -15.111, -0.223, 1.083, 0.869, -0.011, 0.0017),
    body(15.380, -25.919, 0.179, 0.979, 0.595, -0.035, 0.0020),
  }
  for _ = 1, 10000 do advance(bodies) end
  for _, a in bodies do
    report(floor(a.position.x * 10))
    report(floor(a.position.y * 10))
  end
end

return { run = run }
