; A handle has to be traced to its argument even at level 0.
; passes: optimize-0
; check: @GenISA_imageProperty.Width.i32.i64(i64 %v0)
; check-not: @width
define i32 @f(i64 %image) {
  %a = call i32 @width(i64 %image)
  %b = call i32 @width(i64 %image)
  %sum = add i32 %a, %b
  ret i32 %sum
}
define internal i32 @width(i64 %image) {
  %slot = alloca i64
  store i64 %image, ptr %slot
  %loaded = load i64, ptr %slot
  %width = call i32 @GenISA_imageProperty.Width(i64 %loaded)
  ret i32 %width
}
