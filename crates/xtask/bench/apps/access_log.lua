-- Writes a web server log, parses it again, and ranks its visitors and pages.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local methods = {'GET', 'GET', 'GET', 'POST', 'PUT'}
local sections = {'news', 'shop', 'help', 'api'}

local function makeLine()
  local address = '10.' .. random(4) .. '.' .. random(16) .. '.' .. random(50)
  local path = '/' .. sections[random(4) + 1] .. '/' .. random(300)
  return address .. ' ' .. methods[random(5) + 1] .. ' ' .. path .. ' ' .. (random(10) == 0 and 404 or 200) .. ' ' .. random(9000)
end

local function parse(line)
  local address, method, path, status, size = line:match('(%S+) (%S+) (%S+) (%S+) (%S+)')
  return {address = address, method = method, path = path, status = tonumber(status), size = tonumber(size)}
end

local function top(counts, limit)
  local rows = {}
  for key, count in pairs(counts) do rows[#rows + 1] = {key = key, count = count} end
  table.sort(rows, function(a, b) if a.count ~= b.count then return a.count > b.count end return a.key < b.key end)
  local check = 0
  for i = 1, limit do check = mix(check, rows[i].count + #rows[i].key) end
  return check
end

local function report(lines)
  local bytes, hits, failures = {}, {}, 0
  for _, line in ipairs(lines) do
    local entry = parse(line)
    bytes[entry.address] = (bytes[entry.address] or 0) + entry.size
    local key = entry.method .. ' ' .. entry.path
    hits[key] = (hits[key] or 0) + 1
    if entry.status >= 400 and entry.path:sub(1, 5) == '/api/' then failures = failures + 1 end
  end
  return mix(mix(top(bytes, 20), top(hits, 20)), failures)
end

local total = 0
for _ = 1, 30 do
  local lines = {}
  for i = 1, 20000 do lines[i] = makeLine() end
  total = mix(total, report(lines))
end
print(total)
