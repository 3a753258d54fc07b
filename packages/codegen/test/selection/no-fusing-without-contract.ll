; check-not: mad .*:f
%f = sitofp i32 %a to float
%p = fmul float %f, %f
%s = fsub float %p, %f
%result = bitcast float %s to i32
