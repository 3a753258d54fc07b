; passes: infer-address-spaces, dead-code
; run: @walk(i32[3, 2, 0]) == 3, i32[3, 2, 0]
; check: phi ptr addrspace(3)
; check: load i32, ptr addrspace(3)
; check: ret i32 3
; check: load i32, ptr addrspace(4)
define i32 @walk(ptr addrspace(3) %start) {
entry:
  %first = addrspacecast ptr addrspace(3) %start to ptr addrspace(4)
  br label %loop
loop:
  %p = phi ptr addrspace(4) [ %first, %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr addrspace(4) %p, i64 1
  %x = load i32, ptr addrspace(4) %p
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %end
end:
  %space = call i32 @GenISA_addressSpaceOf(ptr addrspace(4) %p)
  ret i32 %space
}
define i32 @mixed(i1 %c, ptr addrspace(1) %a, ptr addrspace(3) %b) {
  %p = addrspacecast ptr addrspace(1) %a to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(3) %b to ptr addrspace(4)
  %either = select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) %q
  %x = load i32, ptr addrspace(4) %either
  ret i32 %x
}
