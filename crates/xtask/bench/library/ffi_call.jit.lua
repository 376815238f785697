local ffi = require 'ffi'
ffi.cdef 'int toupper(int); double fmax(double, double);'
local C, band, total, most = ffi.C, bit.band, 0, 0
for i = 0, 49999999 do
    total = total + C.toupper(band(i, 127))
    most = C.fmax(most, i * 0.5)
end
print(total .. ' ' .. most)
