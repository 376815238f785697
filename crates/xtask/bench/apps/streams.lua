-- Lazy sequences made of closures, feeding a persistent search tree.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function upTo(limit)
  local n = -1
  return function()
    n = n + 1
    if n < limit then return n end
  end
end

local function mapped(next, f)
  return function()
    local value = next()
    return value and f(value)
  end
end

local function filtered(next, keeps)
  return function()
    for value in next do
      if keeps(value) then return value end
    end
  end
end

local function fold(next, f, total)
  for value in next do total = f(total, value) end
  return total
end

local function with(node, key)
  if not node then return {key = key} end
  if key < node.key then return {key = node.key, left = with(node.left, key), right = node.right} end
  if key > node.key then return {key = node.key, left = node.left, right = with(node.right, key)} end
  return node
end

local function height(node) return node and 1 + math.max(height(node.left), height(node.right)) or 0 end

local check = 0
for _ = 1, 2500 do
  local modulus = 3 + random(5)
  local keys = filtered(mapped(upTo(1500), function() return random(100000) end), function(n) return n % modulus == 0 end)
  check = mix(check, height(fold(keys, with, nil)))
  check = fold(mapped(filtered(upTo(3000), function(n) return n % modulus ~= 1 end), function(n) return n * n end), mix, check)
end
print(check)
