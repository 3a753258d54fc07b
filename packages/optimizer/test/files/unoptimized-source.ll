; As clang -O0 writes it: every variable in memory, and pointers cast to the generic space and stored.
; passes: optimize
; run: @kernel(i32[1, 2, 3, 4]) == i32[10, 2, 3, 4]
; check: load <4 x i32>, ptr addrspace(1)
; check: store i32 {{.*}}, ptr addrspace(1)
; check-not: alloca
; check-not: addrspace(4)
; check-not: @accumulate
; check-not: br
define internal void @accumulate(ptr addrspace(4) %total, ptr addrspace(4) %item) {
  %total.addr = alloca ptr addrspace(4)
  %item.addr = alloca ptr addrspace(4)
  store ptr addrspace(4) %total, ptr %total.addr
  store ptr addrspace(4) %item, ptr %item.addr
  %p = load ptr addrspace(4), ptr %total.addr
  %q = load ptr addrspace(4), ptr %item.addr
  %a = load i32, ptr addrspace(4) %p
  %b = load i32, ptr addrspace(4) %q
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(4) %p
  ret void
}

define void @kernel(ptr addrspace(1) %data) {
  %total = alloca i32
  %i = alloca i32
  store i32 0, ptr %total
  store i32 0, ptr %i
  br label %test
test:
  %n = load i32, ptr %i
  %more = icmp slt i32 %n, 4
  br i1 %more, label %body, label %end
body:
  %item = getelementptr i32, ptr addrspace(1) %data, i32 %n
  %p = addrspacecast ptr %total to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(1) %item to ptr addrspace(4)
  call void @accumulate(ptr addrspace(4) %p, ptr addrspace(4) %q)
  %next = add nsw i32 %n, 1
  store i32 %next, ptr %i
  br label %test
end:
  %result = load i32, ptr %total
  store i32 %result, ptr addrspace(1) %data
  ret void
}
