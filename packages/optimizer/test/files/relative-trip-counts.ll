; passes: unroll-loops, simplify, dead-code, clean-control-flow
; run: @around(10) == 30
; run: @down(7) == 15
; run: @may_wrap(10) == 30
; run: @other_bound(10, 11) == 42
; check: @around({{((?!phi)[^}])*\x7d}}
; check: @down({{((?!phi)[^}])*\x7d}}
; check: @may_wrap({{[^}]*}}phi
; check: @other_bound({{[^}]*}}phi
define i32 @around(i32 %x) {
entry:
  %first = add nsw i32 %x, -1
  %bound = add nsw i32 %x, 2
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %new = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %bound
  br i1 %more, label %loop, label %end
end:
  ret i32 %new
}
define i32 @down(i32 %x) {
entry:
  %first = add nsw i32 %x, 0
  %bound = add nsw i32 %x, -4
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %new = add i32 %sum, %i
  %next = add nsw i32 %i, -2
  %more = icmp slt i32 %bound, %i
  br i1 %more, label %loop, label %end
end:
  ret i32 %new
}
define i32 @may_wrap(i32 %x) {
entry:
  %first = add nsw i32 %x, -1
  %bound = add i32 %x, 2
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %new = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %bound
  br i1 %more, label %loop, label %end
end:
  ret i32 %new
}
define i32 @other_bound(i32 %x, i32 %y) {
entry:
  %first = add nsw i32 %x, -1
  %bound = add nsw i32 %y, 2
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %new = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %bound
  br i1 %more, label %loop, label %end
end:
  ret i32 %new
}
