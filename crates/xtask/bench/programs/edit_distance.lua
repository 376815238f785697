local N, min, seed = 700, math.min, 5

local function sequence()
  local items = {}
  for i = 1, N do
    seed = seed * 48271 % 2147483647
    items[i] = seed % 4
  end
  return items
end

local function distance(a, b)
  local d = {}
  for i = 0, N do d[i] = { [0] = i } end
  for j = 0, N do d[0][j] = j end
  for i = 1, N do
    for j = 1, N do
      local change = d[i - 1][j - 1] + (a[i] == b[j] and 0 or 1)
      d[i][j] = min(change, min(d[i - 1][j], d[i][j - 1]) + 1)
    end
  end
  return d[N][N]
end

local total = 0
for _ = 1, 40 do total = total + distance(sequence(), sequence()) end
print(string.format("distances %d", total))

local best = {}
for room = 0, 50000 do best[room] = 0 end
for _ = 1, 1000 do
  seed = seed * 48271 % 2147483647
  local weight, worth = seed % 400 + 1, seed % 1009
  for room = 50000, weight, -1 do
    if best[room - weight] + worth > best[room] then best[room] = best[room - weight] + worth end
  end
end
print(string.format("knapsack %d", best[50000]))
