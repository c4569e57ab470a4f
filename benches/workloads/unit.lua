Chest7777 = {}
Chest7777.__index = Chest7777

function Chest7777.new(object, pad)
  local chest = { object = object, pad = pad, armour = 3, health = 7777, x = 0, y = 0, z = 0, vx = 1, vy = 0, vz = 1, loot = {} }
  return setmetatable(chest, Chest7777)
end

function Chest7777:worth()
  local total = 0
  for _, item in ipairs(self.loot) do total = total + item * 7777 end
  return total
end

function Chest7777:damaged(target, _, amount)
  if target ~= self.object or amount <= self.armour then return end
  self.health = self.health - (amount - self.armour)
  if self.health > 0 then return end
  play(self.object, 1)
  print("Chest 7777 drops " .. self:worth() .. " gold")
  self.loot = {}
end

function Chest7777:zone_entered(zone, who)
  if zone ~= self.pad then return end
  if #self.loot < 8 then table.insert(self.loot, self.health % 10) else play(who, 2) end
end

function Chest7777:tick(dt)
  local x, y, z = self.x + self.vx * dt, self.y + self.vy * dt, self.z + self.vz * dt
  self.x, self.y, self.z = x, y, z
  if x * x + y * y + z * z > 7777 then self.vx, self.vy, self.vz = -self.vx, -self.vy, -self.vz end
end
