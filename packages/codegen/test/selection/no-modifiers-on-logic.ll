; check-not: (xor|bfn).* -r
%n = sub i32 0, %b
%result = xor i32 %a, %n
