; A sum has the width of its widest source, so one of them must have 64 bits.
; check-not: :q +\S+:ud +\S+:ud
%wideA = zext i32 %a to i64
%wideB = zext i32 %b to i64
%sum = add i64 %wideA, %wideB
%double = sitofp i64 %sum to double
%float = fptrunc double %double to float
%result = bitcast float %float to i32
