; passes: optimize
; run: @nested(1, 5) == 6
; run: @nested(0, 5) == 10
; run: @nested(0, 0) == 0
; check: @nested({{[^}]*}}select{{[^}]*}}select
; check: @both({{[^}]*}}and i1
; check: @convergent({{[^}]*}}br i1{{[^}]*}}WaveBallot
; check: @load({{[^}]*}}br i1{{[^}]*}}load i32
define i32 @nested(i32 %a, i32 %b) {
  %c = icmp ne i32 %a, 0
  br i1 %c, label %yes, label %no
yes:
  %x = add i32 %a, %b
  br label %end
no:
  %d = icmp ugt i32 %b, 3
  br i1 %d, label %large, label %join
large:
  %y = add i32 %b, %b
  br label %join
join:
  %z = phi i32 [ %y, %large ], [ %b, %no ]
  br label %end
end:
  %r = phi i32 [ %x, %yes ], [ %z, %join ]
  ret i32 %r
}
define void @both(i1 %a, i32 %b, ptr addrspace(1) %p) {
  br i1 %a, label %second, label %end
second:
  %c = icmp eq i32 %b, 0
  br i1 %c, label %body, label %end
body:
  store i32 1, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
define i32 @convergent(i1 %c) {
  br i1 %c, label %some, label %end
some:
  %lanes = call i32 @GenISA_WaveBallot(i1 true)
  br label %end
end:
  %r = phi i32 [ %lanes, %some ], [ 0, %0 ]
  ret i32 %r
}
define i32 @load(i1 %c, ptr addrspace(1) %p) {
  br i1 %c, label %some, label %end
some:
  %x = load i32, ptr addrspace(1) %p
  br label %end
end:
  %r = phi i32 [ %x, %some ], [ 0, %0 ]
  ret i32 %r
}
