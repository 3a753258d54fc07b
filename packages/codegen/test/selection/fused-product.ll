; check: mad .*:f
%f = uitofp i32 %id to float
%p = fmul contract float %f, %f
%s = fsub contract float %p, %f
%result = bitcast float %s to i32
