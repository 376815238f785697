-- A simulation by events: patients queue at desks, and each event is a closure in a heap.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local events, now, serial = {}, 0, 0
local function before(a, b) return a.time < b.time or (a.time == b.time and a.serial < b.serial) end
local function schedule(delay, action)
  local event = {time = now + delay, serial = serial, action = action}
  serial = serial + 1
  local i = #events + 1
  while i > 1 do
    local parent = math.floor(i / 2)
    if not before(event, events[parent]) then break end
    events[i] = events[parent]
    i = parent
  end
  events[i] = event
end
local function nextEvent()
  local first = events[1]
  local last = table.remove(events)
  local count = #events
  if count == 0 then return first end
  local i = 1
  while 2 * i <= count do
    local child = 2 * i
    if child < count and before(events[child + 1], events[child]) then child = child + 1 end
    if not before(events[child], last) then break end
    events[i] = events[child]
    i = child
  end
  events[i] = last
  return first
end
local advance
local function serve(desk, patient)
  desk.free = desk.free - 1
  desk.waited = desk.waited + (now - patient.since)
  schedule(desk.pace * (1 + random(100) / 64), function()
    desk.free = desk.free + 1
    desk.served = desk.served + 1
    if #desk.line > 0 then serve(desk, table.remove(desk.line, 1)) end
    advance(patient)
  end)
end
function advance(patient)
  if #patient.route == 0 then return end
  local desk = table.remove(patient.route)
  patient.since = now
  if desk.free > 0 then serve(desk, patient) else desk.line[#desk.line + 1] = patient end
end
local desks = {}
for i = 0, 7 do desks[i + 1] = {free = 4 + i, pace = 4 + i, waited = 0, served = 0, line = {}} end
local function arrive(left)
  local route = {}
  for n = 1, 1 + random(5) do route[n] = desks[1 + random(8)] end
  advance({route = route, since = 0})
  if left > 0 then schedule(random(7) / 4, function() arrive(left - 1) end) end
end
arrive(250000)
while #events > 0 do
  local event = nextEvent()
  now = event.time
  event.action()
end
local check = 0
for _, desk in ipairs(desks) do check = mix(check, desk.served + math.floor(desk.waited)) end
print(check)
