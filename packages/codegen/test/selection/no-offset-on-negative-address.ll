; The bounds are checked before a message adds its offset.
; check-not: offset 4096
%array = alloca i8, i32 16, align 4
%place = and i32 %a, 12
%cell = getelementptr i8, ptr %array, i32 %place
store volatile i32 %b, ptr %cell, align 4
%address = ptrtoint ptr %cell to i32
%below = or i32 %a, -4096
%aligned = and i32 %below, -4084
%base = sub i32 %address, %place
%negative = add i32 %base, %aligned
%again = add i32 %negative, 4096
%pointer = inttoptr i32 %again to ptr
%result = load volatile i32, ptr %pointer, align 4
