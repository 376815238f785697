local total = 0
for _ = 1, 5 do
  for line in io.lines('input') do total = total + #line end
  local file = assert(io.open('input', 'rb'))
  total = total + #file:read('*a')
  file:close()
end
print(total)
