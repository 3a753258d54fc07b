; A twin keeps only the promises that both made, and is reused only where it dominates.
; passes: simplify, dead-code
; check: %v3 = add i32 %v0, %v1
; check: mul i32 %v3, %v3
; check: mul i32 %v3, %v3
; check-not: nsw
define i32 @f(i32 %a, i32 %b, i1 %c) {
  %x = add nsw i32 %a, %b
  br i1 %c, label %left, label %right
left:
  %y = add i32 %b, %a
  %l = mul i32 %x, %y
  ret i32 %l
right:
  %r = mul i32 %x, %x
  ret i32 %r
}
