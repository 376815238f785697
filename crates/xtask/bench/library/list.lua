local total = 0
for _ = 1, 2000 do
  local stack, reversed, slice = {}, {}, {}
  for i = 0, 999 do table.insert(stack, i) end
  for i = 1, #stack do reversed[i] = stack[#stack + 1 - i] end
  for i = 1, 500 do slice[i] = reversed[100 + i] end
  total = total + #table.concat(slice, ',')
  for _ = 1, 1000 do total = total + table.remove(stack) end
end
print(total)
