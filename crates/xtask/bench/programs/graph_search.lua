local N, FAR = 60000, 1000000000
local floor = math.floor
local targets, weights = {}, {}

local function push(costs, nodes, size, cost, node)
  local i = size
  while i > 0 do
    local parent = floor((i - 1) / 2)
    if costs[parent] <= cost then break end
    costs[i], nodes[i] = costs[parent], nodes[parent]
    i = parent
  end
  costs[i], nodes[i] = cost, node
end

local function pop(costs, nodes, size)
  local cost, node, i = costs[size], nodes[size], 0
  while 2 * i + 1 < size do
    local child = 2 * i + 1
    if child + 1 < size and costs[child + 1] < costs[child] then child = child + 1 end
    if cost <= costs[child] then break end
    costs[i], nodes[i] = costs[child], nodes[child]
    i = child
  end
  costs[i], nodes[i] = cost, node
end

local function shortest(start)
  local best, costs, nodes, size, total = {}, {}, {}, 1, 0
  for i = 0, N - 1 do best[i] = FAR end
  best[start] = 0
  push(costs, nodes, 0, 0, start)
  while size > 0 do
    local cost, node = costs[0], nodes[0]
    size = size - 1
    pop(costs, nodes, size)
    if cost <= best[node] then
      total = total + cost
      for k, next in ipairs(targets[node]) do
        local further = cost + weights[node][k]
        if further < best[next] then
          best[next] = further
          push(costs, nodes, size, further, next)
          size = size + 1
        end
      end
    end
  end
  return total
end

local seed, check = 3, 0
for i = 0, N - 1 do
  targets[i], weights[i] = {}, {}
  for k = 1, 5 do
    seed = seed * 48271 % 2147483647
    targets[i][k], weights[i][k] = seed % N, seed % 97 + 1
  end
end
for start = 0, 15 do check = (check * 31 + shortest(start)) % 1000000007 end
print(string.format("check %d", check))
