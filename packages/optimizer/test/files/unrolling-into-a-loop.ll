; The first loop's early exit is the second's only entry.
; passes: unroll-loops
; run: @f(1) == 3
; run: @f(2) == 4
; run: @f(7) == 0
define i32 @f(i32 %x) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %found = icmp eq i32 %i, %x
  br i1 %found, label %second, label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 3
  br i1 %more, label %first, label %none
second:
  %j = phi i32 [ 0, %first ], [ %j.next, %second ]
  %sum = phi i32 [ %i, %first ], [ %sum.next, %second ]
  %sum.next = add i32 %sum, 1
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, 2
  br i1 %again, label %second, label %end
end:
  ret i32 %sum.next
none:
  ret i32 0
}
