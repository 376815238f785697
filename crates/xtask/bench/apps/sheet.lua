-- Spreadsheet columns whose cells are integers, floats, numbers as text, and words.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function makeCell()
  local kind = random(8)
  if kind == 0 then return 'none' end
  if kind == 1 then return tostring(random(100)) end
  return kind < 5 and random(100) or random(400) / 4
end

local function summary(column)
  local sum, count, high = 0, 0, 0
  for _, cell in ipairs(column) do
    if cell ~= 'none' then
      local value = cell - 1
      sum = sum + value * value
      if value > high then high = value end
      count = count + 1
    end
  end
  return math.floor(sum / count + high)
end

local function smooth(values)
  for i = 2, #values - 1 do
    if values[i] > 50 then values[i] = (values[i - 1] + values[i + 1]) / 2 else values[i] = values[i] + 3 end
  end
  return math.floor(values[101])
end

local column, levels = {}, {}
for i = 1, 500 do
  column[i] = makeCell()
  levels[i] = random(100)
end
local total = 0
for _ = 1, 50000 do
  local cell = makeCell()
  column[random(500) + 1] = cell
  local level = random(100)
  levels[random(500) + 1] = level
  total = mix(total, summary(column) + smooth(levels))
end
print(total)
