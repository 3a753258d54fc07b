; The hardware takes a count modulo 32, which stands in only for a mask of at least five bits.
; check: and .* 0xF:
; check-not: and .* 0x1F:
%narrow = and i32 %b, 15
%whole = and i32 %b, 31
%left = shl i32 %a, %narrow
%result = lshr i32 %left, %whole
