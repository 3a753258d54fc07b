; check: bfn
; check-not: (xor|and) \(32
%x = xor i32 %a, %b
%y = and i32 %x, %id
%result = xor i32 %y, %b
