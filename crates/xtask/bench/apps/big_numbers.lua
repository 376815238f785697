-- Factorials and long division in base 10,000,000, with division written as bltInt(a / b).
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local BASE = 10000000

local function times(digits, factor)
  local carry, i = 0, 1
  while i <= #digits or carry > 0 do
    local product = (digits[i] or 0) * factor + carry
    carry = math.floor(product / BASE)
    digits[i] = product - carry * BASE
    i = i + 1
  end
end

local function divide(digits, divisor)
  local rest = 0
  for i = #digits, 1, -1 do
    local part = rest * BASE + digits[i]
    digits[i] = math.floor(part / divisor)
    rest = part - digits[i] * divisor
  end
  return rest
end

local number, total = {1}, 0
for n = 2, 12000 do times(number, n) end
for _ = 1, 2500 do total = mix(total, divide(number, 12007 + random(1000))) end
print(total)
