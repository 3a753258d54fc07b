; The loop stays, and the phi cycle that nothing uses goes.
; passes: optimize
; check: {{b1:\n  br label %b1}}
; check-not: ret
; check-not: phi
define void @f() {
entry:
  br label %a
a:
  %i = phi i32 [ 0, %entry ], [ %next, %c ]
  %next = add i32 %i, 1
  br label %b
b:
  br i1 true, label %c, label %end
c:
  br label %a
end:
  ret void
}
