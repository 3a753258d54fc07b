; check: macl
%small = and i32 %b, 255
%factor = or i32 %small, %a
%result = mul i32 %b, %factor
