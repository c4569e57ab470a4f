-- For LuaJIT: the engine makes one call a frame, and the events are read through the FFI.
local ffi = require("ffi")
local EVENTS = ffi.typeof("const struct { int32_t kind, target, other, amount; } *")

local function deliver(pointer, count)
  local events = ffi.cast(EVENTS, pointer)
  for i = 0, count - 1 do
    local event = events[i]
    if event.kind == 0 then damaged(event.target, event.other, event.amount) else zone_entered(event.target, event.other) end
  end
end
