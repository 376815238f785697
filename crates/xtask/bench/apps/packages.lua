-- Resolves dependencies: sets of names, a search in depth, and an order of installation.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function makeRegistry(count)
  local registry = {}
  for i = 0, count - 1 do
    local needs = {}
    for n = 1, i < 5 and 0 or random(5) do needs[n] = 'lib-' .. random(i) end
    registry['lib-' .. i] = {name = 'lib-' .. i, needs = needs, size = 1 + random(900)}
  end
  return registry
end

local function resolve(registry, roots)
  local seen, order = {}, {}
  local function visit(name)
    if seen[name] then return end
    seen[name] = true
    for _, need in ipairs(registry[name].needs) do visit(need) end
    order[#order + 1] = registry[name]
  end
  for _, root in ipairs(roots) do visit(root) end
  return order
end

local function criticalPath(order)
  local finished, longest = {}, 0
  for _, package in ipairs(order) do
    local start = 0
    for _, need in ipairs(package.needs) do
      if finished[need] > start then start = finished[need] end
    end
    finished[package.name] = start + package.size
    if start + package.size > longest then longest = start + package.size end
  end
  return longest
end

local registry, check = makeRegistry(3000), 0
for _ = 1, 20000 do
  local order = resolve(registry, {'lib-' .. random(3000), 'lib-' .. random(3000)})
  check = mix(check, criticalPath(order) + #order)
end
print(check)
