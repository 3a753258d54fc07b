; check: \(~?f\d\.0\) +sel
%c = icmp ult i32 %a, 99999
%t = add i32 %a, %b
%f = call i32 @llvm.smin(i32 %a, i32 %b)
%result = select i1 %c, i32 %t, i32 %f
