-- Every listener is called, and returns early unless the event is for it.
local listeners

local function forget_listeners() listeners = { damaged = {}, zone_entered = {} } end

local function listen(event, _, instance)
  local all = listeners[event]
  all[#all + 1] = instance
end

local function damaged(target, source, amount)
  local all = listeners.damaged
  for i = 1, #all do all[i]:damaged(target, source, amount) end
end

local function zone_entered(zone, who)
  local all = listeners.zone_entered
  for i = 1, #all do all[i]:zone_entered(zone, who) end
end
