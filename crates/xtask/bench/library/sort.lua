local seed, numbers = 1, {}
for i = 1, 2000000 do
  seed = seed * 48271 % 2147483647
  numbers[i] = seed
end
table.sort(numbers)
print(numbers[1] .. ' ' .. numbers[1000001] .. ' ' .. numbers[2000000])
