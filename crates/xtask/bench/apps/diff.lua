-- Compares two versions of a file line by line, and writes the patch.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function makeFile(count)
  local lines = {}
  for i = 1, count do lines[i] = '    value' .. random(40) .. ' = call(' .. random(15) .. ');' end
  return lines
end
local function edited(lines)
  local result = {}
  for _, line in ipairs(lines) do
    local dice = random(20)
    if dice ~= 0 then
      result[#result + 1] = dice == 1 and line:upper() or line
      if dice == 2 then result[#result + 1] = '// note ' .. random(100) end
    end
  end
  return result
end
local function patch(before, after)
  local n, m = #before, #after
  local t = {}
  for i = 0, n do
    local row = {}
    for j = 0, m do
      if i == 0 or j == 0 then row[j] = 0
      elseif before[i] == after[j] then row[j] = t[i - 1][j - 1] + 1
      else row[j] = math.max(t[i - 1][j], row[j - 1]) end
    end
    t[i] = row
  end
  local changes = {}
  while n > 0 or m > 0 do
    if n > 0 and m > 0 and before[n] == after[m] then n = n - 1; m = m - 1
    elseif m > 0 and (n == 0 or t[n][m - 1] >= t[n - 1][m]) then
      changes[#changes + 1] = {sign = '+', line = m, text = after[m]}; m = m - 1
    else
      changes[#changes + 1] = {sign = '-', line = n, text = before[n]}; n = n - 1
    end
  end
  local out = {}
  for i, c in ipairs(changes) do out[i] = c.sign .. c.line .. ': ' .. c.text end
  return table.concat(out, '\n')
end
local check = 0
for _ = 1, 400 do
  local before = makeFile(100 + random(200))
  check = mix(check, #patch(before, edited(before)))
end
print(check)
