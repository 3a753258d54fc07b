; passes: sink-work
; run: @values(i32[7], 100, 1) == 14, i32[1]
; run: @loop(i32[3], 4, 1) == 18, i32[3]
; run: @loop(i32[3], 4, 0) == 0, i32[3]
; run: @loop_before_store(i32[3], 4, 1) == 18, i32[0]
; check: @values({{[^}]*}}load i32, ptr addrspace(1){{[^}]*}}br i1{{[^}]*}}udiv
; check: @constant({{[^}]*}}br i1{{[^}]*}}load i32{{[^}]*}}udiv
; check: @not_into_loop({{[^}]*}}udiv{{[^}]*}}phi
; check: @loop({{[^}]*}}br i1{{[^}]*}}phi
; check: @loop_before_store({{[^}]*}}phi{{[^}]*}}store
; check: @loop_with_store({{[^}]*}}phi{{[^}]*}}icmp ne
; check: @loop_for_both({{[^}]*}}phi{{[^}]*}}icmp ne
define i32 @values(ptr addrspace(1) %p, i32 %x, i32 %wanted) {
entry:
  %divisor = load i32, ptr addrspace(1) %p
  %quotient = udiv i32 %x, %divisor
  store i32 1, ptr addrspace(1) %p
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %quotient
no:
  ret i32 0
}
define i32 @constant(ptr addrspace(2) %p, i32 %x, i32 %wanted) {
entry:
  %divisor = load i32, ptr addrspace(2) %p
  %quotient = udiv i32 %x, %divisor
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %quotient
no:
  ret i32 0
}
define void @not_into_loop(ptr addrspace(1) %p, i32 %x, i32 %n) {
entry:
  %quotient = udiv i32 %x, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %end
body:
  store i32 %quotient, ptr addrspace(1) %p
  %next = add i32 %i, 1
  br label %loop
end:
  ret void
}
define i32 @loop(ptr addrspace(1) %p, i32 %n, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %factor = load i32, ptr addrspace(1) %p
  %term = mul i32 %i, %factor
  %new = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %fork
fork:
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %new
no:
  ret i32 0
}
define i32 @loop_before_store(ptr addrspace(1) %p, i32 %n, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %factor = load i32, ptr addrspace(1) %p
  %term = mul i32 %i, %factor
  %new = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %fork
fork:
  store i32 0, ptr addrspace(1) %p
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %new
no:
  ret i32 0
}
define i32 @loop_with_store(ptr addrspace(1) %p, i32 %n, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %factor = load i32, ptr addrspace(1) %p
  %term = mul i32 %i, %factor
  %new = add i32 %sum, %term
  store i32 0, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %fork
fork:
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %new
no:
  ret i32 0
}
define i32 @loop_for_both(ptr addrspace(1) %p, i32 %n, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %factor = load i32, ptr addrspace(1) %p
  %term = mul i32 %i, %factor
  %new = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %fork
fork:
  %test = icmp ne i32 %wanted, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 %new
no:
  ret i32 %next
}
