---@param text string
---@param separator string
---@return string[]
local function split(text, separator)
  local pieces, start = {}, 1
  while true do
    local found = text:find(separator, start, true)
    pieces[#pieces + 1] = text:sub(start, (found or 0) - 1)
    if not found then return pieces end
    start = found + 1
  end
end
local lines, fields = {}, 0
for i = 0, 19999 do lines[i + 1] = i .. ',widget,' .. i % 97 .. ',in stock,Shanghai\n' end
local text = table.concat(lines)
for _ = 1, 60 do
  for _, line in ipairs(split(text, '\n')) do fields = fields + #split(line, ',') end
end
print(fields)
