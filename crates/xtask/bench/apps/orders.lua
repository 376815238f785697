-- A limit order book: price levels in maps, queues of orders, and rejections as errors.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local Book = {}
Book.__index = Book
function Book:add(order)
  local level = self.levels[order.price]
  if not level then level = {}; self.levels[order.price] = level end
  level[#level + 1] = order
  if not self.best or (order.price - self.best) * self.sign > 0 then self.best = order.price end
end
function Book:dropBest()
  self.levels[self.best] = nil
  self.best = nil
  for price in pairs(self.levels) do
    if not self.best or (price - self.best) * self.sign > 0 then self.best = price end
  end
end

local function submit(books, order, onTrade)
  if order.quantity == 0 then error({message = 'empty order', id = order.id}) end
  local other = books[order.side == 'buy' and 'sell' or 'buy']
  while order.quantity > 0 and other.best and (other.best - order.price) * other.sign >= 0 do
    local level = other.levels[other.best]
    local resting = level[1]
    local size = math.min(order.quantity, resting.quantity)
    onTrade({price = resting.price, size = size, maker = resting.id})
    order.quantity = order.quantity - size
    resting.quantity = resting.quantity - size
    if resting.quantity == 0 then table.remove(level, 1) end
    if #level == 0 then other:dropBest() end
  end
  if order.quantity > 0 then books[order.side]:add(order) end
end

local function trade(count)
  local books = {buy = setmetatable({levels = {}, sign = 1}, Book), sell = setmetatable({levels = {}, sign = -1}, Book)}
  local volume, check = 0, 0
  local function record(deal)
    volume = volume + deal.size
    check = mix(check, deal.price + deal.maker)
  end
  for id = 0, count - 1 do
    local order = {id = id, side = random(2) == 0 and 'buy' or 'sell', price = 1000 + random(30), quantity = random(200)}
    local ok, e = pcall(submit, books, order, record)
    if not ok then check = mix(check, e.id) end
  end
  return mix(check, volume)
end

local total = 0
for _ = 1, 400 do total = mix(total, trade(5000)) end
print(total)
