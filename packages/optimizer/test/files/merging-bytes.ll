; passes: merge-accesses
; run: @three(i8[1, 2, 4, 0]) == i8[1, 2, 4, 251]
; run: @words(i16[9, 4, 1]) == i16[9, 4, 4]
; check: @three({{[^}]*}}load <2 x i8>{{[^}]*}}load i8
; check: @words({{[^}]*}}load <2 x i16>{{[^}]*}}load i16
; check: @shared({{[^}]*}}load i8{{[^}]*}}load i8
define void @three(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 1
  %r = getelementptr i8, ptr addrspace(1) %p, i64 2
  %s = getelementptr i8, ptr addrspace(1) %p, i64 3
  %c = load i8, ptr addrspace(1) %r
  %b = load i8, ptr addrspace(1) %q
  %a = load i8, ptr addrspace(1) %p
  %d = sub i8 %a, %b
  %e = sub i8 %d, %c
  store i8 %e, ptr addrspace(1) %s
  ret void
}
define void @words(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 2
  %r = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i16, ptr addrspace(1) %p
  %b = load i16, ptr addrspace(1) %q
  %c = load i16, ptr addrspace(1) %r
  %d = sub i16 %a, %b
  %e = sub i16 %d, %c
  store i16 %e, ptr addrspace(1) %r
  ret void
}
define i8 @shared(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i64 1
  %a = load i8, ptr addrspace(3) %p
  %b = load i8, ptr addrspace(3) %q
  %d = sub i8 %a, %b
  ret i8 %d
}
