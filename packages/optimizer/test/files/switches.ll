; passes: lower-switches
; run: @f(0) == 0
; run: @f(1) == 1
; run: @f(3) == 1
; run: @f(4) == 0
; run: @f(9) == 2
; run: @f(20) == 1
; run: @f(-1) == 2
; run: @full(true) == 1
; check: icmp ult i8 %v0, 20
; check-not: switch
define i32 @f(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %end  i8 2, label %end  i8 3, label %end
                               i8 9, label %two  i8 20, label %end  i8 -1, label %two ]
two:
  br label %end
other:
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ 2, %two ], [ 0, %other ]
  ret i32 %r
}
define i32 @full(i1 %x) {
entry:
  switch i1 %x, label %other [ i1 true, label %end  i1 false, label %end ]
other:
  %never = phi i32 [ 0, %entry ]
  ret i32 %never
end:
  ret i32 1
}
