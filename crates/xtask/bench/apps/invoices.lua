-- Prices orders with discount rules, and lays out invoices as text.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local catalogue = {}
for i = 0, 199 do
  catalogue['sku-' .. i] = {name = 'Article number ' .. i, price = (50 + random(5000)) / 4, tags = {[({'food', 'tools', 'books'})[i % 3 + 1]] = true}}
end

local rules = {
  {name = 'bulk', applies = function(line) return line.quantity >= 10 end, rate = 0.125},
  {name = 'reading', applies = function(line) return line.product.tags.books end, rate = 0.0625},
  {name = 'premium', applies = function(line) return line.product.price > 1000 end, rate = 0.25},
}

local function price(line)
  local rule
  for _, candidate in ipairs(rules) do
    if candidate.applies(line) then rule = candidate; break end
  end
  line.discount = rule and rule.name or '-'
  line.total = line.quantity * line.product.price * (1 - (rule and rule.rate or 0))
  return line
end

local function render(number, lines)
  local rows, total = {('Invoice %06d'):format(number), ('='):rep(56)}, 0
  for _, line in ipairs(lines) do
    rows[#rows + 1] = ('%-24s%4d %-10s%12.2f'):format(line.product.name, line.quantity, line.discount, line.total)
    total = total + line.total
  end
  rows[#rows + 1] = ('Total %.2f'):format(total)
  return table.concat(rows, '\n')
end

local check = 0
for number = 0, 99999 do
  local lines, priced = {}, {}
  for n = 1, 1 + random(8) do lines[n] = {product = catalogue['sku-' .. random(200)], quantity = 1 + random(12)} end
  for i, line in ipairs(lines) do priced[i] = price(line) end
  local text = render(number, priced)
  check = mix(check, #text + text:byte(#text - 3))
end
print(check)
