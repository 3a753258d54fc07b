; check: and .*\(eq\)f\d\.0 +null
; check-not: cmp
%bit = and i32 %a, 64
%c = icmp eq i32 %bit, 0
%result = select i1 %c, i32 %a, i32 %b
