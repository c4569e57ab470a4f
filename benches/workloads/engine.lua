-- What every workload starts with. The runner passes the natives as C functions; LuaJIT calls them through its FFI,
-- which its traces can do without leaving.
local engine, print, report, play, add = ...
if jit then
  local ffi = require("ffi")
  local natives = ffi.cast([[struct {
    void (*print)(void *, const char *, size_t);
    void (*report)(void *, int32_t);
    void (*play)(void *, int32_t, int32_t);
    int32_t (*add)(void *, int32_t, int32_t);
  } *]], engine)
  -- A light userdata as an argument would keep each call out of the traces.
  local engine = ffi.cast("void *", engine)
  local c_print, c_report, c_play, c_add = natives.print, natives.report, natives.play, natives.add
  print = function(text) c_print(engine, text, #text) end
  report = function(value) c_report(engine, value) end
  play = function(object, clip) c_play(engine, object, clip) end
  add = function(a, b) return c_add(engine, a, b) end
end

local seed = 1
local function next_random(below)
  seed = seed * 16807 % 2147483647
  return seed % below
end

local floor, sqrt, abs = math.floor, math.sqrt, math.abs
