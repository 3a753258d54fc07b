; passes: optimize
; check: @escapes
; check: alloca
; check: @volatile_float
; check: load volatile float
; check: @write_only({{.*}}) {{\{\nb0:\n  ret}}
declare void @outside(ptr)
define i32 @escapes() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @outside(ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}
define float @volatile_float(float %x) {
  %slot = alloca float
  store volatile float %x, ptr %slot
  %r = load volatile float, ptr %slot
  ret float %r
}
define void @write_only(i64 %i) {
  %array = alloca [1000 x i32]
  %p = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %p
  ret void
}
