local N = 20000

local function height(node) return node and node.height or 0 end

local function measured(node)
  local left, right = height(node.left), height(node.right)
  node.height = (left > right and left or right) + 1
  return node
end

local function turnRight(node)
  local top = node.left
  node.left = top.right
  top.right = measured(node)
  return measured(top)
end

local function turnLeft(node)
  local top = node.right
  node.right = top.left
  top.left = measured(node)
  return measured(top)
end

local function insert(node, key)
  if not node then
    return { key = key, height = 1, left = false, right = false }
  elseif key < node.key then
    node.left = insert(node.left, key)
  elseif key > node.key then
    node.right = insert(node.right, key)
  end
  local lean = height(node.left) - height(node.right)
  if lean > 1 then
    if key > node.left.key then node.left = turnLeft(node.left) end
    return turnRight(node)
  elseif lean < -1 then
    if key < node.right.key then node.right = turnRight(node.right) end
    return turnLeft(node)
  end
  return measured(node)
end

local function has(node, key)
  while node and node.key ~= key do
    if key < node.key then node = node.left else node = node.right end
  end
  return node and 1 or 0
end

local seed, found, root = 17, 0, false
for _ = 1, 25 do
  root = false
  for _ = 1, N do
    seed = seed * 48271 % 2147483647
    root = insert(root, seed % 100000)
  end
  for _ = 1, 2 * N do
    seed = seed * 48271 % 2147483647
    found = found + has(root, seed % 100000)
  end
end
print(string.format("found %d height %d", found, height(root)))
