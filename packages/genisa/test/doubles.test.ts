import {
  type Builder,
  FloatPredicate,
  Op,
  Rounding,
  Type,
  type Value,
  bitsFromFloat,
  constantFromBits,
  floatFromBits,
  noValue,
  printModule,
} from "@spv2gen/ir";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expectSame, lowerText, pairDevice as device } from "./harness.ts";

const { I32, I64, F32, F64 } = Type;
const count = Number(process.env["SPV2GEN_SAMPLES"] ?? 200);

const toBits = (value: number) => bitsFromFloat(F64, value);
const toDouble = (bits: bigint) => floatFromBits(F64, bits);
const upTo = (most: number) => fc.noBias(fc.nat(most));

/** Runs of ones and zeros make the carries, ties and cancellations that random bits never do. */
const runs = (width: number) =>
  fc
    .array(upTo(width), { maxLength: 4 })
    .map((ends) => ends.reduce((bits, end) => bits ^ ((1n << BigInt(end)) - 1n), 0n));
const fraction = fc.oneof(runs(52), runs(52), fc.noBias(fc.bigInt(0n, 2n ** 52n - 1n)));
const fieldNear = (...centres: number[]) =>
  fc
    .tuple(fc.constantFrom(...centres), fc.constantFrom(0, 2, 2, 60), upTo(120))
    .map(([centre, reach, step]) => Math.max(0, Math.min(2047, centre - reach + (step % (2 * reach + 1)))));
const doubleNear = (...centres: number[]) =>
  fc
    .tuple(fc.boolean(), fieldNear(...centres), fraction)
    .map(([isNegative, field, bits]) => (BigInt(isNegative) << 63n) | (BigInt(field) << 52n) | bits);

/** Products and quotients of these lie near each end of the range. */
const double = doubleNear(0, 1, 485, 511, 1023, 1023, 1535, 2046);
const specials = [0, 1, 3, Number.MIN_VALUE, 2 ** -1022, Number.MAX_VALUE, Infinity, NaN]
  .flatMap((size) => [size, -size].map(toBits))
  .concat(0x7ff0000000000001n, 0xffffffffffffffffn);

const sample = (arbitrary: fc.Arbitrary<bigint[]>) => fc.sample(arbitrary, { seed: 11, numRuns: count });
const nudged = (value: number, steps: number) => BigInt.asUintN(64, toBits(value) + BigInt(steps - 2));

const singly = (arbitrary = double) => [...specials.map((x) => [x]), ...sample(fc.tuple(arbitrary))];
const specialPairs = specials.flatMap((x) => specials.map((y) => [x, y]));
const pairs = [
  ...specialPairs,
  ...sample(fc.tuple(double, double)),
  ...sample(fc.tuple(doubleNear(1023), doubleNear(1023))),
  ...sample(fc.tuple(double, upTo(4)).map(([x, steps]) => [x, nudged(toDouble(x), steps)])),
];

describe("against the host's doubles", () => {
  const binaries: [string, Op, (x: number, y: number) => number][] = [
    ["sum", Op.FAdd, (x, y) => x + y],
    ["difference", Op.FSub, (x, y) => x - y],
    ["product", Op.FMul, (x, y) => x * y],
    ["quotient", Op.FDiv, (x, y) => x / y],
  ];
  test.each(binaries)("%s", (_, op, host) => {
    // Their quotients are exact, or nearly so.
    const multiples = sample(
      fc.tuple(double, doubleNear(1023), upTo(4)).map(([x, y, steps]) => [nudged(toDouble(x) * toDouble(y), steps), y]),
    );
    const inputs = [...pairs, ...(op === Op.FDiv ? multiples : [])];
    expectSame(
      [F64, F64],
      (builder, x, y) => builder.binary(op, x, y),
      { device, inputs },
      (x, y) => toBits(host(toDouble(x!), toDouble(y!))),
    );
  });
  test("square root", () => {
    const squares = sample(fc.tuple(double, upTo(4)).map(([x, steps]) => [nudged(toDouble(x) ** 2, steps)]));
    const inputs = [...singly(), ...squares];
    expectSame(
      [F64],
      (builder, x) => builder.unary(Op.IeeeSqrt, x),
      { device, inputs },
      (x) => toBits(Math.sqrt(toDouble(x!))),
    );
  });
});

test("fma rounds once, however much cancels", () => {
  const cancelling = fc
    .tuple(double, double, upTo(4))
    .map(([x, y, steps]) => [x, y, nudged(-toDouble(x) * toDouble(y), steps)]);
  const inputs = [
    ...specialPairs.flatMap((pair) => [0, -0, 1, -Infinity, NaN].map((z) => [...pair, toBits(z)])),
    ...sample(fc.tuple(double, double, double)),
    ...sample(fc.tuple(doubleNear(1023), doubleNear(1023), doubleNear(917, 970, 1023, 1076))),
    ...sample(cancelling),
  ];
  expectSame([F64, F64, F64], (builder, x, y, z) => builder.ternary(Op.Fma, x, y, z), { device, inputs });
});

test("minimum and maximum", () => {
  for (const op of [Op.FMin, Op.FMax])
    expectSame([F64, F64], (builder, x, y) => builder.binary(op, x, y), { device, inputs: pairs });
});

describe("comparisons", () => {
  /** A bit for each predicate. */
  function compareAll(builder: Builder, x: Value, y: Value): Value {
    let bits = builder.integer(I32, 0);
    for (let predicate = FloatPredicate.False; predicate <= FloatPredicate.True; predicate++) {
      const bit = builder.select(
        builder.fcmp(predicate, x, y),
        builder.integer(I32, 1 << predicate),
        builder.integer(I32, 0),
      );
      bits = builder.binary(Op.Or, bits, bit);
    }
    return bits;
  }
  test("of two values", () => expectSame([F64, F64], compareAll, { device, inputs: pairs }));
  test("of a value with itself", () => {
    expectSame([F64], (builder, x) => compareAll(builder, x, x), { device, inputs: specials.map((x) => [x]) });
  });
  test("with constants on either side", () => {
    for (const bits of [...specials, toBits(1 + 2 ** -20), toBits(0.1)]) {
      const near = [-(2n ** 32n), -1n, 1n, 2n ** 32n].map((step) => BigInt.asUintN(64, bits + step));
      const options = { device, inputs: [...specials, bits, ...near].map((x) => [x]) };
      expectSame([F64], (builder, x) => compareAll(builder, x, constantFromBits(builder.func, F64, bits)), options);
      expectSame([F64], (builder, x) => compareAll(builder, constantFromBits(builder.func, F64, bits), x), options);
    }
  });
});

test("rounding to whole numbers", () => {
  const inputs = singly(doubleNear(0, 1022, 1023, 1043, 1075));
  for (const op of [Op.Floor, Op.Ceil, Op.RoundTowardZero, Op.RoundEven])
    expectSame([F64], (builder, x) => builder.unary(op, x), { device, inputs });
});

describe("conversions", () => {
  test("to floats, in every direction", () => {
    const inputs = singly(doubleNear(0, 873, 897, 1023, 1150));
    for (const op of [Op.FPTrunc, Op.FPTruncUp, Op.FPTruncDown, Op.FPTruncTowardZero])
      expectSame([F64], (builder, x) => builder.cast(op, F32, x), { device, inputs });
  });
  test("from floats", () => {
    expectSame([F32], (builder, x) => builder.cast(Op.FPExt, F64, x), { device, inputs: sample(fc.tuple(runs(32))) });
  });
  test("to integers, which saturate", () => {
    const inputs = singly(doubleNear(1023, 1054, 1086));
    for (const op of [Op.FPToSI, Op.FPToUI])
      for (const type of [I32, I64]) expectSame([F64], (builder, x) => builder.cast(op, type, x), { device, inputs });
  });
  test.each([F32, F64])("from 64-bit integers, in every direction", (type) => {
    const inputs = sample(fc.tuple(runs(64)));
    for (const op of [Op.SIToFPRounded, Op.UIToFPRounded])
      for (const rounding of [Rounding.NearestEven, Rounding.Up, Rounding.Down, Rounding.TowardZero])
        expectSame([I64], (builder, x) => builder.emit(op, type, x, noValue, noValue, rounding), { device, inputs });
  });
});

test("a module has each routine once, and calls it only for results that are new and used", () => {
  const body = `(double %x, double %y) {
    %first = fmul double %x, %y
    %again = fmul double %x, %y
    %unused = fdiv double %x, %y
    %sum = fsub double %first, %again
    ret double %sum
  }`;
  const { module } = lowerText(`define double @f${body}\ndefine double @spv2gen.double_add${body}`, device);
  expect(module.functions.map(({ name }) => name).slice(2)).toEqual(["spv2gen.double_multiply", "spv2gen.double_add_"]);
  expect(printModule(module).match(/call .*@spv2gen\.double/g)).toHaveLength(4);
});
