-- The same steps as the others, which also spares `table.sort`'s call for each comparison.
local COUNT = 10000
local unsorted, sorted = {}, {}

local function insertion_sort(targets, first, last)
  for i = first + 1, last do
    local moved, at = targets[i], i
    local distance = moved.distance
    while at > first and targets[at - 1].distance > distance do
      targets[at] = targets[at - 1]
      at = at - 1
    end
    targets[at] = moved
  end
end

local function sort(targets, first, last)
  if last - first < 12 then return insertion_sort(targets, first, last) end
  local pivot, low, high = targets[floor((first + last) / 2)].distance, first, last
  while low <= high do
    while targets[low].distance < pivot do low = low + 1 end
    while targets[high].distance > pivot do high = high - 1 end
    if low <= high then
      targets[low], targets[high] = targets[high], targets[low]
      low, high = low + 1, high - 1
    end
  end
  sort(targets, first, high)
  return sort(targets, low, last)
end

local function setup()
  for id = 0, COUNT - 1 do
    unsorted[id + 1] = { distance = next_random(100000), id = id, health = 100, threat = id % 7 }
  end
end

local function run()
  for i = 1, COUNT do sorted[i] = unsorted[i] end
  sort(sorted, 1, COUNT)
  for i = 1, COUNT, 100 do report(sorted[i].id) end
end

return { setup = setup, run = run }
