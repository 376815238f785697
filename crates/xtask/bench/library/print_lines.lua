for i = 0, 2999999 do io.write('line ' .. i .. ': ' .. i % 97, '\n') end
