local N, SIZE = 300, 200

local function neighbours(grid, y, x)
  local count = 0
  for dy = -1, 1 do
    for dx = -1, 1 do
      if dx ~= 0 or dy ~= 0 then count = count + grid[(y + dy + SIZE) % SIZE][(x + dx + SIZE) % SIZE] end
    end
  end
  return count
end

local seed, grid, next, alive, check = 9, {}, {}, 0, 0
for y = 0, SIZE - 1 do
  grid[y], next[y] = {}, {}
  for x = 0, SIZE - 1 do
    seed = seed * 48271 % 2147483647
    grid[y][x], next[y][x] = seed % 3 == 0 and 1 or 0, 0
  end
end
for _ = 1, N do
  alive = 0
  for y = 0, SIZE - 1 do
    for x = 0, SIZE - 1 do
      local near = neighbours(grid, y, x)
      next[y][x] = (near == 3 or (near == 2 and grid[y][x] == 1)) and 1 or 0
      alive = alive + next[y][x]
    end
  end
  grid, next = next, grid
  check = (check * 31 + alive) % 1000000007
end
print(string.format("alive %d check %d", alive, check))
