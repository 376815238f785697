-- Plays reversi against itself, with alpha-beta search over copies of the board.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local DIRECTIONS = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}
local function other(player) return player == 'black' and 'white' or 'black' end
local function at(board, x, y) return (x < 0 or x > 7 or y < 0 or y > 7) and 'edge' or board[y * 8 + x + 1] end
local function flips(board, x, y, player)
  local found = {}
  for _, direction in ipairs(DIRECTIONS) do
    local dx, dy = direction[1], direction[2]
    local steps = 1
    while at(board, x + dx * steps, y + dy * steps) == other(player) do steps = steps + 1 end
    if at(board, x + dx * steps, y + dy * steps) == player then
      for s = 1, steps - 1 do found[#found + 1] = (y + dy * s) * 8 + x + dx * s + 1 end
    end
  end
  return found
end
local function moves(board, player)
  local result = {}
  for cell, owner in ipairs(board) do
    if owner == 'empty' then
      local turned = flips(board, (cell - 1) % 8, math.floor((cell - 1) / 8), player)
      if #turned > 0 then result[#result + 1] = {cell = cell, turned = turned} end
    end
  end
  return result
end
local function play(board, move, player)
  local copy = {}
  for cell, owner in ipairs(board) do copy[cell] = owner end
  copy[move.cell] = player
  for _, cell in ipairs(move.turned) do copy[cell] = player end
  return copy
end
local function search(board, player, depth, alpha, beta)
  local options = depth == 0 and {} or moves(board, player)
  if #options == 0 then
    local score = 0
    for cell, owner in ipairs(board) do
      local worth = (cell == 1 or cell == 8 or cell == 57 or cell == 64) and 10 or 1
      if owner == player then score = score + worth elseif owner ~= 'empty' then score = score - worth end
    end
    return score, nil
  end
  local best
  for _, move in ipairs(options) do
    local score = search(play(board, move, player), other(player), depth - 1, -beta, -alpha)
    if -score > alpha then alpha = -score; best = move end
    if alpha >= beta then break end
  end
  return alpha, best
end
local check = 0
for _ = 1, 3 do
  local board = {}
  for i = 1, 64 do board[i] = 'empty' end
  board[28], board[37], board[29], board[36] = 'white', 'white', 'black', 'black'
  local player = 'black'
  for turn = 0, 59 do
    local score, move = search(board, player, 4, -1000, 1000)
    if turn < 6 then
      local options = moves(board, player)
      move = options[1 + random(#options)]
    end
    if move then board = play(board, move, player) end
    player = other(player)
    check = mix(check, score + 1000)
  end
end
print(check)
