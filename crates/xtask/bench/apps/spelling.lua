-- A spelling corrector: a trie of maps, edits of each word, and text built a character at a time.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local letters = 'etaoinshrdlu'

local function randomWord()
  local word = ''
  for _ = 1, 3 + random(6) do
    local at = random(12) + 1
    word = word .. letters:sub(at, at)
  end
  return word
end

local function insert(node, word)
  for i = 1, #word do
    local c = word:sub(i, i)
    node.next[c] = node.next[c] or {next = {}, count = 0}
    node = node.next[c]
  end
  node.count = node.count + 1
end

local function completions(node)
  local total = node.count
  for _, child in pairs(node.next) do total = total + completions(child) end
  return total
end

local function withPrefix(node, prefix)
  for i = 1, #prefix do
    node = node.next[prefix:sub(i, i)]
    if not node then return 0 end
  end
  return completions(node)
end

local function edits(word)
  local all = {}
  for i = 1, #word do
    local head, tail = word:sub(1, i - 1), word:sub(i + 1)
    all[#all + 1] = head .. tail
    for j = 1, #letters do all[#all + 1] = head .. letters:sub(j, j) .. tail end
  end
  return all
end

local counts, trie = {}, {next = {}, count = 0}
for _ = 1, 60000 do
  local word = randomWord()
  counts[word] = (counts[word] or 0) + 1
  insert(trie, word)
end
local total = 0
for _ = 1, 40000 do
  local word, best = randomWord(), 0
  for _, candidate in ipairs(edits(word)) do
    local count = counts[candidate] or 0
    if count > best then best = count end
  end
  total = mix(total, best + withPrefix(trie, word:sub(1, 3)))
end
print(total)
