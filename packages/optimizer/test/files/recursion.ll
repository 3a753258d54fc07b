; passes: optimize
; run: @f(7) == 0
; run: @f(4) == 1
; check: call i32 @even
; check: call i32 @kept
; check-not: @odd
define i32 @f(i32 %n) {
  %r = call i32 @even(i32 %n)
  %s = call i32 @kept(i32 %r)
  ret i32 %s
}
define internal i32 @even(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %yes, label %more
yes:
  ret i32 1
more:
  %m = sub i32 %n, 1
  %r = call i32 @odd(i32 %m)
  ret i32 %r
}
define internal i32 @odd(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %no, label %more
no:
  ret i32 0
more:
  %m = sub i32 %n, 1
  %r = call i32 @even(i32 %m)
  ret i32 %r
}
define internal i32 @kept(i32 %n) noinline {
  ret i32 %n
}
