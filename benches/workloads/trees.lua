-- A behaviour tree library. All agents share one tree, and a node keeps what it must remember in its own slot of the
-- agent's `memory`, which is `false` while the node is not running. A tick makes no garbage. A tree for each
-- agent, with the state in its nodes, takes several times as long under LuaJIT.
local bt = { now = 0 }
do
  local SUCCESS, FAILURE, RUNNING = 1, 2, 3
  local slots = 0
  local function new_slot()
    slots = slots + 1
    return slots
  end

  -- Call it once the tree is built.
  function bt.new_memory()
    local memory = {}
    for slot = 1, slots do memory[slot] = false end
    return memory
  end

  local function class()
    local methods = {}
    methods.__index = methods
    return methods
  end

  -- Only a node that is running is ever halted.
  local function halt_child(self, agent, memory)
    memory[self.slot] = false
    self.child:halt(agent, memory)
  end

  local function halt_running_child(self, agent, memory)
    local running = memory[self.slot]
    memory[self.slot] = false
    self[running]:halt(agent, memory)
  end

  local Check = class()
  function bt.check(test) return setmetatable({ test = test }, Check) end
  function Check:tick(agent) return self.test(agent) and SUCCESS or FAILURE end

  -- Takes no time, and fails only on `false`.
  local Call = class()
  function bt.call(act) return setmetatable({ act = act }, Call) end
  function Call:tick(agent) return self.act(agent) == false and FAILURE or SUCCESS end

  -- `update` gives true once the work is done. `start` and `stop` are optional.
  local Task = class()
  function bt.task(update, start, stop)
    return setmetatable({ update = update, start = start or false, stop = stop or false, slot = new_slot() }, Task)
  end
  function Task:tick(agent, memory)
    if not memory[self.slot] then
      memory[self.slot] = true
      if self.start then self.start(agent) end
    end
    if not self.update(agent) then return RUNNING end
    self:halt(agent, memory)
    return SUCCESS
  end
  function Task:halt(agent, memory)
    memory[self.slot] = false
    if self.stop then self.stop(agent) end
  end

  -- `start` is optional.
  local Wait = class()
  function bt.wait(seconds, start)
    return setmetatable({ seconds = seconds, start = start or false, slot = new_slot() }, Wait)
  end
  function Wait:tick(agent, memory)
    local deadline = memory[self.slot]
    if not deadline then
      memory[self.slot] = bt.now + self.seconds
      if self.start then self.start(agent) end
    elseif bt.now >= deadline then
      memory[self.slot] = false
      return SUCCESS
    end
    return RUNNING
  end
  function Wait:halt(_, memory) memory[self.slot] = false end

  -- A sequence or selector: it goes on to the next child while each gives `pass`.
  local Chain = class()
  Chain.halt = halt_running_child
  function Chain:tick(agent, memory)
    local slot, pass = self.slot, self.pass
    for i = memory[slot] or 1, self.count do
      local status = self[i]:tick(agent, memory)
      if status ~= pass then
        memory[slot] = status == RUNNING and i
        return status
      end
    end
    memory[slot] = false
    return pass
  end

  local Reactive = class()
  Reactive.halt = halt_running_child
  function Reactive:tick(agent, memory)
    local slot, pass = self.slot, self.pass
    for i = 1, self.count do
      local status = self[i]:tick(agent, memory)
      if status ~= pass then
        local running = memory[slot]
        if running and running > i then self[running]:halt(agent, memory) end
        memory[slot] = status == RUNNING and i
        return status
      end
    end
    memory[slot] = false
    return pass
  end

  local function composite(methods, pass)
    return function(children)
      children.count, children.pass, children.slot = #children, pass, new_slot()
      return setmetatable(children, methods)
    end
  end
  bt.sequence, bt.selector = composite(Chain, SUCCESS), composite(Chain, FAILURE)
  bt.reactive_sequence, bt.reactive_selector = composite(Reactive, SUCCESS), composite(Reactive, FAILURE)

  -- Succeeds once enough children have, and fails once one does. Each child's last status has a slot.
  local Parallel = class()
  function bt.parallel(successes, children)
    children.count, children.successes, children.base = #children, successes, slots
    slots = slots + #children
    return setmetatable(children, Parallel)
  end
  function Parallel:tick(agent, memory)
    local base, wanted = self.base, self.successes
    for i = 1, self.count do
      if memory[base + i] == SUCCESS then wanted = wanted - 1 end
    end
    for i = 1, self.count do
      if memory[base + i] ~= SUCCESS then
        local status = self[i]:tick(agent, memory)
        memory[base + i] = status
        if status == SUCCESS then wanted = wanted - 1 end
        if status == FAILURE or wanted == 0 then
          self:halt(agent, memory)
          return status
        end
      end
    end
    return RUNNING
  end
  function Parallel:halt(agent, memory)
    for i = 1, self.count do
      if memory[self.base + i] == RUNNING then self[i]:halt(agent, memory) end
      memory[self.base + i] = false
    end
  end

  local Always = class()
  function bt.always_succeed(child) return setmetatable({ child = child, result = SUCCESS }, Always) end
  function bt.always_fail(child) return setmetatable({ child = child, result = FAILURE }, Always) end
  function Always:tick(agent, memory)
    return self.child:tick(agent, memory) == RUNNING and RUNNING or self.result
  end
  function Always:halt(agent, memory) self.child:halt(agent, memory) end

  -- Each new run starts on the next tick. A second slot says whether the child is running.
  local Loop = class()
  local function loop(pass)
    return function(times, child)
      return setmetatable({ child = child, times = times, pass = pass, slot = new_slot(), busy = new_slot() }, Loop)
    end
  end
  bt.repeater, bt.retry = loop(SUCCESS), loop(FAILURE)
  function Loop:tick(agent, memory)
    local status = self.child:tick(agent, memory)
    memory[self.busy] = status == RUNNING
    if status == RUNNING then return RUNNING end
    local runs = (memory[self.slot] or 0) + 1
    local goes_on = status == self.pass and runs < self.times
    memory[self.slot] = goes_on and runs
    return goes_on and RUNNING or status
  end
  function Loop:halt(agent, memory)
    if memory[self.busy] then self.child:halt(agent, memory) end
    memory[self.slot], memory[self.busy] = false, false
  end

  local Timeout = class()
  Timeout.halt = halt_child
  function bt.timeout(seconds, child)
    return setmetatable({ child = child, seconds = seconds, slot = new_slot() }, Timeout)
  end
  function Timeout:tick(agent, memory)
    local deadline = memory[self.slot]
    if not deadline then
      memory[self.slot] = bt.now + self.seconds
    elseif bt.now >= deadline then
      self:halt(agent, memory)
      return FAILURE
    end
    local status = self.child:tick(agent, memory)
    if status ~= RUNNING then memory[self.slot] = false end
    return status
  end

  -- Its slot outlasts a run.
  local Cooldown = class()
  Cooldown.halt = Always.halt
  function bt.cooldown(seconds, child)
    return setmetatable({ child = child, seconds = seconds, slot = new_slot() }, Cooldown)
  end
  function Cooldown:tick(agent, memory)
    if bt.now < (memory[self.slot] or 0) then return FAILURE end
    local status = self.child:tick(agent, memory)
    if status == SUCCESS then memory[self.slot] = bt.now + self.seconds end
    return status
  end
end

