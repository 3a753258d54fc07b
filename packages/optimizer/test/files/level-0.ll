; passes: optimize-0
; run: @f(3) == 5
; check: alloca
; check: call i32 @plain
; check-not: @always
; check-not: @unused
define i32 @f(i32 %x) {
  %slot = alloca i32
  %a = call i32 @plain(i32 %x)
  %b = call i32 @always(i32 %a)
  ret i32 %b
}
define internal i32 @plain(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
define internal i32 @always(i32 %x) alwaysinline {
  %y = add i32 %x, 1
  ret i32 %y
}
define internal void @unused() {
  ret void
}
