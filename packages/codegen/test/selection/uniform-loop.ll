; check: jmpi
; check-not: goto
br label %loop
loop:
%i = phi i32 [ 0, %entry ], [ %next, %loop ]
%sum = phi i32 [ %a, %entry ], [ %result, %loop ]
%result = mul i32 %sum, %b
%next = add i32 %i, 1
%again = icmp ult i32 %next, 5
br i1 %again, label %loop, label %done
done:
