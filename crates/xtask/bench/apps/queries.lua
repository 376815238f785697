-- A small database: CSV text is parsed to rows, which are joined, filtered, grouped and sorted by column name.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function split(text, pattern)
  local parts = {}
  for part in text:gmatch(pattern) do parts[#parts + 1] = part end
  return parts
end
local function parse(text)
  local lines = split(text, '[^\n]+')
  local header = split(lines[1], '[^,]+')
  local rows = {}
  for i = 2, #lines do
    local row = {}
    for column, cell in ipairs(split(lines[i], '[^,]+')) do
      local name = header[column]
      row[name] = (name == 'city' or name == 'item') and cell or tonumber(cell)
    end
    rows[#rows + 1] = row
  end
  return rows
end
local function joined(left, right, column)
  local index, result = {}, {}
  for _, row in ipairs(right) do index[row[column]] = row end
  for _, row in ipairs(left) do
    local partner = index[row[column]]
    if partner then
      local merged = {}
      for name, value in pairs(row) do merged[name] = value end
      for name, value in pairs(partner) do merged[name] = value end
      result[#result + 1] = merged
    end
  end
  return result
end
local function holds(row, test)
  local value = row[test.column]
  if test.operator == '<' then return value < test.value
  elseif test.operator == '>' then return value > test.value end
  return value ~= test.value
end
local function totals(rows, tests, by, summed)
  local groups, result = {}, {}
  for _, row in ipairs(rows) do
    local wanted = true
    for _, test in ipairs(tests) do wanted = wanted and holds(row, test) end
    if wanted then
      local group = groups[row[by]]
      if not group then
        group = {key = row[by], sum = 0, first = #result}
        groups[row[by]] = group
        result[#result + 1] = group
      end
      group.sum = group.sum + row[summed]
    end
  end
  table.sort(result, function(a, b) if a.sum ~= b.sum then return a.sum > b.sum end return a.first < b.first end)
  return result
end
local people = {'person,city,age'}
for i = 0, 1999 do people[#people + 1] = i .. ',city' .. random(60) .. ',' .. 18 + random(60) end
local check = 0
for _ = 1, 12 do
  local sales = {'person,item,count,price'}
  for _ = 1, 10000 do
    sales[#sales + 1] = random(2200) .. ',item' .. random(300) .. ',' .. 1 + random(9) .. ',' .. random(5000)
  end
  local rows = joined(parse(table.concat(sales, '\n')), parse(table.concat(people, '\n')), 'person')
  for query = 0, 11 do
    local tests = {{column = 'age', operator = '>', value = random(50)}, {column = 'price', operator = '<', value = 2000 + random(3000)},
      {column = 'city', operator = '!=', value = 'city' .. query}}
    local best = totals(rows, tests, ({'city', 'item', 'age'})[query % 3 + 1], query % 2 == 1 and 'count' or 'price')
    check = mix(check, best[1].sum + #best)
  end
end
print(check)
