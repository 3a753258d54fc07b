; Reads of a read-only image are shared, even across a store. Those of a writable one are not.
; passes: simplify
; check: %v2 = call <4 x i32> @GenISA_ldptr
; check: store <4 x i32> %v2
; check: store <4 x i32> %v2
; check: call <4 x i32> @GenISA_typedread
; check: call <4 x i32> @GenISA_typedread
define void @f(i64 %image, ptr addrspace(1) %p) {
  %a = call <4 x i32> @GenISA_ldptr.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  store <4 x i32> %a, ptr addrspace(1) %p
  %b = call <4 x i32> @GenISA_ldptr.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  store <4 x i32> %b, ptr addrspace(1) %p
  %c = call <4 x i32> @GenISA_typedread.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  %d = call <4 x i32> @GenISA_typedread.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  ret void
}
