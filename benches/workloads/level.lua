-- The level's scripts. `listening.lua` or `routed.lua` comes first, and gives them `listen` and the dispatch.
local SHATTER, EXPLODE, GROWL, CLICK = 1, 2, 3, 4
local creatures, score = {}, 0

local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

local Pot, Barrel, Creature, Trigger = class(), class(), class(), class()

function Pot:damaged(target, _, amount)
  if target ~= self.object then return end
  self.health = self.health - amount
  if self.health > 0 then return end
  self.health = 200
  play(target, SHATTER)
  score = score + 1
end

function Barrel:damaged(target, _, amount)
  if target ~= self.object or amount <= self.armour then return end
  self.health = self.health - (amount - self.armour)
  if self.health > 0 then return end
  self.health = 300
  play(target, EXPLODE)
  score = score + 5
end

function Creature:tick(dt)
  local x, y, z = self.x + self.vx * dt, self.y + self.vy * dt, self.z + self.vz * dt
  self.x, self.y, self.z = x, y, z
  if x * x + y * y + z * z > 400 then self.vx, self.vy, self.vz = -self.vx, -self.vy, -self.vz end
end

function Creature:damaged(target, source, amount)
  if target ~= self.object then return end
  self.foe = source
  self.health = self.health - amount
  if self.health > 0 then return end
  self.health = 500
  play(source, GROWL)
  score = score + floor(abs(self.x))
end

function Trigger:zone_entered(zone)
  if zone ~= self.pad then return end
  self.entries = self.entries + 1
  if self.entries % 8 == 0 then play(self.object, CLICK) end
end

local function setup(pots, barrels, creature_count, triggers)
  local object = 0
  forget_listeners()
  creatures, score = {}, 0
  for _ = 1, pots do
    object = object + 1
    listen("damaged", object, setmetatable({ object = object, health = 200 }, Pot))
  end
  for i = 0, barrels - 1 do
    object = object + 1
    listen("damaged", object, setmetatable({ object = object, armour = i % 10, health = 300 }, Barrel))
  end
  for i = 0, creature_count - 1 do
    object = object + 1
    local speed = 1.0 + i % 4
    local creature = {
      object = object, speed = speed, x = 0.0, y = 0.0, z = 0.0, vx = speed, vy = 0.0, vz = 1.0, health = 500, foe = 0,
    }
    creatures[i + 1] = setmetatable(creature, Creature)
    listen("damaged", object, creature)
  end
  for _ = 1, triggers do
    object = object + 1
    listen("zone_entered", object, setmetatable({ object = object, pad = object, entries = 0 }, Trigger))
  end
end

local function run()
  print("Score: " .. score)
  local creatures = creatures
  for i = 1, #creatures do creatures[i]:tick(1 / 32) end
end

return { setup = setup, damaged = damaged, zone_entered = zone_entered, run = run, deliver = deliver }
