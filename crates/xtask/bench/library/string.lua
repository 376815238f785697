local line, total = '  The quick brown fox jumps over the lazy dog  ', 0
for i = 0, 1999999 do
  local part = line:sub(i % 20 + 1, i % 20 + 20)
  total = total + #part:match('^%s*(.-)%s*$'):upper() + part:find('o', 1, true) - 1 + part:byte(4)
  if part:sub(1, 3) == 'The' then total = total + 1 end
end
print(total)
