-- The tree of `creatures.cw`, node for node, on the library in `trees.lua`.
local CREATURES, STIMULI, FRAME, FOREVER = 1000, 8, 1 / 32, math.huge
local WALK, RUN, REACH, RANGE, TERRITORY, BEAT = 2, 3, 10, 90, 160, 50
local DIE, LOOT, STAGGER, CRY, PUZZLE, SMASH, JAB, RECOVER, BLOCK = 1, 2, 3, 4, 5, 6, 7, 8, 9
local AIM, GROWL, ALERT, SEARCH, LOOK, SIT, STAND, FLETCH, FIDGET = 10, 11, 12, 13, 14, 15, 16, 17, 18
local min, max = math.min, math.max
local check, call, task, wait = bt.check, bt.call, bt.task, bt.wait
local sequence, selector, repeater, retry = bt.sequence, bt.selector, bt.repeater, bt.retry
local timeout, cooldown, always_succeed = bt.timeout, bt.cooldown, bt.always_succeed
local creatures, total, chasers = {}, 0, 0

local function foe_distance(c) return max(abs(c.foe_x - c.x), abs(c.foe_y - c.y)) end

local function show(c, clip) total = total + 1000 * clip + c.health + c.stamina + c.arrows + c.foe_health end

local function advance(c, goal_x, goal_y, speed)
  local x = c.x + min(max(goal_x - c.x, -speed), speed)
  local y = c.y + min(max(goal_y - c.y, -speed), speed)
  c.x, c.y, total = x, y, total + x + y
  return x == goal_x and y == goal_y
end

local function offset(radius) return next_random(2 * radius + 1) - radius end

local function pick_waypoint(c) c.waypoint_x, c.waypoint_y = c.home_x + offset(BEAT), c.home_y + offset(BEAT) end

local function animate(clip, frames) return wait(frames * FRAME, function(c) show(c, clip) end) end

local function chase(c)
  if foe_distance(c) <= REACH then return true end
  advance(c, c.foe_x, c.foe_y, RUN)
  return false
end

local function start_block(c)
  c.block_end = bt.now + 16 * FRAME
  c.is_blocking = true
  show(c, BLOCK)
end

local function block(c)
  if bt.now < c.block_end then return false end
  c.stamina = c.stamina + 25
  return true
end

local function heal(c)
  if c.health >= 80 then return true end
  c.health = c.health + 1
  return false
end

local function rest(c)
  if c.stamina >= 100 then return true end
  c.stamina = c.stamina + 2
  return false
end

local function hit(c, force)
  c.stamina = c.stamina - force
  if foe_distance(c) > REACH then return false end
  c.foe_health, c.health = c.foe_health - force, c.health - next_random(8)
  return true
end

local function shoot(c) c.arrows, c.foe_health = c.arrows - 1, c.foe_health - 15 end

local function forget_foe(c) c.foe_health = 0 end

local function search(c)
  if next_random(4) ~= 0 then return false end
  c.arrows = min(c.arrows + 2, 6)
  return true
end

local function respawn(c)
  c.x, c.y, c.health, c.foe_health, c.has_heard, c.is_staggered = c.home_x, c.home_y, 100, 0, false, false
end

local function sense(c, kind, dx, dy)
  if c.health <= 0 then return end
  if kind < 4 then
    if not c.has_heard then c.noise_x, c.noise_y = c.home_x + dx, c.home_y + dy end
    c.has_heard = true
  elseif kind < 6 then
    c.foe_x, c.foe_y = c.home_x + dx, c.home_y + dy
    if c.foe_health <= 0 then c.foe_health = 60 end
  elseif not c.is_blocking then
    local damage = 5 + abs(dx) % 40
    c.health = c.health - damage
    if damage >= 25 then c.is_staggered = true end
  end
end

-- `goal` names a place on the blackboard. None moves during a trip, so it need not be copied.
local function Travel(goal, speed)
  local x, y = goal .. "_x", goal .. "_y"
  return retry(2, selector {
    timeout(1.5, task(function(c) return advance(c, c[x], c[y], speed) end)),
    bt.always_fail(animate(PUZZLE, 8)),
  })
end

local function Strike(clip, windup, force)
  return sequence { animate(clip, windup), call(function(c) return hit(c, force) end), animate(RECOVER, 6) }
end

local Flee = sequence {
  check(function(c) return c.health < 30 end),
  always_succeed(cooldown(20, animate(CRY, 6))),
  Travel("home", RUN),
  call(forget_foe),
  task(heal),
}

local Fight = bt.reactive_sequence {
  check(function(c) return c.foe_health > 0 end),
  selector {
    sequence {
      check(function(c) return foe_distance(c) <= REACH end),
      selector {
        cooldown(4, sequence { check(function(c) return c.stamina >= 30 end), Strike(SMASH, 14, 30) }),
        sequence { check(function(c) return c.stamina >= 20 end), repeater(2, Strike(JAB, 5, 10)) },
        task(block, start_block, function(c) c.is_blocking = false end),
      },
    },
    cooldown(3, sequence {
      check(function(c) return c.arrows > 0 end),
      check(function(c) return foe_distance(c) <= RANGE end),
      animate(AIM, 12),
      call(shoot),
    }),
    timeout(2, bt.parallel(1, {
      task(chase, function() chasers = chasers + 1 end, function() chasers = chasers - 1 end),
      repeater(FOREVER, sequence { wait(12 * FRAME), call(function(c) show(c, GROWL) end) }),
    })),
    call(forget_foe),
  },
}

local Investigate = sequence {
  check(function(c) return c.has_heard end),
  animate(ALERT, 8),
  always_succeed(Travel("noise", WALK)),
  always_succeed(retry(3, sequence { animate(SEARCH, 10), call(search) })),
  call(function(c) c.has_heard = false end),
}

local Patrol = cooldown(8, repeater(3, sequence {
  call(pick_waypoint),
  Travel("waypoint", WALK),
  animate(LOOK, 16),
}))

local Idle = selector {
  sequence { check(function(c) return c.stamina < 50 end), animate(SIT, 12), task(rest), animate(STAND, 12) },
  sequence {
    check(function(c) return c.arrows < 3 end),
    animate(FLETCH, 30),
    call(function(c) c.arrows = c.arrows + 1 end),
  },
  sequence { animate(FIDGET, 20), wait(1) },
}

local Live = repeater(FOREVER, bt.reactive_selector {
  sequence {
    check(function(c) return c.health <= 0 end),
    animate(DIE, 24),
    call(function(c) show(c, LOOT) end),
    wait(2),
    call(respawn),
  },
  sequence {
    check(function(c) return c.is_staggered end),
    animate(STAGGER, 10),
    call(function(c) c.is_staggered = false end),
  },
  Flee,
  Fight,
  Investigate,
  Patrol,
  Idle,
})

local function setup()
  for i = 0, CREATURES - 1 do
    local x, y = 200 + i % 40 * 25, 200 + floor(i / 40) * 25
    local c = {
      x = x, y = y, home_x = x, home_y = y, foe_x = 0, foe_y = 0, noise_x = 0, noise_y = 0,
      waypoint_x = 0, waypoint_y = 0, health = 100, stamina = 100, arrows = 3, foe_health = 0, block_end = 0,
      has_heard = false, is_staggered = false, is_blocking = false, memory = bt.new_memory(),
    }
    creatures[i + 1] = c
    Live:tick(c, c.memory)
  end
end

local function run()
  bt.now = bt.now + FRAME
  for i = 1, CREATURES do
    local c = creatures[i]
    Live:tick(c, c.memory)
  end
  report(total)
  report(chasers)
  total = 0
  for _ = 1, STIMULI do
    local c = creatures[1 + next_random(CREATURES)]
    sense(c, next_random(10), offset(TERRITORY), offset(TERRITORY))
  end
end

return { setup = setup, run = run }
