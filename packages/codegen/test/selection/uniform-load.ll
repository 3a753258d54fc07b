; check: \(W\) +send\.ugm \(1\|M0\).*block load.*offset 1020
%last = getelementptr i8, ptr addrspace(1) %out, i64 1020
%shared = load i32, ptr addrspace(1) %last, align 4
%result = add i32 %a, %shared
