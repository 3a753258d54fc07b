; passes: tabulate-constants
; check: constant [8 x i8] c"\07\00\00\00\09\00\00\00"
; check: @table
; check: load i32, ptr addrspace(2)
; check: @rewritten
; check: load i32, ptr %
; run: @table(4) == 9
; run: @rewritten(0) == 8
define i32 @table(i32 %offset) {
  %array = alloca [2 x i32]
  %second = getelementptr i8, ptr %array, i32 4
  store i32 7, ptr %array
  store i32 9, ptr %second
  %at = getelementptr i8, ptr %array, i32 %offset
  %r = load i32, ptr %at
  ret i32 %r
}
define i32 @rewritten(i32 %offset) {
  %array = alloca [2 x i32]
  store i32 7, ptr %array
  store i32 8, ptr %array
  %at = getelementptr i8, ptr %array, i32 %offset
  %r = load i32, ptr %at
  ret i32 %r
}
