; passes: promote-allocas, simplify, dead-code
; run: @halves(1.0) == 0x3ff00000
; run: @bytes(0x11223344, 0x7f) == 0x11227f44
; run: @copy(i8[1, 2, 3, 4, 5, 6, 7, 8]) == 0x05040302, i8[1, 2, 3, 4, 5, 6, 7, 8]
; run: @fill(3) == <0x0303, 0x0303>
; check-not: alloca
define i32 @halves(double %x) {
  %slot = alloca double
  store double %x, ptr %slot
  %high = getelementptr i8, ptr %slot, i64 4
  %r = load i32, ptr %high
  ret i32 %r
}
define i32 @bytes(i32 %x, i8 %y) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  store i8 %y, ptr %second
  %r = load i32, ptr %slot
  ret i32 %r
}
define i32 @copy(ptr addrspace(1) %p) {
  %slot = alloca [8 x i8]
  call void @llvm.memcpy.p0.p1.i64(ptr %slot, ptr addrspace(1) %p, i64 7, i1 false)
  %second = getelementptr i8, ptr %slot, i64 1
  %r = load i32, ptr %second, align 1
  ret i32 %r
}
define <2 x i16> @fill(i8 %byte) {
  %slot = alloca i64
  call void @llvm.memset.p0.i64(ptr %slot, i8 %byte, i64 8, i1 false)
  %r = load <2 x i16>, ptr %slot
  ret <2 x i16> %r
}
