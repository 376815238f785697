-- Counts the words of a DNA sequence, turns it round, and translates it to proteins.
local seed = 42
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end
local function mix(hash, x) return (hash * 31 + x) % 1000000007 end

local BASES, PAIRS, codons = 'acgt', {a = 't', c = 'g', g = 'c', t = 'a'}, {}
local function letter(text, i) return text:sub(i + 1, i + 1) end
for i = 0, 63 do
  local codon = letter(BASES, math.floor(i / 16)) .. letter(BASES, math.floor(i / 4) % 4) .. letter(BASES, i % 4)
  codons[codon] = letter('ACDEFGHIKLMNPQRSTVWY*', random(21))
end
local function frequencies(sequence, size)
  local counts = {}
  for i = 1, #sequence - size + 1 do
    local word = sequence:sub(i, i + size - 1)
    counts[word] = (counts[word] or 0) + 1
  end
  local most, distinct = 0, 0
  for _, count in pairs(counts) do most = math.max(most, count); distinct = distinct + 1 end
  return most + distinct
end
local function longestProtein(sequence, start)
  local protein, longest = '', ''
  for i = start + 1, #sequence - 2, 3 do
    local acid = codons[sequence:sub(i, i + 2)]
    if acid ~= '*' then protein = protein .. acid
    else
      if #protein > #longest then longest = protein end
      protein = ''
    end
  end
  return longest
end
local check = 0
for _ = 1, 8 do
  local letters = {}
  for i = 1, 100000 do letters[i] = letter(BASES, random(4)) end
  local sequence = table.concat(letters)
  local opposite = {}
  for i = #sequence, 1, -1 do opposite[#opposite + 1] = PAIRS[sequence:sub(i, i)] end
  for _, size in ipairs({1, 2, 4, 6, 12}) do check = mix(check, frequencies(sequence, size)) end
  for _, strand in ipairs({sequence, table.concat(opposite)}) do
    for start = 0, 2 do check = mix(check, #longestProtein(strand, start)) end
  end
end
print(check)
