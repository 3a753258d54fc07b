; What people and clang write, beyond what the printer does.
; run: @sum(i32[1, 2, 3, 4], 4) == 10, i32[1, 2, 3, 4]
; run: @member(1) == 20
; run: @lanes(<1.5, 2, 3, -0.0>) == <-0.0, 3>
; run: @pick(2) == 7
; run: @pick(9) == 0
; run: @count(i32[5]) == 5, i32[7]
; check: @table = internal addrspace(2) constant <{ [16 x i8], ptr addrspace(2) }>
; check: define spir_kernel void @"k \C3\A9"({{.*}}) noinline "a"="b" !kernel
; check: !{!"main.cl", i64 3, i64 9}
source_filename = "hand-written.cl"
target triple = "spir64-unknown-unknown"

%entry = type { i8, i32 }
@table = private unnamed_addr addrspace(2) constant { [2 x %entry], ptr addrspace(2) } {
  [2 x %entry] [%entry { i8 1, i32 10 }, %entry { i8 2, i32 20 }],
  ptr addrspace(2) getelementptr inbounds ([3 x i8], ptr addrspace(2) @text, i64 0, i64 1) }, align 8
@text = addrspace(2) constant [3 x i8] c"hi\00"

define dso_local spir_func i32 @sum(ptr addrspace(1) noundef readonly captures(none) %0, i32 noundef %1) #0 {
  br label %loop
loop:                                   ; preds = %2, %loop
  %i = phi i32 [ 0, %2 ], [ %i.next, %loop ]
  %"the total" = phi i32 [ 0, %2 ], [ %5, %loop ]
  %3 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i32 %i
  %4 = load i32, ptr addrspace(1) %3, align 4, !invariant.load !{}
  %5 = add nsw i32 %"the total", %4, !line !0
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp samesign ult i32 %i.next, %1
  br i1 %more, label %loop, label %done, !llvm.loop !1
done:
  ret i32 %5
}

define i32 @member(i64 %n) {
  %copy = alloca [2 x %entry]
  call void @llvm.lifetime.start.p0(ptr %copy)
  call void @llvm.memcpy.p0.p2.i64(ptr align 4 %copy, ptr addrspace(2) align 8 @table, i64 16, i1 false)
  %p = getelementptr [2 x %entry], ptr %copy, i64 0, i64 %n, i32 1
  %x = load i32, ptr %p
  %y = tail call i32 @llvm.abs.i32(i32 %x, i1 true)
  ret i32 %y
}

define <2 x float> @lanes(<4 x float> %v) {
  %scaled = fmul fast <4 x float> %v, <float 2.000000e+00, float 0x3FB99999A0000000, float 1.0, float 1.0>
  %picked = shufflevector <4 x float> %scaled, <4 x float> poison, <2 x i32> <i32 3, i32 0>
  %same = fmul <2 x float> %picked, splat (float 1.0)
  ret <2 x float> %same
}

define i8 @pick(i16 %x) {
start:
  switch i16 %x, label %other [ i16 1, label %end
                                i16 2, label %end ]
other:
  br label %end
end:
  %r = phi i8 [ 7, %start ], [ 7, %start ], [ 0, %other ]
  ret i8 %r
}

define i32 @count(ptr addrspace(1) %p) {
  %old = call i32 @GenISA_atomic.Add(ptr addrspace(1) %p, i32 2)
  call void @GenISA_memoryfence.Device_Release_Global()
  ret i32 %old
}

define spir_kernel void @"k é"(ptr addrspace(3) %shared, half %h) #1 {
  store volatile half 0xH3C01, ptr addrspace(3) %shared
  ret void
}

declare i32 @GenISA_atomic.Add(ptr addrspace(1), i32)
declare void @GenISA_memoryfence.Device_Release_Global()
attributes #0 = { nounwind memory(argmem: read) }
attributes #1 = { noinline "a"="b" }
!0 = !{!"main.cl", i32 3, i32 9}
!1 = distinct !{!1}
