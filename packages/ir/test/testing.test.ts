import { Op, SystemValue, parseModule } from "@spv2gen/ir";
import { Interpreter, type InterpreterHooks, runFileTest } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";

function run(body: string, hooks?: InterpreterHooks) {
  const module = parseModule(`define i32 @f() {\nentry:\n${body}\n}`);
  return new Interpreter(module, hooks).call(module.functions[0]!, []);
}

test("system values and library routines come from the hooks", () => {
  const body = `%id = call i32 @GenISA_DCL_SystemValue.LocalId_2()
    %r = call i32 @GenISA_builtin.u_hadd(i32 %id, i32 10)
    ret i32 %r`;
  const systemValue = (which: number) => BigInt(which === SystemValue.LocalId + 2 ? 4 : 0);
  expect(
    run(body, { systemValue, operation: (op, _, __, [a, b]) => (op === Op.Builtin ? (a! + b!) / 2n : undefined) }),
  ).toBe(7n);
  expect(() => run(body, { systemValue })).toThrow(/needs a hook/);
});

test("phis are read together", () => {
  const body = `br label %loop
  loop:
    %a = phi i32 [ 1, %entry ], [ %b, %loop ]
    %b = phi i32 [ 2, %entry ], [ %a, %loop ]
    %again = icmp eq i32 %a, 1
    br i1 %again, label %loop, label %end
  end: ret i32 %b`;
  expect(run(body)).toBe(1n);
});

test("a generic pointer keeps its space, and spaces are apart", () => {
  const body = `%local = inttoptr i32 8 to ptr addrspace(3)
    %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
    store i32 40, ptr addrspace(4) %generic
    store i32 1, ptr inttoptr (i64 8 to ptr)
    %x = load i32, ptr addrspace(3) %local
    %space = call i32 @GenISA_addressSpaceOf(ptr addrspace(4) %generic)
    %r = add i32 %x, %space
    ret i32 %r`;
  expect(run(body)).toBe(43n);
});

test("endless, unreachable and misaligned code throw", () => {
  expect(() => run("br label %l\nl: br label %l", { stepLimit: 100 })).toThrow(/step limit/);
  expect(() => run("unreachable")).toThrow(/unreachable/);
  expect(() => run("%x = load i32, ptr inttoptr (i64 2 to ptr)\nret i32 %x")).toThrow(/not aligned/);
});

test.each([
  ["; run: @f(1) == 3", /before the passes.*got \[2\]/],
  ["; passes: miscompile\n; run: @f(1) == 2", /after the passes.*got \[0\]/],
  ["; passes: corrupt\n; check: ret", /after corrupt/],
  ["; passes: absent\n; check: ret", /no pass absent/],
  ["; check: ret\n; check: add", /not found: add/],
  ["; check-not: add {{i\\d+}}", /found: add/],
  ["; chek: add", /checks nothing/],
])("the file test %j fails", (directives, failure) => {
  const setOp =
    (op: Op) =>
    ({ functions: [func] }: ReturnType<typeof parseModule>) =>
      func!.setOp(func!.first(func!.entry), op);
  const text = `${directives}\ndefine i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}`;
  expect(runFileTest(text, { miscompile: setOp(Op.Sub), corrupt: setOp(Op.FAdd) })[0]).toMatch(failure);
});
