; check: add .*r\d+\.2<4;1,0>:ub
; check-not: shr
%high = lshr i32 %b, 16
%byte = and i32 %high, 255
%result = add i32 %a, %byte
