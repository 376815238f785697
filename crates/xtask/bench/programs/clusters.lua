-- k-means on records, with distances by pow.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local pts, cs = {}, {} for i = 1, 20000 do pts[i] = {x = random(1000), y = random(1000)} end
for i = 1, 16 do cs[i] = {x = pts[i].x, y = pts[i].y} end
for t = 1, 100 do
  local sums = {} for i = 1, 16 do sums[i] = {x = 0, y = 0, n = 0} end
  for _, p in ipairs(pts) do
    local best, near = 1, 1e18
    for i, c in ipairs(cs) do local d = (p.x - c.x) ^ 2 + (p.y - c.y) ^ 2; if d < near then near = d; best = i end end
    local s = sums[best]; s.x = s.x + p.x; s.y = s.y + p.y; s.n = s.n + 1
  end
  for i, s in ipairs(sums) do cs[i] = {x = s.x / s.n, y = s.y / s.n} end
end
print(math.floor(cs[4].x))
