local N, seed = 1500, 29

local function nested(depth)
  local list = {}
  for i = 1, 6 do
    seed = seed * 48271 % 2147483647
    local kind = seed % (depth > 0 and 5 or 3)
    if kind == 0 then list[i] = seed % 100
    elseif kind == 1 then list[i] = seed % 64 * 0.25
    elseif kind == 2 then list[i] = "w" .. seed % 500
    else list[i] = nested(depth - 1) end
  end
  return list
end

local function weigh(value)
  local kind = type(value)
  if kind == "string" then return #value elseif kind ~= "table" then return value end
  local weight = 0
  for _, item in ipairs(value) do weight = weight + weigh(item) end
  return weight
end

local function flatten(list, into)
  for _, item in ipairs(list) do
    if type(item) == "table" then flatten(item, into) else into[#into + 1] = item end
  end
  return into
end

local total, leaves = 0, 0
for _ = 1, N do
  local tree = nested(6)
  for _ = 1, 4 do total = total + weigh(tree) end
  leaves = leaves + #flatten(tree, {})
end
print(string.format("weight %d leaves %d", math.floor(total), leaves))
