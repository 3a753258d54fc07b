; passes: scalarize, simplify, dead-code
; run: @dynamic(<1, 2, 3>, 1, 2) == 18
; run: @dynamic(<1, 2, 3>, 0, 2) == 6
; run: @pack(<1, 2, 3, 4>) == <0x0201, 0x0403>
; run: @join(<1, 2>) == 0x200000001
; check: select i1
; check: shl i32
; check: @GenISA_pair_to_ptr
; check-not: insertelement
; check-not: bitcast
; check-not: add <
define i32 @dynamic(<3 x i32> %v, i32 %kind, i32 %at) {
  %to = add i32 %kind, 1
  %w = insertelement <3 x i32> %v, i32 9, i32 %to
  %twice = add <3 x i32> %w, %w
  %r = extractelement <3 x i32> %twice, i32 %at
  ret i32 %r
}
define <2 x i16> @pack(<4 x i8> %v) {
  %r = bitcast <4 x i8> %v to <2 x i16>
  ret <2 x i16> %r
}
define i64 @join(<2 x i32> %v) {
  %r = bitcast <2 x i32> %v to i64
  ret i64 %r
}
