; passes: simplify, dead-code
; run: @strict(-0.0) == 0.0
; run: @strict(inf) == nan
; check: fadd float %v0, 0.0
; check: fmul float {{.*}}, 0.0
; check: fdiv float {{.*}}, 3.0
; check: fmul float {{.*}}, 0.25
; check: @relaxed({{.*}}) {{\{\nb0:\n  ret float 0.0}}
define float @strict(float %x) {
  %a = fadd float %x, 0.0
  %b = fmul float %a, 0.0
  %c = fdiv float %b, 3.0
  %d = fdiv float %c, 4.0
  ret float %d
}
define float @relaxed(float %x) {
  %a = fadd nsz float %x, 0.0
  %b = fmul nnan nsz float %a, 0.0
  ret float %b
}
