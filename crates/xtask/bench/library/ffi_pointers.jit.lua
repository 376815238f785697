local ffi = require 'ffi'
ffi.cdef 'size_t strlen(const char *); int memcmp(const void *, const void *, size_t);'
local C, band, total = ffi.C, bit.band, 0
local words, a, b = {'tea', 'dan dan noodles'}, ffi.new 'char[16]', ffi.new 'char[16]'
for i = 0, 29999999 do total = total + tonumber(C.strlen(words[band(i, 1) + 1])) + C.memcmp(a, b, 16) end
print(total)
