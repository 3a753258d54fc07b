; passes: simplify, dead-code
; run: @rotate(0x80000001) == 0xc0
; run: @least(-1, 2) == -1
; run: @pair(5, 6) == 6
; run: @gate(7, true) == 7
; check: @llvm.fshl.i32(i32 %v0, i32 %v0, i32 7)
; check: @llvm.smin.i32(i32 %v0, i32 %v1)
; check: @pair({{.*}}) {{\{\nb0:\n  ret i32 %v1}}
; check: @bits({{.*}}) {{\{\nb0:\n  ret i1 true}}
; check: select i1 %v1, i32 %v0, i32 0
; check: ret i16 513
@table = internal addrspace(2) constant [3 x i8] c"\00\01\02"
define i32 @rotate(i32 %x) {
  %high = mul i32 %x, 128
  %low = udiv i32 %x, 33554432
  %r = or i32 %low, %high
  ret i32 %r
}
define i32 @least(i32 %a, i32 %b) {
  %wide.a = sext i32 %a to i64
  %wide.b = sext i32 %b to i64
  %c = icmp slt i64 %wide.a, %wide.b
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
define i32 @pair(i32 %a, i32 %b) {
  %whole = call double @GenISA_pair_to_ptr(i32 %a, i32 %b)
  %bits = bitcast double %whole to i64
  %halves = call <2 x i32> @GenISA_ptr_to_pair(i64 %bits)
  %r = extractelement <2 x i32> %halves, i32 1
  ret i32 %r
}
define i1 @bits(i8 %x) {
  %wide = zext i8 %x to i32
  %r = icmp ult i32 %wide, 256
  ret i1 %r
}
define i32 @gate(i32 %x, i1 %c) {
  %one = select i1 %c, i32 1, i32 0
  %r = mul i32 %x, %one
  ret i32 %r
}
define i16 @constant() {
  %r = load i16, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @table, i64 1), align 1
  ret i16 %r
}
