import type { ExtensionCase } from "../case.ts";
import {
  type Exact,
  type Rounding,
  bfloat,
  decode,
  double,
  encode,
  exactOf,
  expectFloat,
  half,
  isNaN,
  negated,
  order,
  product,
  quotient,
  roundToInteger,
  roundings,
  sampleFloat,
  single,
  sum,
  withSign,
} from "../numbers/exact.ts";
import { takenForHalf } from "../numbers/older-igc.ts";
import { trueFunctions } from "../numbers/functions.ts";
import {
  type Column,
  type Expected,
  eachElement,
  joinBits,
  randomBits,
  sampleInteger,
  splitBits,
  tableCase,
} from "../numbers/table.ts";

const declarations = `%b16 = OpTypeFloat 16 BFloat16KHR
  %b16x4 = OpTypeVector %b16 4`;

/** Ties and their neighbours come often. */
function singleNear(row: number): bigint {
  const lows = [0x8000n, 0x7fffn, 0x8001n, 0n, randomBits(16, 1, row)];
  return (sampleFloat(bfloat, 2, row) << 16n) | lows[row % lows.length]!;
}

const singles: Column<bigint> = { type: "f32", cell: singleNear };
const bfloats = (seed: number): Column<bigint> => ({ type: "b16", cell: (row) => sampleFloat(bfloat, seed, row) });
const [a, b] = [bfloats(3), bfloats(4)];
const [x, y] = [a, b].map(
  ({ cell }) =>
    (row: number) =>
      decode(bfloat, cell(row)),
) as [(row: number) => Exact, (row: number) => Exact];

const rounded = (value: (row: number) => Exact, ...modes: Rounding[]): Column<Expected> => ({
  type: "b16",
  cell: (row) => expectFloat(bfloat, value(row), modes.length > 0 ? modes : undefined),
});
/** The specification has conversions pass through f32. */
const viaSingle = (value: Exact): Exact => decode(single, encode(single, value));

const conversion = tableCase({
  name: "conversion",
  extensions: ["SPV_INTEL_bfloat16_conversion"],
  capabilities: ["BFloat16ConversionINTEL"],
  rows: 64,
  inputs: {
    pair: { type: "f32x2", cell: (row) => joinBits(32, [singleNear(row), singleNear(row + 64)]) },
    bits: { ...a, type: "u16" },
  },
  outputs: {
    narrow: {
      type: "u16x2",
      cell: (row) =>
        eachElement(
          16,
          [row, row + 64].map((at) => expectFloat(bfloat, decode(single, singleNear(at)))),
        ),
    },
    wide: { type: "f32", cell: (row) => expectFloat(single, x(row)) },
    uniform: { type: "u16", cell: () => expectFloat(bfloat, decode(single, singleNear(0))) },
  },
  body: `%narrow = OpConvertFToBF16INTEL %u16x2 %pair
    %wide = OpConvertBF16ToFINTEL %f32 %bits
    %first = OpLoad %f32x2 %pairBuffer
    %one = OpCompositeExtract %f32 %first 0
    %uniform = OpConvertFToBF16INTEL %u16 %one`,
  asm: ({ hasBfloat16 }) => (hasBfloat16 ? { has: [":bf"] } : { lacks: [":bf"] }),
});

const khronos = {
  extensions: ["SPV_KHR_bfloat16"],
  capabilities: ["BFloat16TypeKHR", "BFloat16DotProductKHR"],
  declarations,
  rows: 64,
  igcDiffers: takenForHalf,
};
const integer = (row: number): bigint => BigInt.asIntN(32, sampleInteger(32, 5, row));

const conversions = tableCase({
  ...khronos,
  name: "type conversions",
  inputs: {
    a,
    f: singles,
    d: { type: "f64", cell: (row) => sampleFloat(double, 7, row) },
    n: { type: "u32", cell: integer },
  },
  outputs: {
    fromSingle: rounded((row) => decode(single, singleNear(row))),
    fromDouble: rounded((row) => viaSingle(decode(double, sampleFloat(double, 7, row)))),
    fromSigned: rounded((row) => viaSingle(exactOf(integer(row)))),
    fromUnsigned: rounded((row) => viaSingle(exactOf(BigInt.asUintN(32, integer(row))))),
    toSingle: { type: "f32", cell: (row) => expectFloat(single, x(row)) },
    toSigned: {
      type: "u32",
      cell: (row) => (order(withSign(x(row), false), exactOf(1n, 31)) < 0 ? roundToInteger(x(row), "RTZ") : undefined),
    },
  },
  body: `%fromSingle = OpFConvert %b16 %f
    %fromDouble = OpFConvert %b16 %d
    %fromSigned = OpConvertSToF %b16 %n
    %fromUnsigned = OpConvertUToF %b16 %n
    %toSingle = OpFConvert %f32 %a
    %toSigned = OpConvertFToS %u32 %a`,
});

const otherFloats = tableCase({
  ...khronos,
  name: "halves and doubles",
  inputs: { a, h: { type: "f16", cell: (row) => sampleFloat(half, 6, row) } },
  outputs: {
    toHalf: { type: "f16", cell: (row) => expectFloat(half, x(row)) },
    toDouble: { type: "f64", cell: (row) => expectFloat(double, x(row)) },
    fromHalf: rounded((row) => decode(half, sampleFloat(half, 6, row))),
  },
  body: `%fromHalf = OpFConvert %b16 %h
    %toHalf = OpFConvert %f16 %a
    %toDouble = OpFConvert %f64 %a`,
  igcDiffers: () => "IGC converts directly between :bf and other types than :f, which vISA's own rules forbid",
});

const directed = tableCase({
  ...khronos,
  name: "rounding modes",
  inputs: { f: singles },
  outputs: Object.fromEntries(roundings.map((mode) => [mode, rounded((row) => decode(single, singleNear(row)), mode)])),
  body: roundings.map((mode) => `OpDecorate %${mode} FPRoundingMode ${mode}\n%${mode} = OpFConvert %b16 %f`).join("\n"),
});

/** Small whole numbers, whose sums of products are exact however they are rounded. */
const small = (row: number): Exact[] => splitBits(3, 4, randomBits(12, 8, row)).map((each) => exactOf(each - 3n));
const weights = [exactOf(1n), exactOf(-2n), exactOf(3n, -1), exactOf(4n)];
const vectorOf = (elements: readonly Exact[]): bigint =>
  joinBits(
    16,
    elements.map((each) => encode(bfloat, each)),
  );

const storage = tableCase({
  ...khronos,
  name: "storage and dot products",
  declarations: `${declarations}
    ${["1", "-2", "1.5", "4"].map((text, index) => `%w${index} = OpConstant %b16 ${text}`).join("\n")}
    %weights = OpConstantComposite %b16x4 %w0 %w1 %w2 %w3
    %weigh = OpFunction %b16 None %fn_b16_b16x4
    %given = OpFunctionParameter %b16x4
    %start = OpLabel
    %total = OpDot %b16 %given %weights
    OpReturnValue %total
    OpFunctionEnd`,
  inputs: { v: { type: "b16x4", cell: (row) => vectorOf(small(row)) } },
  outputs: {
    dot: rounded((row) =>
      small(row).reduce((total, each, index) => sum(total, product(each, weights[index]!)), exactOf(0n)),
    ),
    mixed: { type: "b16x4", cell: (row) => vectorOf([small(row)[3]!, weights[2]!, small(row)[0]!, weights[1]!]) },
    bits: { type: "u64", cell: (row) => vectorOf(small(row)) },
  },
  body: `%dot = OpFunctionCall %b16 %weigh %v
    %mixed = OpVectorShuffle %b16x4 %v %weights 3 6 0 5
    %bits = OpBitcast %u64 %v`,
});

const intel = {
  ...khronos,
  extensions: [...khronos.extensions, "SPV_INTEL_bfloat16_arithmetic"],
  capabilities: ["BFloat16TypeKHR", "BFloat16ArithmeticINTEL"],
};
const tests: Readonly<Record<string, (row: number) => boolean>> = {
  "FOrdLessThan %bool %a %b": (row) => order(x(row), y(row)) < 0,
  "FUnordGreaterThanEqual %bool %a %b": (row) => !(order(x(row), y(row)) < 0),
  "FOrdEqual %bool %a %b": (row) => order(x(row), y(row)) === 0,
  "IsNan %bool %a": (row) => isNaN(x(row)),
  "IsFinite %bool %a": (row) => x(row).bottom !== 0n,
  "IsNormal %bool %a": (row) => x(row).bottom !== 0n && order(withSign(x(row), false), exactOf(1n, -126)) >= 0,
  "SignBitSet %bool %a": (row) => a.cell(row) >= 0x8000n,
};

const arithmetic = tableCase({
  ...intel,
  name: "arithmetic",
  inputs: { a, b },
  outputs: {
    negated: rounded((row) => negated(x(row))),
    sum: rounded((row) => sum(x(row), y(row))),
    difference: rounded((row) => sum(x(row), negated(y(row)))),
    product: rounded((row) => product(x(row), y(row))),
    quotient: rounded((row) => quotient(x(row), y(row))),
    ...Object.fromEntries(
      Object.values(tests).map((holds, index) => [
        `test${index}`,
        { type: "u8", cell: (row: number) => BigInt(holds(row)) },
      ]),
    ),
  },
  body: `%negated = OpFNegate %b16 %a
    %sum = OpFAdd %b16 %a %b
    %difference = OpFSub %b16 %a %b
    %product = OpFMul %b16 %a %b
    %quotient = OpFDiv %b16 %a %b
    ${Object.keys(tests)
      .map((text, index) => `%holds${index} = Op${text}\n%test${index} = OpSelect %u8 %holds${index} %u8_1 %u8_0`)
      .join("\n")}`,
});

function nextAfter(row: number): Expected {
  const side = order(y(row), x(row));
  if (Number.isNaN(side) || side === 0) return expectFloat(bfloat, side === 0 ? y(row) : sum(x(row), y(row)));
  if (x(row).bottom === 0n) return a.cell(row) - 1n;
  return encode(bfloat, sum(x(row), exactOf(BigInt(side), -200)), side > 0 ? "RTP" : "RTN");
}

function remainder(row: number, mode: Rounding): Expected {
  if (x(row).bottom === 0n || y(row).bottom === 0n || y(row).top === 0n) return undefined;
  const rest = sum(x(row), negated(product(y(row), exactOf(roundToInteger(quotient(x(row), y(row)), mode)))));
  return rest.top === 0n ? (actual) => (actual & 0x7fffn) === 0n : encode(bfloat, rest);
}

const functions = tableCase({
  ...intel,
  name: "fma and fabs",
  inputs: { a, b },
  outputs: {
    fused: rounded((row) => viaSingle(sum(product(x(row), y(row)), x(row)))),
    magnitude: rounded((row) => withSign(x(row), false)),
  },
  body: `%fused = OpExtInst %b16 %cl fma %a %b %a
    %magnitude = OpExtInst %b16 %cl fabs %a`,
});

const routines = tableCase({
  ...intel,
  name: "library routines",
  inputs: { a },
  outputs: {
    root: rounded((row) => trueFunctions.Sqrt(x(row))),
    power: rounded((row) => trueFunctions.Exp(x(row)), "RTN", "RTP"),
    logarithm: rounded((row) => trueFunctions.Log2(x(row)), "RTN", "RTP"),
  },
  body: `%root = OpExtInst %b16 %cl sqrt %a
    %power = OpExtInst %b16 %cl exp %a
    %logarithm = OpExtInst %b16 %cl log2 %a`,
  igcDiffers: () => "IGC's routines widen a constant from the null register",
});

const neighbours = tableCase({
  ...intel,
  name: "nextafter",
  inputs: { a, b },
  outputs: { next: { type: "b16", cell: nextAfter } },
  body: "%next = OpExtInst %b16 %cl nextafter %a %b",
  igcDiffers: () => "IGC steps from the least negative number to +0, where C has -0",
});

const remainders = tableCase({
  ...intel,
  name: "remainders",
  inputs: { a, b },
  outputs: {
    rest: { type: "b16", cell: (row) => remainder(row, "RTZ") },
    modulus: { type: "b16", cell: (row) => remainder(row, "RTN") },
  },
  body: "%rest = OpFRem %b16 %a %b\n%modulus = OpFMod %b16 %a %b",
});

const nibbles = (row: number): bigint[] => splitBits(4, 8, randomBits(32, 9, row));
const signedNibbles = (row: number): bigint[] => nibbles(row).map((each) => BigInt.asIntN(4, each));

const int4 = tableCase({
  name: "int4",
  extensions: ["SPV_INTEL_int4"],
  capabilities: ["Int4TypeINTEL"],
  rows: 32,
  inputs: {
    v: { type: "u4x8", cell: (row) => joinBits(4, nibbles(row)) },
    bytes: { type: "u8x2", cell: (row) => randomBits(16, 10, row) },
  },
  outputs: {
    unsigned: { type: "u8x8", cell: (row) => joinBits(8, nibbles(row)) },
    signed: { type: "u8x8", cell: (row) => joinBits(8, signedNibbles(row)) },
    floats: {
      type: "f32x8",
      cell: (row) =>
        joinBits(
          32,
          signedNibbles(row).map((each) => encode(single, exactOf(each))),
        ),
    },
    back: { type: "u32", cell: (row) => joinBits(4, nibbles(row)) },
    narrowed: { type: "u4x2", cell: (row) => joinBits(4, splitBits(8, 2, randomBits(16, 10, row))) },
    moved: { type: "u4x8", cell: (row) => joinBits(4, nibbles(row).with(0, nibbles(row)[5]!).with(3, 9n)) },
  },
  body: `%unsigned = OpUConvert %u8x8 %v
    %signed = OpSConvert %u8x8 %v
    %floats = OpConvertSToF %f32x8 %v
    %whole = OpConvertFToS %u4x8 %floats
    %back = OpBitcast %u32 %whole
    %narrowed = OpUConvert %u4x2 %bytes
    %fifth = OpCompositeExtract %u4 %v 5
    %once = OpCompositeInsert %u4x8 %fifth %v 0
    %moved = OpCompositeInsert %u4x8 %u4_9 %once 3`,
});

export const cases: readonly ExtensionCase[] = [
  conversion,
  conversions,
  otherFloats,
  directed,
  storage,
  arithmetic,
  functions,
  routines,
  neighbours,
  remainders,
  int4,
];
