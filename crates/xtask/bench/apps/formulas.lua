-- A rule engine: tokenizes formulas, parses them to trees of maps, and evaluates those on rows.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function tokenize(text)
  local tokens, at = {}, 1
  while at <= #text do
    local c, start = text:sub(at, at), at
    at = at + 1
    if c >= '0' and c <= '9' then
      while text:sub(at, at) >= '0' and text:sub(at, at) <= '9' do at = at + 1 end
      tokens[#tokens + 1] = {kind = 'number', value = tonumber(text:sub(start, at - 1))}
    elseif c >= 'a' and c <= 'z' then
      while text:sub(at, at) >= 'a' and text:sub(at, at) <= 'z' do at = at + 1 end
      tokens[#tokens + 1] = {kind = 'name', value = text:sub(start, at - 1)}
    elseif c ~= ' ' then
      tokens[#tokens + 1] = {kind = c}
    end
  end
  tokens[#tokens + 1] = {kind = 'end'}
  return tokens
end

local powers = {['<'] = 1, ['+'] = 2, ['*'] = 3}

local function parse(parser, least)
  local token, left = parser.tokens[parser.at], nil
  parser.at = parser.at + 1
  if token.kind == '(' then
    left = parse(parser, 0)
    parser.at = parser.at + 1
  elseif token.kind == 'number' then
    left = {type = 'constant', value = token.value}
  else
    left = {type = 'field', name = token.value}
  end
  while (powers[parser.tokens[parser.at].kind] or 0) > least do
    local operator = parser.tokens[parser.at].kind
    parser.at = parser.at + 1
    left = {type = 'binary', operator = operator, left = left, right = parse(parser, powers[operator])}
  end
  return left
end

local operators = {
  ['<'] = function(a, b) return a < b and 1 or 0 end,
  ['+'] = function(a, b) return (a + b) % 9973 end,
  ['*'] = function(a, b) return a * b % 9973 end,
}

local function evaluate(node, row)
  if node.type == 'constant' then return node.value end
  if node.type == 'field' then return row[node.name] end
  return operators[node.operator](evaluate(node.left, row), evaluate(node.right, row))
end

local fields = {'price', 'weight', 'age', 'stock'}
local signs = {' + ', ' * ', ' + ', ' < '}

local function formula(depth)
  if depth == 0 or random(6) == 0 then return random(2) == 0 and tostring(random(500)) or fields[random(4) + 1] end
  return '(' .. formula(depth - 1) .. signs[random(4) + 1] .. formula(depth - 1) .. ')'
end

local rows = {}
for i = 1, 12 do rows[i] = {price = random(900), weight = random(50), age = random(90), stock = random(20)} end
local total = 0
for _ = 1, 20000 do
  local tree = parse({tokens = tokenize(formula(5)), at = 1}, 0)
  for _, row in ipairs(rows) do total = mix(total, evaluate(tree, row)) end
end
print(total)
