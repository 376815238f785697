-- A* over a grid of tolls, with a binary heap that takes a comparator, and cells keyed by text.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local Heap = {}
Heap.__index = Heap
function Heap:push(item)
  local items = self.items
  local at = #items + 1
  items[at] = item
  while at > 1 do
    local parent = math.floor(at / 2)
    if not self.before(items[at], items[parent]) then break end
    items[at], items[parent] = items[parent], items[at]
    at = parent
  end
end
function Heap:pop()
  local items = self.items
  local first, last = items[1], table.remove(items)
  local count = #items
  if count == 0 then return first end
  items[1] = last
  local at = 1
  while 2 * at <= count do
    local child = 2 * at
    if child < count and self.before(items[child + 1], items[child]) then child = child + 1 end
    if not self.before(items[child], items[at]) then break end
    items[at], items[child] = items[child], items[at]
    at = child
  end
  return first
end

local SIZE = 80
local moves = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

local function route(tolls, from, to)
  local open = setmetatable({items = {}, before = function(a, b) return a.estimate < b.estimate end}, Heap)
  local costs = {[from.x .. ',' .. from.y] = 0}
  open:push({x = from.x, y = from.y, cost = 0, estimate = 0})
  while true do
    local node = open:pop()
    if node.x == to.x and node.y == to.y then return node.cost end
    for _, move in ipairs(moves) do
      local x, y = node.x + move[1], node.y + move[2]
      if x >= 0 and y >= 0 and x < SIZE and y < SIZE then
        local cost = node.cost + tolls[y + 1][x + 1]
        local key = x .. ',' .. y
        local known = costs[key]
        if not known or cost < known then
          costs[key] = cost
          open:push({x = x, y = y, cost = cost, estimate = cost + math.abs(x - to.x) + math.abs(y - to.y)})
        end
      end
    end
  end
end

local tolls = {}
for y = 1, SIZE do
  tolls[y] = {}
  for x = 1, SIZE do tolls[y][x] = 1 + random(9) end
end
local total = 0
for _ = 1, 300 do
  total = mix(total, route(tolls, {x = random(SIZE), y = random(SIZE)}, {x = random(SIZE), y = random(SIZE)}))
end
print(total)
