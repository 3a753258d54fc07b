; check: macl
%result = mul i32 %a, 70001
