import { Op, Rounding, Type, bitsFromFloat, bitsOf, noValue, typeName } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { describe, test } from "vitest";
import { bmg, expectSame as expectSameOn, pairDevice, samplesOf } from "./harness.ts";

const { I1, I8, I16, I32, I64, F16, F32, F64 } = Type;
const floats = [F16, F32, F64].map((type) => ({ type, name: typeName(type) }));
const roundings = [Rounding.NearestEven, Rounding.Up, Rounding.Down, Rounding.TowardZero];

const cases = [bmg, pairDevice, findDevice("mtl")].flatMap((device) => floats.map((float) => ({ ...float, device })));

describe.each(cases)("$name on $device.name", ({ type, device }) => {
  const expectSame: typeof expectSameOn = (types, body, options) => expectSameOn(types, body, { ...options, device });
  const unaries = [Op.Floor, Op.Ceil, Op.RoundTowardZero, Op.RoundEven, Op.FSaturate, Op.IeeeSqrt];
  test.each(unaries.map((op) => ({ op, name: Op[op] })))("$name", ({ op }) => {
    expectSame([type], (builder, x) => builder.unary(op, x), { count: 200 });
  });
  test.each([Op.IeeeDivide, Op.FRem].map((op) => ({ op, name: Op[op] })))("$name", ({ op }) => {
    expectSame([type, type], (builder, x, y) => builder.binary(op, x, y), { count: 300 });
  });
  test("division of and by mantissas of all ones, and into denormals", () => {
    const below = (value: number) => bitsFromFloat(type, value) - 1n;
    const hard = [below(2), below(2) - 1n, below(1) + 2n, bitsFromFloat(type, 1), bitsFromFloat(type, 6), 3n, 5n, 7n];
    const inputs = hard.flatMap((x) => hard.map((y) => [x, y]));
    expectSame([type, type], (builder, x, y) => builder.binary(Op.IeeeDivide, x, y), { inputs });
  });
  test("exact division by constants", () => {
    for (const divisor of [4, -0.5, 3, 0])
      expectSame([type], (builder, x) => builder.binary(Op.IeeeDivide, x, builder.float(type, divisor)), { count: 40 });
  });
  test("to and from integers", () => {
    for (const integer of [I1, I8, I16, I32, I64]) {
      for (const op of [Op.FPToSI, Op.FPToUI])
        expectSame([type], (builder, x) => builder.cast(op, integer, x), { count: 60 });
      for (const op of [Op.SIToFPRounded, Op.UIToFPRounded])
        for (const rounding of roundings)
          expectSame([integer], (builder, x) => builder.emit(op, type, x, noValue, noValue, rounding), { count: 30 });
    }
  });
  test("to other floats", () => {
    const narrowings = [Op.FPTrunc, Op.FPTruncUp, Op.FPTruncDown, Op.FPTruncTowardZero];
    // Just past the ties of half precision, which rounding twice would get wrong.
    const nearTies = [1 + 2 ** -11, 1 + 3 * 2 ** -11, 2 ** -25, 65520].flatMap((tie) =>
      [-1n, 0n, 1n].map((step) => [BigInt.asUintN(bitsOf(type), bitsFromFloat(type, tie) + step)]),
    );
    for (const to of floats.filter((other) => other.type !== type))
      for (const op of bitsOf(to.type) > bitsOf(type) ? [Op.FPExt] : narrowings)
        expectSame([type], (builder, x) => builder.cast(op, to.type, x), {
          inputs: [...nearTies, ...samplesOf([type], 60)],
        });
  });
});
