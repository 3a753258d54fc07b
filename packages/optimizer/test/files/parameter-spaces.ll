; passes: optimize
; run: @f(i32[3], i32[4]) == 10, i32[3], i32[4]
; check: @outer(ptr addrspace(3) %v0, ptr addrspace(4) %v1)
; check: define internal i32 @inner(ptr addrspace(3) %v0)
; check: load i32, ptr addrspace(3)
define i32 @f(ptr addrspace(3) %local, ptr addrspace(1) %global) {
  %p = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  %a = call i32 @outer(ptr addrspace(4) %p, ptr addrspace(4) %q)
  %b = call i32 @outer(ptr addrspace(4) %p, ptr addrspace(4) %p)
  %sum = add i32 %a, %b
  %r = sub i32 %sum, 3
  ret i32 %r
}
define internal i32 @outer(ptr addrspace(4) %same, ptr addrspace(4) %mixed) noinline {
  %a = call i32 @inner(ptr addrspace(4) %same)
  %b = load i32, ptr addrspace(4) %mixed
  %r = add i32 %a, %b
  ret i32 %r
}
define internal i32 @inner(ptr addrspace(4) %p) noinline {
  %r = load i32, ptr addrspace(4) %p
  ret i32 %r
}
