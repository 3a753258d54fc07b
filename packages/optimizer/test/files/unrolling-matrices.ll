; passes: optimize
; check: @sums({{.*\nb0:\n(  (?!%v\d+ = alloca|br ).*\n)*  ret}}
; check: @depth({{[^}]*}}phi
define <8 x float> @sums(<8 x i16> %a, <8 x i32> %b) {
entry:
  %array = alloca i8, i32 64, align 32
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %offset = shl i32 %i, 5
  %place = getelementptr i8, ptr %array, i32 %offset
  %sum = call <8 x float> @GenISA_matrixProduct.16(<8 x i16> %a, <8 x i32> %b, <8 x float> zeroinitializer)
  store <8 x float> %sum, ptr %place
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %after
after:
  %first = load <8 x float>, ptr %array
  ret <8 x float> %first
}

define <8 x float> @depth(<8 x i16> %a, <8 x i32> %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %before = phi <8 x float> [zeroinitializer, %entry], [%sum, %loop]
  %sum = call <8 x float> @GenISA_matrixProduct.16(<8 x i16> %a, <8 x i32> %b, <8 x float> %before)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %after
after:
  ret <8 x float> %sum
}
