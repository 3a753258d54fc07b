; check: cmp .*\(eq\)
%least = call i32 @llvm.umin(i32 %a, i32 %b)
%c = icmp eq i32 %least, 0
%result = select i1 %c, i32 %a, i32 %b
