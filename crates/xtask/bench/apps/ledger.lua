-- Bank transfers that are checked, rolled back in finally, and refused with errors.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local Account = {}
Account.__index = Account
function Account:change(amount)
  if self.balance + amount < 0 then error({message = 'insufficient funds', code = 1}) end
  self.balance = self.balance + amount
  self.history[#self.history + 1] = amount
  if #self.history > 20 then table.remove(self.history, 1) end
end

local accounts = {}
for id = 0, 4999 do accounts[id * 7919] = setmetatable({id = id, balance = 500, history = {}}, Account) end

local function find(number)
  return accounts[number] or error({message = 'no such account', code = 2})
end

local function credit(to, amount) find(to):change(amount) end

local function transfer(from, to, amount)
  local source = find(from)
  source:change(-amount)
  local isDone, e = pcall(credit, to, amount)
  if not isDone then
    source:change(amount)
    error(e)
  end
end

local refusals = {0, 0}
for _ = 1, 2000000 do
  local ok, e = pcall(transfer, random(5000) * 7919, random(5100) * 7919, random(100))
  if not ok then refusals[e.code] = refusals[e.code] + 1 end
end
print(mix(refusals[1], refusals[2]))
