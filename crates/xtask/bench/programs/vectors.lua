local N, sqrt, max, floor = 900, math.sqrt, math.max, math.floor

local function vec(x, y, z) return { x = x, y = y, z = z } end
local function add(a, b) return vec(a.x + b.x, a.y + b.y, a.z + b.z) end
local function scaled(a, k) return vec(a.x * k, a.y * k, a.z * k) end
local function dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
local function unit(a) return scaled(a, 1.0 / sqrt(dot(a, a))) end

local spheres, light = {}, unit(vec(1.0, 1.0, -1.0))

local function shade(origin, direction, bounces)
  local closest, nearest = 1000.0, nil
  for _, sphere in ipairs(spheres) do
    local offset = add(sphere.centre, scaled(origin, -1.0))
    local along = dot(offset, direction)
    local spare = sphere.radius * sphere.radius - dot(offset, offset) + along * along
    if spare > 0.0 then
      local distance = along - sqrt(spare)
      if distance > 0.001 and distance < closest then closest, nearest = distance, sphere end
    end
  end
  if not nearest then return 0.125 end
  local hit = add(origin, scaled(direction, closest))
  local normal = unit(add(hit, scaled(nearest.centre, -1.0)))
  local lit = max(0.0, dot(normal, light))
  if bounces == 0 then return lit end
  local away = add(direction, scaled(normal, -2.0 * dot(direction, normal)))
  return 0.5 * lit + 0.5 * shade(hit, away, bounces - 1)
end

for i = 0, 8 do
  spheres[i + 1] = { centre = vec(i % 3 * 2.0 - 2.0, floor(i / 3) * 2.0 - 2.0, 6.0 + i % 2), radius = 0.9 }
end
local total = 0
for y = 0, N - 1 do
  for x = 0, N - 1 do
    total = total + floor(255.0 * shade(vec(0.0, 0.0, 0.0), unit(vec(x / N - 0.5, y / N - 0.5, 1.0)), 3))
  end
end
print(string.format("brightness %d", total))
