-- A table that never holds more than 100 keys, through five million insertions.
local cache = {}
for i = 0, 4999999 do
  cache['key' .. i] = i
  if i >= 100 then cache['key' .. (i - 100)] = nil end
end
local count = 0
for _ in pairs(cache) do count = count + 1 end
print(count)
