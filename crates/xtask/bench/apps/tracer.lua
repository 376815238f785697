-- A ray tracer with vectors as instances, two kinds of surface, shadows and mirrors.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local Vec, Sphere, Floor = {}, {}, {}
Vec.__index, Sphere.__index, Floor.__index = Vec, Sphere, Floor
local function vec(x, y, z) return setmetatable({x = x, y = y, z = z}, Vec) end
function Vec:plus(b) return vec(self.x + b.x, self.y + b.y, self.z + b.z) end
function Vec:minus(b) return vec(self.x - b.x, self.y - b.y, self.z - b.z) end
function Vec:times(k) return vec(self.x * k, self.y * k, self.z * k) end
function Vec:dot(b) return self.x * b.x + self.y * b.y + self.z * b.z end
function Vec:unit() return self:times(1 / math.sqrt(self:dot(self))) end

function Sphere:distance(ray)
  local toCentre = self.centre:minus(ray.from)
  local along = toCentre:dot(ray.direction)
  local rest = self.radius * self.radius - toCentre:dot(toCentre) + along * along
  if along >= 0 and rest >= 0 then return along - math.sqrt(rest) end
end
function Sphere:normal(at) return at:minus(self.centre):unit() end

function Floor:distance(ray)
  if ray.direction.y < 0 then return -ray.from.y / ray.direction.y end
end
function Floor:normal() return vec(0, 1, 0) end

local scene = {setmetatable({shine = 0.25}, Floor)}
for i = 2, 9 do scene[i] = setmetatable({centre = vec(random(9) - 4, 1, 4 + random(6)), radius = 1, shine = 0.5}, Sphere) end
local light = vec(1, 2, -1):unit()

local function nearest(ray)
  local best
  for _, thing in ipairs(scene) do
    local distance = thing:distance(ray)
    if distance and distance > 0.001 and (not best or distance < best.distance) then best = {thing = thing, distance = distance} end
  end
  return best
end

local function shade(ray, depth)
  local hit = nearest(ray)
  if not hit then return 0.125 end
  local at = ray.from:plus(ray.direction:times(hit.distance))
  local normal = hit.thing:normal(at)
  local brightness = nearest({from = at, direction = light}) and 0 or math.max(0, normal:dot(light))
  if depth == 0 then return brightness end
  local mirrored = ray.direction:minus(normal:times(2 * normal:dot(ray.direction)))
  return brightness + hit.thing.shine * shade({from = at, direction = mirrored}, depth - 1)
end

local check = 0
for y = 0, 599 do
  for x = 0, 799 do
    local direction = vec(x / 800 - 0.5, 0.25 - y / 800, 1):unit()
    check = mix(check, math.floor(100 * shade({from = vec(0, 2, -3), direction = direction}, 3)))
  end
end
print(check)
