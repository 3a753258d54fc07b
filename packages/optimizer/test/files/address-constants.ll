; A constant leaves a 32-bit index only if the sum cannot wrap.
; passes: simplify, dead-code
; run: @exact(i32[1, 2, 3], -1) == 3, i32[1, 2, 3]
; check: sext i32 %v1 to i64
; check: getelementptr i8, {{.*}}, i64 12
; check: @wrapping
; check: add i32 %v1, 3
define i32 @exact(ptr addrspace(1) %p, i32 %i) {
  %j = add nsw i32 %i, 3
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %j
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
define i32 @wrapping(ptr addrspace(1) %p, i32 %i) {
  %j = add i32 %i, 3
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %j
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
