; passes: optimize
; run: @small(<1, 2, 3>, 0, 2) == 3
; run: @small(<1, 2, 3>, 1, 1) == 9
; check: @small({{.*\nb0:\n(  %v\d+ = (?!alloca).*\n)*  ret}}
; check: @large({{[^}]*}}alloca
define i32 @small(<3 x i32> %v, i32 %to, i32 %from) {
  %array = alloca <3 x i32>
  store <3 x i32> %v, ptr %array
  %p = getelementptr i32, ptr %array, i32 %to
  store i32 9, ptr %p
  %q = getelementptr i32, ptr %array, i32 %from
  %r = load i32, ptr %q
  ret i32 %r
}
define i32 @large(i32 %to, i32 %from) {
  %array = alloca [64 x i32]
  %p = getelementptr i32, ptr %array, i32 %to
  store i32 9, ptr %p
  %q = getelementptr i32, ptr %array, i32 %from
  %r = load i32, ptr %q
  ret i32 %r
}
