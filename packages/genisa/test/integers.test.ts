import {
  type Builder,
  Builtin,
  IntPredicate,
  Op,
  Type,
  type Value,
  bitsOf,
  constantFromBits,
  noValue,
} from "@spv2gen/ir";
import fc from "fast-check";
import { describe, test } from "vitest";
import { bitsOfType, bmg, expectSame, pairDevice, samplesOf } from "./harness.ts";

const { I8, I16, I32, I64 } = Type;
const widths = [I8, I16, I32, I64].map((type) => ({ type, bits: bitsOf(type) }));
const named = (ops: Op[]) => ops.map((op) => ({ op, name: Op[op] }));

const shifts = [Op.Shl, Op.LShr, Op.AShr];
const divisions = [Op.UDiv, Op.SDiv, Op.URem, Op.SRem];
const unaries = [Op.Abs, Op.LeadingZeros, Op.BitCount, Op.BitReverse];
const saturating = [Op.SAddSaturate, Op.UAddSaturate, Op.SSubSaturate, Op.USubSaturate];
const arithmetic = [Op.Add, Op.Sub, Op.Mul, Op.SMulHigh, Op.UMulHigh, Op.And, Op.Or, Op.Xor];
const all = [...arithmetic, Op.SMin, Op.SMax, Op.UMin, Op.UMax, ...saturating, ...shifts, ...divisions, ...unaries];
const predicates = Object.values(IntPredicate).filter((predicate) => typeof predicate === "number");

/** Keeps shift counts in range, and divisors from 0. */
function apply(builder: Builder, op: Op, x: Value, y: Value, z: Value = y): Value {
  const { func } = builder;
  const constant = (value: number) => builder.integer(func.type(x), value);
  const bits = bitsOf(func.type(x));
  if (unaries.includes(op)) return builder.unary(op, x);
  if (op === Op.FunnelShiftLeft) return builder.ternary(op, x, y, z);
  if (shifts.includes(op))
    return builder.binary(
      op,
      x,
      func.isConstant(y) ? constant(func.immediate(y) & (bits - 1)) : builder.binary(Op.And, y, constant(bits - 1)),
    );
  if (!divisions.includes(op)) return builder.binary(op, x, y);
  if (func.isConstant(y)) return builder.binary(op, x, y === constant(0) ? constant(7) : y);
  return builder.binary(op, x, builder.select(builder.icmp(IntPredicate.Eq, y, constant(0)), constant(7), y));
}

describe.each([...widths.map((width) => ({ ...width, device: bmg })), { type: I64, bits: 64, device: pairDevice }])(
  "i$bits on $device.name",
  ({ type, bits, device }) => {
    test.each(named([...all, Op.FunnelShiftLeft]))("$name", ({ op }) => {
      expectSame([type, type, type], (builder, x, y, z) => apply(builder, op, x, y, z), { device });
    });
    test("comparisons", () => {
      for (const predicate of predicates)
        expectSame([type, type], (builder, x, y) => builder.icmp(predicate, x, y), { device, count: 60 });
    });
    test("shifts and rotations by every constant", () => {
      for (let places = 0; places < bits; places++)
        for (const op of [...shifts, Op.FunnelShiftLeft])
          expectSame(
            [type],
            (builder, x) => {
              const count = builder.integer(type, places);
              const shifted =
                op === Op.FunnelShiftLeft ? builder.ternary(op, x, x, count) : builder.binary(op, x, count);
              return builder.binary(Op.Xor, shifted, x);
            },
            { device, count: 4 },
          );
    });
    test("funnel shifts by constants", () => {
      for (const places of [0, 1, 8, bits / 2, bits - 1, bits + 3])
        expectSame([type, type], (b, x, y) => b.ternary(Op.FunnelShiftLeft, x, y, b.integer(type, places)), {
          device,
          count: 8,
        });
    });
    test.each(named(divisions))("$name by constants", ({ op }) => {
      for (const divisor of [1n, 3n, 7n, 10n, 64n, 641n, -1n, -7n, ...samplesOf([type], 12).flat()])
        expectSame(
          [type],
          (builder, x) => apply(builder, op, x, constantFromBits(builder.func, type, BigInt.asUintN(bits, divisor))),
          {
            device,
            count: 30,
          },
        );
    });
    test("division next to exact multiples", () => {
      const largest = (1n << BigInt(bits)) - 1n;
      const inputs = samplesOf([type], 60).flatMap(([y]) => {
        const multiple = largest - (largest % (y || 1n));
        return [multiple, multiple - 1n].map((x) => [x, y!]);
      });
      for (const op of [Op.UDiv, Op.URem])
        expectSame([type, type], (builder, x, y) => apply(builder, op, x, y), { device, inputs });
    });
  },
);

test("dividends of up to 20 bits take the short way, exactly", () => {
  const inputs = [1n, 3n, 7n, 255n, 1023n, 1048575n].flatMap((y) =>
    [0n, 1n, 2n].flatMap((back) => [1048575n - back, 1048575n - (1048575n % y) - back].map((x) => [x, y])),
  );
  expectSame([I32, I32], (b, x, y) => b.binary(Op.UDiv, b.binary(Op.And, x, b.integer(I32, 2 ** 20 - 1)), y), {
    inputs,
  });
});

test.each([bmg, pairDevice])("random 64-bit programs on $name", (device) => {
  const ops = [...all, ...shifts, ...shifts, Op.Add, Op.Add, Op.Or, Op.ZExt, Op.SExt, Op.SExt, Op.Select];
  const step = fc.record({
    op: fc.constantFrom(...ops),
    first: fc.nat(2),
    second: fc.nat(4),
    constant: fc.option(fc.oneof(bitsOfType(I64), fc.constantFrom(2n, 30n, 32n, 255n)), { freq: 2 }),
    predicate: fc.constantFrom(...predicates),
    narrow: fc.constantFrom(I8, I16, I32, I32),
  });
  for (const [index, steps] of fc.sample(fc.array(step, { minLength: 3 }), { seed: 3, numRuns: 250 }).entries())
    expectSame(
      [I64, I64],
      (builder, ...values) => {
        for (const { op, first, second, constant, predicate, narrow } of steps) {
          const x = values.at(-1 - (first % values.length))!;
          const y =
            constant === null
              ? values.at(-1 - (second % values.length))!
              : constantFromBits(builder.func, I64, constant);
          if (op === Op.ZExt || op === Op.SExt) values.push(builder.cast(op, I64, builder.cast(Op.Trunc, narrow, x)));
          else if (op === Op.Select) values.push(builder.select(builder.icmp(predicate, x, y), values[0]!, y));
          else values.push(apply(builder, op, x, y));
        }
        // Each kind of user asks for another form.
        const last = values.at(-1)!;
        if (index % 3 < 2) return builder.cast(Op.Trunc, index % 3 === 0 ? I32 : I64, last);
        const base = builder.cast(Op.IntToPtr, Type.GlobalPointer, values[0]!);
        return builder.cast(Op.PtrToInt, I64, builder.binary(Op.GetElementPtr, base, last));
      },
      { device, count: 8 },
    );
});

test("arithmetic on i1", () => {
  for (const op of [Op.Add, Op.Sub, Op.Mul, Op.SMin, Op.UMax])
    expectSame([Type.I1, Type.I1], (builder, x, y) => builder.binary(op, x, y), { count: 20 });
});

test.each(named([Op.Dp4aSs, Op.Dp4aSu, Op.Dp4aUs, Op.Dp4aUu]))("$name", ({ op }) => {
  expectSame([I32, I32, I32], (builder, x, y, z) => builder.ternary(op, x, y, z));
});

describe.each(widths)("built-ins on i$bits", ({ type, bits }) => {
  const signed = (x: bigint) => BigInt.asIntN(bits, x);
  const distance = (x: bigint, y: bigint) => (x < y ? y - x : x - y);
  const clamp = (x: bigint, width: number, isSigned: boolean) => {
    const [least, most] = isSigned
      ? [-(2n ** BigInt(width - 1)), 2n ** BigInt(width - 1) - 1n]
      : [0n, 2n ** BigInt(width) - 1n];
    return x < least ? least : x > most ? most : x;
  };
  const meanings: Record<string, (...args: bigint[]) => bigint> = {
    SAbsDiff: (x, y) => distance(signed(x), signed(y)),
    UAbsDiff: distance,
    SHadd: (x, y) => (signed(x) + signed(y)) >> 1n,
    UHadd: (x, y) => (x + y) >> 1n,
    SRhadd: (x, y) => (signed(x) + signed(y) + 1n) >> 1n,
    URhadd: (x, y) => (x + y + 1n) >> 1n,
    SMadSat: (x, y, z) => clamp(signed(x) * signed(y) + signed(z), bits, true),
    UMadSat: (x, y, z) => clamp(x * y + z, bits, false),
    TrailingZeros: (x) => BigInt(x === 0n ? bits : (x & -x).toString(2).length - 1),
    SModulo: (x, y) => ((signed(x) % signed(y)) + signed(y)) % signed(y),
  };
  const call =
    (name: string, result: Type) =>
    (builder: Builder, x: Value, y = noValue, z = noValue) =>
      builder.emit(Op.Builtin, result, x, y, z, Builtin[name as keyof typeof Builtin]);

  test.each(Object.entries(meanings))("%s", (name, meaning) => {
    const types = Array.from({ length: meaning.length }, () => type);
    const inputs = samplesOf(types, 120).filter(([, y]) => name !== "SModulo" || y !== 0n);
    expectSame(types, call(name, type), { inputs }, meaning);
  });
  test.each(["SToS", "SToU", "UToS", "UToU"])("Saturate%s", (name) => {
    for (const to of widths)
      expectSame([type], call(`Saturate${name}`, to.type), { count: 50 }, (x) =>
        clamp(name.startsWith("S") ? signed(x) : x, to.bits, name.endsWith("S")),
      );
  });
});

test.each([false, true])(
  "addresses in halves carry exactly, for every kind of index and scale (repeated: %s)",
  (isRepeated) => {
    const indices: ((builder: Builder, word: Value) => Value)[] = [
      (builder, word) => builder.cast(Op.SExt, I64, word),
      (builder, word) => builder.cast(Op.ZExt, I64, word),
      (builder, word) => builder.cast(Op.ZExt, I64, builder.cast(Op.Trunc, I16, word)),
      ...[1, -1, 2 ** 31, -(2 ** 31), 2 ** 32 - 1, 2 ** 32].map(
        (bytes) => (builder: Builder) => builder.integer(I64, bytes),
      ),
    ];
    const words = [0n, 1n, 3n, 4n, 2n ** 30n, 2n ** 31n - 1n, 2n ** 31n].flatMap((word) => [
      word,
      BigInt.asUintN(32, ~word),
    ]);
    const inputs = words.flatMap((lower) => words.map((word) => [(5n << 32n) | lower, word]));
    for (const indexOf of indices)
      for (const places of [0, 1, 4, 31, 32])
        expectSame(
          [I64, I32],
          (builder, base, word) => {
            const offset = builder.binary(Op.Shl, indexOf(builder, word), builder.integer(I64, places));
            const pointer = builder.cast(Op.IntToPtr, Type.GlobalPointer, base);
            const once = builder.binary(Op.GetElementPtr, pointer, offset);
            return builder.cast(Op.PtrToInt, I64, isRepeated ? builder.binary(Op.GetElementPtr, once, offset) : once);
          },
          { device: pairDevice, inputs },
        );
  },
);
