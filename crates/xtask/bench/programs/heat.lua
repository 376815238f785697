-- Heat spreads through a grid that starts as integers and becomes floats.

local n, g = 200, {}
for i = 1, n do g[i] = {} for j = 1, n do g[i][j] = i == 1 and 100 or 0 end end
for t = 1, 800 do for i = 2, n - 1 do for j = 2, n - 1 do
  g[i][j] = (g[i - 1][j] + g[i + 1][j] + g[i][j - 1] + g[i][j + 1]) / 4
end end end
print(math.floor(g[11][101] * 1000))
