; check: mul .*\(sat\)r
; check-not: mov .*\(sat\)
%f = sitofp i32 %a to float
%p = fmul float %f, 0x3E00000000000000
%s = call float @GenISA_fsat(float %p)
%result = bitcast float %s to i32
