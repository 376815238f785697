-- A sieve whose flags start unset, and trial division.

local count
for t = 1, 10 do
  local composite = {} count = 0
  for i = 2, 1999999 do if not composite[i] then count = count + 1; for j = i * i, 1999999, i do composite[j] = true end end end
end
for i = 3, 599999, 2 do local d = 3 while d <= math.sqrt(i) and i % d ~= 0 do d = d + 2 end if d > math.sqrt(i) then count = count + 1 end end
print(count)
