; passes: remove-unused
; run: @f() == 7
; check: @pointee =
; check: @holder =
; check: @exported =
; check-not: @unused
@unused = internal addrspace(1) global i32 1
@pointee = internal addrspace(1) global i32 7
@holder = internal addrspace(1) global ptr addrspace(1) @pointee
@exported = addrspace(1) global i32 2
define i32 @f() {
  %p = load ptr addrspace(1), ptr addrspace(1) @holder
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}
