; passes: hoist-invariants
; run: @f(i32[0], 3) == i32[27]
; check: mul i32 %v1, %v1
; check: phi
; check: load i32
; check: @convergent({{[^}]*}}phi{{[^}]*}}WaveAll
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr addrspace(1) %p
  %square = mul i32 %n, %n
  %new = add i32 %old, %square
  store i32 %new, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
define i32 @convergent(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = call i32 @GenISA_WaveAll.Add(i32 %n)
  %next = add i32 %i, %total
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}
