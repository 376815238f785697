-- Floyd-Warshall on integer weights, with a float for infinity.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local n, d = 350, {}
for i = 1, n do d[i] = {} for j = 1, n do d[i][j] = i == j and 0 or random(10) == 0 and 1 + random(100) or 1e9 end end
for k = 1, n do for i = 1, n do for j = 1, n do
  if d[i][k] + d[k][j] < d[i][j] then d[i][j] = d[i][k] + d[k][j] end
end end end
print(d[2][3] + d[101][8])
