local text, total = ('the quick brown fox paid 125 dollars to the lazy dog\n'):rep(20000), 0
for _ = 1, 40 do
  total = total + #text:gsub('the', 'a') + #text:gsub('lazy', 'sleeping') + #text:gsub('[0-9]+', '<%0>')
end
print(total)
