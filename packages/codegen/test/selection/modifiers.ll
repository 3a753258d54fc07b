; check: add .* -\(abs\)r\d+.*:f
; check-not: mov .*\(abs\)
%f = sitofp i32 %a to float
%g = sitofp i32 %b to float
%m = call float @llvm.fabs(float %g)
%n = fneg float %m
%s = fadd float %f, %n
%result = bitcast float %s to i32
