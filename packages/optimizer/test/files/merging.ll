; passes: merge-accesses
; run: @swap(i32[1, 2]) == i32[2, 1]
; run: @shift(i32[1, 2, 3]) == i32[1, 1, 1]
; check: load <2 x i32>
; check: store <2 x float>
; check: @shift({{[^}]*}}load i32{{[^}]*}}store i32{{[^}]*}}load i32
define void @swap(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  %b = load float, ptr addrspace(1) %q
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %q
  store float %b, ptr addrspace(1) %p
  ret void
}
define void @shift(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  %r = getelementptr i8, ptr addrspace(1) %p, i64 8
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %q
  %b = load i32, ptr addrspace(1) %q
  store i32 %b, ptr addrspace(1) %r
  ret void
}
