; check: mov .*r\d+\.2<4;1,0>:ub
; check-not: sel .*:ub
%high = lshr i32 %b, 16
%byte = and i32 %high, 255
%result = call i32 @llvm.umax(i32 %a, i32 %byte)
