local N = 13
local band, bor, bxor, bnot, lshift, rshift = bit.band, bit.bor, bit.bxor, bit.bnot, bit.lshift, bit.rshift

local function queens(columns, left, right)
  if columns == lshift(1, N) - 1 then return 1 end
  local ways, open = 0, band(bnot(bor(columns, left, right)), lshift(1, N) - 1)
  while open ~= 0 do
    local one = band(open, -open)
    ways = ways + queens(bor(columns, one), lshift(bor(left, one), 1), rshift(bor(right, one), 1))
    open = band(open, open - 1)
  end
  return ways
end

print("queens " .. queens(0, 0, 0))

local table = {}
for byte = 0, 255 do
  local entry = byte
  for _ = 1, 8 do entry = band(entry, 1) ~= 0 and bxor(0x5DB88320, rshift(entry, 1)) or rshift(entry, 1) end
  table[byte] = entry
end
local sum, state = 1, 12345
for _ = 1, 30000000 do
  state = bxor(state, band(lshift(state, 7), 0xFFFFFF))
  state = bxor(state, rshift(state, 9))
  sum = bxor(table[band(bxor(sum, state), 255)], rshift(sum, 8))
end
print("checksum " .. sum)
