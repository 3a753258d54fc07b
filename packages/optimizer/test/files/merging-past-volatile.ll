; Loads pass a volatile store to other memory. Stores do not, and nothing passes a volatile load.
; passes: merge-accesses
; check: load <2 x i32>
; check: store i32 1
; check: store volatile
; check: store i32 2
; check: load i32
; check: load volatile
; check: load i32
define void @f(ptr addrspace(1) %p, ptr addrspace(3) %signal) {
  %second = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p, align 4
  store volatile i32 %a, ptr addrspace(3) %signal, align 4
  %b = load i32, ptr addrspace(1) %second, align 4
  store i32 1, ptr addrspace(1) %p, align 4
  store volatile i32 %b, ptr addrspace(3) %signal, align 4
  store i32 2, ptr addrspace(1) %second, align 4
  %c = load i32, ptr addrspace(1) %p, align 4
  %d = load volatile i32, ptr addrspace(3) %signal, align 4
  %e = load i32, ptr addrspace(1) %second, align 4
  ret void
}
