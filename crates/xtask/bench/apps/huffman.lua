-- Counts the bytes of a text, builds a Huffman code, and packs and unpacks the text with it.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local function makeText(words)
  local syllables = {'the', 'an', 'ka', 'ro', 'mi', 'es', 'tion', 'er', 'qu', 'ly', 'zo', 'in'}
  local parts = {}
  for i = 1, words do
    local word = ''
    for _ = 1, 1 + random(3) do word = word .. syllables[1 + random(1 + random(12))] end
    parts[i] = word
  end
  return table.concat(parts, ' ')
end
local function takeLightest(nodes)
  local best = 1
  for i, node in ipairs(nodes) do
    if node.weight < nodes[best].weight then best = i end
  end
  return table.remove(nodes, best)
end
local function buildTree(text)
  local counts, nodes = {}, {}
  for i = 1, #text do
    local c = text:sub(i, i)
    if counts[c] == nil then counts[c] = {letter = c, weight = 0}; nodes[#nodes + 1] = counts[c] end
    counts[c].weight = counts[c].weight + 1
  end
  while #nodes > 1 do
    local left = takeLightest(nodes)
    local right = takeLightest(nodes)
    nodes[#nodes + 1] = {left = left, right = right, weight = left.weight + right.weight}
  end
  return nodes[1]
end
local function assign(node, prefix, codes)
  if node.letter then codes[node.letter] = prefix; return end
  assign(node.left, prefix .. '0', codes)
  assign(node.right, prefix .. '1', codes)
end
local check = 0
for _ = 1, 60 do
  local text = makeText(5000)
  local tree = buildTree(text)
  local codes = {}
  assign(tree, '', codes)
  local pieces = {}
  for i = 1, #text do pieces[i] = codes[text:sub(i, i)] end
  local bits = table.concat(pieces)
  local letters, node = {}, tree
  for i = 1, #bits do
    node = bits:sub(i, i) == '0' and node.left or node.right
    if node.letter then letters[#letters + 1] = node.letter; node = tree end
  end
  check = mix(check, table.concat(letters) == text and #bits or 0)
end
print(check)
