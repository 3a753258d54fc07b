; passes: simplify, dead-code
; run: @row(2.0, 3.0, 5.0, 7.0) == 13.0
; run: @blend(1, 2.0, 3.0) == 3.0
; run: @blend(0, 2.0, 3.0) == 2.0
; run: @table(1) == 9
; run: @table(2) == 4
; run: @table(3) == 9
; run: @table(4) == 4
; check: @row
; check: {{fma.*float %.*float %.*float %}}
; check: @blend
; check: select
; check: @table
; check: or i1
; check-not: fadd
; check-not: fmul
; check-not: fneg
define float @row(float %a, float %x, float %b, float %c) {
  %first = fmul reassoc nnan nsz float %a, %x
  %second = call reassoc nnan nsz float @llvm.fma.f32(float %b, float 0.0, float %first)
  %third = call reassoc nnan nsz float @llvm.fma.f32(float %c, float 1.0, float %second)
  ret float %third
}

define float @blend(i32 %which, float %x, float %y) {
  %condition = icmp ne i32 %which, 0
  %weight = select i1 %condition, float 1.0, float 0.0
  %negated = fneg float %x
  %rest = call nnan nsz float @llvm.fma.f32(float %negated, float %weight, float %x)
  %sum = call nnan nsz float @llvm.fma.f32(float %y, float %weight, float %rest)
  ret float %sum
}

define i32 @table(i32 %index) {
  %is1 = icmp eq i32 %index, 1
  %first = select i1 %is1, i32 9, i32 4
  %is2 = icmp eq i32 %index, 2
  %second = select i1 %is2, i32 4, i32 %first
  %is3 = icmp eq i32 %index, 3
  %third = select i1 %is3, i32 9, i32 %second
  ret i32 %third
}
