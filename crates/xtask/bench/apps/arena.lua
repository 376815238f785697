-- A game loop: entities with optional parts, a spatial hash, and events with listeners.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function emitter()
  local listeners = {}
  return {
    on = function(name, listener)
      listeners[name] = listeners[name] or {}
      table.insert(listeners[name], listener)
    end,
    emit = function(name, event) for _, listener in ipairs(listeners[name]) do listener(event) end end,
  }
end

local function spawn(id)
  local entity = {id = id, position = {x = random(400), y = random(400)}, health = 100}
  if random(4) > 0 then entity.velocity = {x = random(9) / 4 - 1, y = random(9) / 4 - 1} end
  if random(3) == 0 then entity.weapon = {damage = 1 + random(5), cooldown = 0} end
  return entity
end

local function cellOf(position) return math.floor(position.x / 16) * 1000 + math.floor(position.y / 16) end

local function step(entities, events)
  local cells = {}
  for _, entity in ipairs(entities) do
    local position, velocity = entity.position, entity.velocity
    if velocity then
      position.x, position.y = position.x + velocity.x, position.y + velocity.y
      if position.x < 0 or position.x > 400 then velocity.x = -velocity.x end
      if position.y < 0 or position.y > 400 then velocity.y = -velocity.y end
    end
    local key = cellOf(position)
    local cell = cells[key]
    if cell then cell[#cell + 1] = entity else cells[key] = {entity} end
  end
  for _, entity in ipairs(entities) do
    local weapon = entity.weapon
    if weapon then weapon.cooldown = weapon.cooldown - 1 end
    if weapon and weapon.cooldown <= 0 then
      for _, other in ipairs(cells[cellOf(entity.position)]) do
        local dx, dy = other.position.x - entity.position.x, other.position.y - entity.position.y
        if other ~= entity and dx * dx + dy * dy < 64 then
          weapon.cooldown = 3
          events.emit('hit', {target = other, damage = weapon.damage})
        end
      end
    end
  end
  local alive = {}
  for _, entity in ipairs(entities) do
    if entity.health > 0 then alive[#alive + 1] = entity end
  end
  return alive
end

local score, events, entities, nextId = 0, emitter(), {}, 0
events.on('hit', function(event) event.target.health = event.target.health - event.damage end)
events.on('hit', function(event) score = score + event.damage end)
for _ = 1, 2500 do
  while #entities < 1500 do
    entities[#entities + 1] = spawn(nextId)
    nextId = nextId + 1
  end
  entities = step(entities, events)
end
print(mix(score, nextId))
