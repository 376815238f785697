local N <const> = 13

local function queens(columns, left, right)
  if columns == (1 << N) - 1 then return 1 end
  local ways, open = 0, ~(columns | left | right) & ((1 << N) - 1)
  while open ~= 0 do
    local one = open & -open
    ways = ways + queens(columns | one, (left | one) << 1, (right | one) >> 1)
    open = open & (open - 1)
  end
  return ways
end

print("queens " .. queens(0, 0, 0))

local table = {}
for byte = 0, 255 do
  local entry = byte
  for _ = 1, 8 do entry = entry & 1 ~= 0 and 0x5DB88320 ~ (entry >> 1) or entry >> 1 end
  table[byte] = entry
end
local sum, state = 1, 12345
for _ = 1, 30000000 do
  state = state ~ ((state << 7) & 0xFFFFFF)
  state = state ~ (state >> 9)
  sum = table[(sum ~ state) & 255] ~ (sum >> 8)
end
print("checksum " .. sum)
