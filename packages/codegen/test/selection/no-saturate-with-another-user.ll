; check: mov .*\(sat\)r
%f = sitofp i32 %a to float
%p = fmul float %f, 0x3E00000000000000
%s = call float @GenISA_fsat(float %p)
%t = fadd float %s, %p
%result = bitcast float %t to i32
