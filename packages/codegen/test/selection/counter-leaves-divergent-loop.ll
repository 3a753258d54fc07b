; check: goto\.b
; check: \(W\) +add \(1\|M0\)
br label %loop
loop:
%i = phi i32 [ 0, %entry ], [ %result, %loop ]
%result = add i32 %i, 1
%again = icmp ult i32 %result, %id
br i1 %again, label %loop, label %done
done:
