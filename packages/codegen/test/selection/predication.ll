; check: \(~?f\d\.0\) +xor
; check-not: sel
%c = icmp ult i32 %a, %b
%t = add i32 %a, %b
%f = xor i32 %a, 77
%result = select i1 %c, i32 %t, i32 %f
