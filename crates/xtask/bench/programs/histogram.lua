-- Counts random numbers in a map, and in an array with holes.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local counts, dense = {}, {}
for i = 1, 15000000 do local x = random(50000); counts[x] = (counts[x] or 0) + 1; dense[x * 3] = (dense[x * 3] or 0) + 1 end
print(counts[77] + dense[300])
