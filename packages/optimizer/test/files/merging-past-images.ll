; A read of a read-only image keeps no stores apart. One of a writable image does.
; passes: merge-accesses
; check: @GenISA_ldptr
; check: store <2 x i32>
; check: store i32 3
; check: @GenISA_typedread
; check: store i32 4
define void @f(i64 %image, ptr addrspace(1) %p) {
  %second = getelementptr i8, ptr addrspace(1) %p, i64 4
  %third = getelementptr i8, ptr addrspace(1) %p, i64 32
  %fourth = getelementptr i8, ptr addrspace(1) %p, i64 36
  store i32 1, ptr addrspace(1) %p, align 4
  %a = call <4 x i32> @GenISA_ldptr.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  store i32 2, ptr addrspace(1) %second, align 4
  store i32 3, ptr addrspace(1) %third, align 4
  %b = call <4 x i32> @GenISA_typedread.Plane(i64 %image, i32 1, i32 2, i32 0, i32 0)
  store i32 4, ptr addrspace(1) %fourth, align 4
  ret void
}
