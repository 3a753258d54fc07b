; passes: simplify, dead-code
; run: @forwarded(i32[0, 0], i32[0]) == 1, i32[1, 2], i32[3]
; check: ret i32 1
; check: @may_alias
; check: load i32
; check: @barrier
; check: load i32
; check: load i32
define i32 @forwarded(ptr addrspace(1) %p, ptr addrspace(3) %local) {
  %next = getelementptr i32, ptr addrspace(1) %p, i64 1
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %next
  store i32 3, ptr addrspace(3) %local
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @may_alias(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %q
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @barrier(ptr addrspace(3) %p) {
  %a = load i32, ptr addrspace(3) %p
  call void @GenISA_threadgroupbarrier()
  %b = load i32, ptr addrspace(3) %p
  %r = sub i32 %a, %b
  ret i32 %r
}
