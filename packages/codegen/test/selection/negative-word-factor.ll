; check: mul .* -300:w
%result = mul i32 %a, -300
