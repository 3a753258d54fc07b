; check: \(f\d\.0\) +cmp
; check-not: and \(32
%p = icmp ult i32 %a, %b
%q = icmp sgt i32 %a, 5
%c = and i1 %p, %q
%result = select i1 %c, i32 %a, i32 %b
