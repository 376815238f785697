-- Turns lines with emphasis, code and lists into HTML, and compresses the page with LZW.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local words = {'lorem', 'ipsum', '*dolor*', 'sit', '`a < b`', 'amet,', 'R&D', 'elit', 'sed', 'tempor.'}
local entities = {['<'] = '&lt;', ['>'] = '&gt;', ['&'] = '&amp;'}
local tags = {['*'] = 'em', ['`'] = 'code'}

local function makeLine()
  local parts = {({'', '', '- ', '# '})[random(4) + 1]}
  for n = 1, 4 + random(10) do parts[n + 1] = words[random(10) + 1] .. ' ' end
  return table.concat(parts)
end

local function inline(text)
  local html, open = {}, {}
  for i = 1, #text do
    local c = text:sub(i, i)
    local tag = tags[c]
    if not tag then
      html[i] = entities[c] or c
    elseif open[#open] == tag then
      html[i] = '</' .. table.remove(open) .. '>'
    else
      open[#open + 1] = tag
      html[i] = '<' .. tag .. '>'
    end
  end
  return table.concat(html)
end

local function block(line)
  if line:sub(1, 2) == '# ' then return '<h1>' .. inline(line:sub(3)) .. '</h1>' end
  if line:sub(1, 2) == '- ' then return '<li>' .. inline(line:sub(3)) .. '</li>' end
  return '<p>' .. inline(line) .. '</p>'
end

local function compress(text)
  local codes, output, prefix = {}, {}, ''
  for byte = 0, 127 do codes[string.char(byte)] = byte end
  for i = 1, #text do
    local c = text:sub(i, i)
    local longer = prefix .. c
    if codes[longer] then
      prefix = longer
    else
      output[#output + 1] = codes[prefix]
      codes[longer] = 127 + #output
      prefix = c
    end
  end
  return output
end

local check = 0
for _ = 1, 600 do
  local lines = {}
  for i = 1, 100 do lines[i] = block(makeLine()) end
  for _, code in ipairs(compress(table.concat(lines, '\n'))) do check = mix(check, code) end
end
print(check)
