import {
  FloatPredicate,
  Func,
  IntPredicate,
  Op,
  Rounding,
  Trait,
  Type,
  bitsFromFloat,
  evaluate,
  floatFromBits,
  foldConstant,
  hasTrait,
  isPure,
  noValue,
  opCount,
  opName,
  signatureOf,
  vectorType,
} from "@spv2gen/ir";
import fc from "fast-check";
import { expect, test } from "vitest";

const { I1, I8, I16, I32, I64, F16, F32, F64 } = Type;
const pair = vectorType(I32, 2);
const seeded = { seed: 1, numRuns: 500 };
const onFloats = (op: Op, type: Type, from: Type, ...args: number[]) =>
  floatFromBits(
    type,
    evaluate(
      op,
      type,
      from,
      args.map((arg) => bitsFromFloat(from, arg)),
      0,
    )!,
  );

test.each<[Op, Type, Type, bigint[], bigint, number?]>([
  [Op.Add, I8, I8, [200n, 100n], 44n],
  [Op.Shl, I32, I32, [1n, 33n], 2n],
  [Op.AShr, I16, I16, [0x8000n, 3n], 0xf000n],
  [Op.SDiv, I8, I8, [0xf9n, 2n], 0xfdn],
  [Op.SRem, I8, I8, [0xf9n, 2n], 0xffn],
  [Op.SMulHigh, I32, I32, [0xffffffffn, 2n], 0xffffffffn],
  [Op.UMulHigh, I64, I64, [2n ** 63n, 6n], 3n],
  [Op.Abs, I8, I8, [0x80n], 0x80n],
  [Op.SAddSaturate, I8, I8, [100n, 100n], 127n],
  [Op.SSubSaturate, I8, I8, [0x80n, 1n], 0x80n],
  [Op.USubSaturate, I32, I32, [1n, 2n], 0n],
  [Op.LeadingZeros, I16, I16, [0n], 16n],
  [Op.BitCount, I64, I64, [0xf0f0n << 40n], 8n],
  [Op.BitReverse, I8, I8, [0b1101n], 0b10110000n],
  [Op.FunnelShiftLeft, I32, I32, [0x11223344n, 0xaabbccddn, 40n], 0x223344aan],
  [Op.FirstBitHigh, I32, I32, [1n], 31n],
  [Op.FirstBitLow, I32, I32, [0n], 0xffffffffn],
  [Op.FirstBitSignedHigh, I32, I32, [0xfffffff0n], 28n],
  [Op.BitFieldInsert, I32, I32, [8n, 4n, 0xabcn, 0xffffn], 0xfbcfn],
  [Op.SBitFieldExtract, I32, I32, [4n, 4n, 0x90n], 0xfffffff9n],
  [Op.Dp4aSu, I32, I32, [1000n, 0x02ffn, 0x03ffn], 751n],
  [Op.SubBorrow, pair, I32, [1n, 2n], 0x1ffffffffn],
  [Op.AddPair, pair, I32, [0xffffffffn, 1n, 1n, 2n], 4n << 32n],
  [Op.ICmp, I1, I8, [0xffn, 1n], 1n, IntPredicate.Slt],
  [Op.ICmp, I1, I8, [0xffn, 1n], 0n, IntPredicate.Ult],
  [Op.FCmp, I1, F32, [0x7fc00000n, 0n], 1n, FloatPredicate.Ult],
  [Op.FCmp, I1, F32, [0x7fc00000n, 0n], 0n, FloatPredicate.One],
  [Op.FPToSI, I8, F32, [0xff800000n], 0x80n],
  [Op.FPToUI, I64, F32, [0x7fc00000n], 0n],
  // Rounding through a double would give 0x5f000000.
  [Op.UIToFP, F32, I64, [2n ** 63n + 2n ** 39n + 1n], 0x5f000001n],
  [Op.SIToFPRounded, F32, I32, [0xfeffffffn], 0xcb800001n, Rounding.Down],
  [Op.UIToFPRounded, F16, I32, [70000n], 0x7bffn, Rounding.TowardZero],
  [Op.FNeg, F32, F32, [0x7f800001n], 0xff800001n],
])("integer row %i gives its known value", (op, type, from, args, expected, immediate = 0) => {
  expect(evaluate(op, type, from, args, immediate)).toBe(expected);
});

test.each<[Op, Type, Type, number[], number]>([
  [Op.Fma, F64, F64, [1 + 2 ** -52, 1 - 2 ** -52, -1], -(2 ** -104)],
  // The product is a tie that only the tiny addend breaks, which a double would lose.
  [Op.Fma, F32, F32, [1 + 2 ** -12, 1 + 2 ** -12, 2 ** -100], 1 + 2 ** -11 + 2 ** -23],
  [Op.Fma, F64, F64, [1e308, 10, -Infinity], -Infinity],
  [Op.Fma, F16, F16, [2, 3, -6], 0],
  [Op.Fma, F32, F32, [-(2 ** -100), 2 ** -100, 0], -0],
  [Op.FAddTowardZero, F32, F32, [1, -(2 ** -60)], 1 - 2 ** -24],
  [Op.FMulTowardZero, F16, F16, [1000, 1000], 65504],
  [Op.FAdd, F16, F16, [2048, 1], 2048],
  [Op.FPTruncUp, F16, F32, [2 ** -40], 2 ** -24],
  [Op.FPTruncDown, F16, F32, [-65505], -Infinity],
  [Op.RoundEven, F32, F32, [-2.5], -2],
  [Op.RoundEven, F32, F32, [-0.5], -0],
  [Op.FMin, F32, F32, [NaN, 3], 3],
  [Op.FSaturate, F32, F32, [NaN], 0],
  [Op.FRem, F64, F64, [-7, 2], -1],
])("float row %i gives its known value", (op, type, from, args, expected) => {
  expect(onFloats(op, type, from, ...args)).toBe(expected);
});

test("exact arithmetic rounds as the host's does", () => {
  const property = fc.property(fc.double(), fc.double(), fc.bigInt(0n, 2n ** 64n - 1n), (a, b, whole) => {
    expect(onFloats(Op.Fma, F64, F64, a, b, -0)).toBe(a * b);
    expect(onFloats(Op.Fma, F64, F64, a, 1, b)).toBe(a + b);
    expect(floatFromBits(F64, evaluate(Op.UIToFP, F64, I64, [whole], 0)!)).toBe(Number(whole));
  });
  fc.assert(property, seeded);
});

test("directed rounding gives the neighbours of the exact value", () => {
  const property = fc.property(fc.double({ min: 1e-46, max: 3e38, noNaN: true }), (value) => {
    const [down, up] = [Op.FPTruncDown, Op.FPTruncUp].map((op) => onFloats(op, F32, F64, value)) as [number, number];
    expect(down <= value && value <= up).toBe(true);
    expect(bitsFromFloat(F32, up) - bitsFromFloat(F32, down)).toBe(Math.fround(value) === value ? 0n : 1n);
    expect(onFloats(Op.FPTruncTowardZero, F32, F64, -value)).toBe(-down);
  });
  fc.assert(property, seeded);
});

test("every elementwise row has a meaning, but for those that need a memory layout or the library", () => {
  const missing = Array.from({ length: opCount }, (_, op: Op) => op).filter((op) => {
    if (!isPure(op) || !hasTrait(op, Trait.Elementwise)) return false;
    const from = /\((float|f32)/.test(signatureOf(op)!) ? F32 : I32;
    return evaluate(op, signatureOf(op)!.startsWith("f") ? F32 : I32, from, [1n, 1n, 1n, 1n], 0) === undefined;
  });
  expect(missing.map(opName)).toEqual([Op.Builtin, Op.AddrSpaceCast, Op.GetElementPtr, Op.SpaceOf].map(opName));
});

test("foldConstant folds only constants", () => {
  const func = new Func("f", Type.Void, [I64]);
  const big = func.constant(I64, -1, 0);
  expect(foldConstant(func, Op.Add, I64, big, big)).toBe(func.constant(I64, -2, 1));
  expect(foldConstant(func, Op.Add, I64, big, func.parameters[0])).toBe(noValue);
});
