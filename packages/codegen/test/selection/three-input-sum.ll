; check: add3
%x = add i32 %a, %b
%result = sub i32 %x, %id
