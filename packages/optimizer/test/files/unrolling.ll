; passes: optimize
; run: @reverse(i32[1, 2, 3, 4, 5]) == i32[5, 4, 3, 2, 1]
; run: @search(i32[4, 0, 6]) == 1, i32[4, 0, 6]
; run: @search(i32[4, 5, 6]) == -1, i32[4, 5, 6]
; check: @reverse({{[^}]*}}store <4 x i32>
; check: @convergent({{[^}]*}}phi
; check-not: alloca
; check-not: phi i64
define void @reverse(ptr addrspace(1) %p) {
entry:
  %copy = alloca [5 x i32]
  call void @llvm.memcpy.p0.p1.i64(ptr align 4 %copy, ptr addrspace(1) align 4 %p, i64 20, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %mirror = sub i64 4, %i
  %from = getelementptr i32, ptr %copy, i64 %mirror
  %to = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr addrspace(1) %to
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 5
  br i1 %done, label %end, label %loop
end:
  ret void
}
define i32 @search(ptr addrspace(1) %p) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, 3
  br i1 %more, label %body, label %end
body:
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %x = load i32, ptr addrspace(1) %at
  %next = add i64 %i, 1
  %index = trunc i64 %i to i32
  %found = icmp eq i32 %x, 0
  br i1 %found, label %end, label %test
end:
  %r = phi i32 [ -1, %test ], [ %index, %body ]
  ret i32 %r
}
define void @convergent() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @GenISA_threadgroupbarrier()
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2
  br i1 %done, label %end, label %loop
end:
  ret void
}
