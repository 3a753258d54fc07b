import {
  Builder,
  Func,
  IntPredicate,
  Module,
  Op,
  Type,
  type Value,
  noValue,
  vectorType,
  verifyModule,
} from "@spv2gen/ir";
import { expect, test } from "vitest";

/** The problems of a function `void f(i32 x, float y, ptr p)` whose last block returns. */
function problemsOf(write: (b: Builder, x: Value, y: Value, p: Value, module: Module) => unknown): string {
  const module = new Module();
  const func = new Func("f", Type.Void, [Type.I32, Type.F32, Type.PrivatePointer]);
  module.functions.push(func);
  const builder = new Builder(func).atEndOf(func.addBlock());
  write(builder, ...(func.parameters as [Value, Value, Value]), module);
  builder.ret();
  return verifyModule(module).join("\n");
}

function diamond(b: Builder, x: Value) {
  const [left, right, join] = [b.func.addBlock(), b.func.addBlock(), b.func.addBlock()];
  b.branch(b.icmp(IntPredicate.Eq, x, x), left, right);
  const sum = b.atEndOf(left).binary(Op.Add, x, x);
  b.jump(join);
  b.atEndOf(right).jump(join);
  b.atEndOf(join);
  return { left, right, sum };
}

function phiOf(b: Builder, ...incoming: [Value, number][]) {
  const phi = b.phi(Type.I32);
  for (const [value, block] of incoming) b.func.addIncoming(phi, value, block as never);
}

test("a right function has no problems", () => {
  expect(
    problemsOf((b, x) => {
      const { left, right, sum } = diamond(b, x);
      phiOf(b, [sum, left], [x, right]);
    }),
  ).toBe("");
});

const cases: [RegExp, Parameters<typeof problemsOf>[0]][] = [
  [/i32\(i32, float\) does not fit/, (b, x, y) => b.binary(Op.Add, x, y)],
  [/i32\(i32\) does not fit/, (b, x) => b.unary(Op.Add, x)],
  [/does not fit/, (b, x) => b.binary(Op.Add, b.vector([x, x]), x)],
  [/does not fit/, (b, x) => b.emit(Op.AddCarry, Type.I32, x, x)],
  [/does not fit/, (b, x) => b.emit(Op.Builtin, Type.I32, x)],
  [/must be wider/, (b, x) => b.emit(Op.ZExt, Type.I8, x)],
  [/must be narrower/, (b, x) => b.emit(Op.Trunc, Type.I32, x)],
  [/sizes differ/, (b, x) => b.emit(Op.BitCast, Type.F64, x)],
  [/cannot convert pointers/, (b, _x, _y, p) => b.emit(Op.BitCast, Type.I64, p)],
  [/64-bit scalar/, (b, x) => b.emit(Op.SplitPair, vectorType(Type.I32, 2), x)],
  [/integers or pointers/, (b, _, y) => b.icmp(IntPredicate.Eq, y, y)],
  [/immediate 7 means nothing/, (b, x) => b.icmp(7, x, x)],
  [/not a power of two/, (b, x, _, p) => b.store(x, p, 3)],
  [/has no value/, (b, x, _, p) => b.store(b.store(x, p, 4), p, 4)],
  [/one scalar for each element/, (b, x, y) => b.vector([x, y])],
  [/takes a vector and an index/, (b, x) => b.emit(Op.ExtractElement, Type.I32, x, x)],
  [/cannot be used/, (b) => b.nullary(Op.Undef, Type.I32)],
  [/no such function/, (b) => b.emitList(Op.Call, Type.Void, [], 1)],
  [/not those of f/, (b, x) => b.emitList(Op.Call, Type.Void, [x], 0)],
  [/address of no global/, (b) => b.load(Type.I32, b.func.globalAddress(Type.GlobalPointer, 0), 4)],
  [/is missing/, (b, x) => b.func.setArg(b.binary(Op.Add, x, x), 1, noValue)],
  [
    /in no block/,
    (b, x) => {
      const sum = b.binary(Op.Add, x, x);
      b.unary(Op.Abs, sum);
      b.func.remove(sum);
    },
  ],
  [/source line/, (b) => (b.location = 1)],
  [/returns i32/, (b) => (b.func.returnType = Type.I32)],
  [/follows its block's terminator/, (b) => b.ret()],
  [
    /has no terminator/,
    (b, x) => {
      b.unary(Op.Abs, x);
      b.atEndOf(b.func.addBlock());
    },
  ],
  [
    /leads to the entry/,
    (b) => {
      b.jump(b.func.entry);
      b.atEndOf(b.func.addBlock());
    },
  ],
  [
    /an i1 and two targets/,
    (b, x) => {
      const next = b.func.addBlock();
      b.branch(x, next, next);
      b.atEndOf(next);
    },
  ],
  [
    /case is repeated/,
    (b, x) => {
      const next = b.func.addBlock();
      const one = b.integer(Type.I32, 1);
      b.switch(x, next, [one, one], [next, next]);
      b.atEndOf(next);
    },
  ],
  [/not defined on every path/, (b, x) => b.unary(Op.Abs, diamond(b, x).sum)],
  [
    /not defined on every path/,
    (b, x) => {
      const { left, right, sum } = diamond(b, x);
      phiOf(b, [sum, left], [sum, right]);
    },
  ],
  [/one operand for each/, (b, x) => phiOf(b, [x, diamond(b, x).left])],
  [
    /one operand for each/,
    (b, x) => {
      const { left } = diamond(b, x);
      phiOf(b, [x, left], [x, left]);
    },
  ],
  [/from no predecessor/, (b, x) => phiOf(b, [x, diamond(b, x).left], [x, b.func.entry])],
  [
    /phis must come first/,
    (b, x) => {
      b.unary(Op.Abs, x);
      b.emit(Op.Phi, Type.I32);
    },
  ],
  [/one piece/, (b) => (b.func.kernel = { arguments: [], pieces: [] })],
  [/only an imported function/, (b) => (b.func.linkage = "import")],
  [
    /lie outside/,
    (_b, _x, _y, _p, module) =>
      module.globals.push({
        name: "g",
        space: 1,
        bytes: 8,
        alignment: 8,
        linkage: "internal",
        readOnly: false,
        pointers: [{ offset: 4, target: 0, addend: 0 }],
      }),
  ],
];

test.each(cases)("it reports %s", (message, write) => {
  expect(problemsOf(write)).toMatch(message);
});
