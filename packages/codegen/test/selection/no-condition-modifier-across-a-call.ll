; check: call
; check-not: and .*\((eq|ne)\)
%bit = and i32 %a, 64
%c = icmp eq i32 %bit, 0
%other = call i32 @spoil(i32 %b)
%result = select i1 %c, i32 %a, i32 %other
