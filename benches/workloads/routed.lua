-- Routed by hand, through a table keyed on the target.
local listeners

local function forget_listeners() listeners = { damaged = {}, zone_entered = {} } end

local function listen(event, target, instance) listeners[event][target] = instance end

local function damaged(target, source, amount)
  local instance = listeners.damaged[target]
  if instance then instance:damaged(target, source, amount) end
end

local function zone_entered(zone, who)
  local instance = listeners.zone_entered[zone]
  if instance then instance:zone_entered(zone, who) end
end
