local total = 0
for i = 0, 999999 do
  total = total + (tonumber(tostring(i * 31)) + tonumber(tostring(i + 0.25)) + #('%.2f|%5d'):format(i / 7, i))
end
print(('%.2f'):format(total))
