-- The knapsack problem, in a table that is filled from its end and never cleared.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local best = {}
for c = 0, 40000 do best[c] = 0 end
for i = 1, 1500 do
  local w, v = 1 + random(200), random(1000)
  for c = 40000, w, -1 do best[c] = math.max(best[c], best[c - w] + v) end
end
print(best[40000])
