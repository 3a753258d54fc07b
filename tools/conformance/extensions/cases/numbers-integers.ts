import { type ExtensionCase, input, output, scalar } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import {
  type Format,
  bitLength,
  decode,
  double,
  encode,
  exactOf,
  half,
  roundToInteger,
  sampleFloat,
  single,
} from "../numbers/exact.ts";
import { cutsWideProducts } from "../numbers/older-igc.ts";
import {
  type Column,
  type Expected,
  bytesOf,
  joinBits,
  randomBelow,
  randomBits,
  sampleInteger,
  splitBits,
  tableCase,
} from "../numbers/table.ts";

const declared = {
  extensions: ["SPV_INTEL_arbitrary_precision_integers", "SPV_KHR_bit_instructions"],
  capabilities: ["ArbitraryPrecisionIntegersINTEL", "BitInstructions"],
};

/** One row's operands: `a` and `b` unsigned, `x` and `y` the same bits signed, a shift and a field's width. */
type Operands = Readonly<Record<"a" | "b" | "x" | "y" | "shift" | "count" | "float", bigint>>;
/** `$` in the text stands for the result's id. The type is the operands' unless it is given. */
type Operation = readonly [text: string, value: (operands: Operands) => Expected, type?: string];
type Operations = Readonly<Record<string, Operation>>;

const clamp = (value: bigint, width: number, signed: boolean): bigint => {
  const most = (1n << BigInt(width - Number(signed))) - 1n;
  const least = signed ? -most - 1n : 0n;
  return value > most ? most : value < least ? least : value;
};
const digits = (value: bigint, width: number): string[] => value.toString(2).padStart(width, "0").split("");

function core(width: number): Operations {
  const binary = (name: string, value: Operation[1]): Operations => ({
    [name]: [`$ = Op${name} %u${width} %a %b`, value],
  });
  const shift = (name: string, value: Operation[1]): Operations => ({
    [name]: [`$ = OpShift${name} %u${width} %a %shift`, value],
  });
  const compare = (name: string, holds: (operands: Operands) => boolean): Operations => ({
    [name]: [
      `$_holds = Op${name} %bool %a %b\n$ = OpSelect %u8 $_holds %u8_1 %u8_0`,
      (operands) => BigInt(holds(operands)),
      "u8",
    ],
  });
  const ifDefined = ({ x, y }: Operands, value: bigint): Expected =>
    y === -1n && x === -(1n << BigInt(width - 1)) ? undefined : value;
  return {
    ...binary("IAdd", ({ a, b }) => a + b),
    ...binary("ISub", ({ a, b }) => a - b),
    ...binary("IMul", ({ a, b }) => a * b),
    ...binary("UDiv", ({ a, b }) => a / b),
    ...binary("UMod", ({ a, b }) => a % b),
    ...binary("SDiv", (row) => ifDefined(row, row.x / row.y)),
    ...binary("SRem", (row) => ifDefined(row, row.x % row.y)),
    ...binary("SMod", (row) => ifDefined(row, ((row.x % row.y) + row.y) % row.y)),
    ...binary("BitwiseAnd", ({ a, b }) => a & b),
    ...binary("BitwiseOr", ({ a, b }) => a | b),
    ...binary("BitwiseXor", ({ a, b }) => a ^ b),
    ...shift("LeftLogical", ({ a, shift: places }) => a << places),
    ...shift("RightLogical", ({ a, shift: places }) => a >> places),
    ...shift("RightArithmetic", ({ x, shift: places }) => x >> places),
    ...compare("IEqual", ({ a, b }) => a === b),
    ...compare("INotEqual", ({ a, b }) => a !== b),
    ...compare("ULessThan", ({ a, b }) => a < b),
    ...compare("UGreaterThanEqual", ({ a, b }) => a >= b),
    ...compare("SLessThanEqual", ({ x, y }) => x <= y),
    ...compare("SGreaterThan", ({ x, y }) => x > y),
    negated: [`$ = OpSNegate %u${width} %a`, ({ a }) => -a],
    inverted: [`$ = OpNot %u${width} %a`, ({ a }) => ~a],
    halved: [`$ = OpShiftRightArithmetic %u${width} %a %u32_${width >> 1}`, ({ x }) => x >> BigInt(width >> 1)],
  };
}

/** IGC builds these, so they show that both compilers lay an integer out alike. */
function products(width: number): Operations {
  const { IMul, BitwiseXor } = core(width);
  return { IMul: IMul!, BitwiseXor: BitwiseXor! };
}

function bits(width: number): Operations {
  const field = ({ a, shift }: Operands): bigint => a >> shift;
  return {
    reversed: [`$ = OpBitReverse %u${width} %a`, ({ a }) => BigInt(`0b${digits(a, width).toReversed().join("")}`)],
    ones: [`$ = OpBitCount %u${width} %a`, ({ a }) => BigInt(digits(a, width).filter((digit) => digit === "1").length)],
    unsignedField: [
      `$ = OpBitFieldUExtract %u${width} %a %shift %count`,
      (row) => BigInt.asUintN(Number(row.count), field(row)),
    ],
    signedField: [
      `$ = OpBitFieldSExtract %u${width} %a %shift %count`,
      (row) => BigInt.asIntN(Number(row.count), field(row)),
    ],
    inserted: [
      `$ = OpBitFieldInsert %u${width} %a %b %shift %count`,
      ({ a, b, shift, count }) => (a & ~(((1n << count) - 1n) << shift)) | (BigInt.asUintN(Number(count), b) << shift),
    ],
  };
}

function conversions(width: number): Operations {
  const operations: Record<string, Operation> = {};
  for (const to of [5, 16, 64, 130]) {
    operations[`zero${to}`] = [`$ = OpUConvert %u${to} %a`, ({ a }) => a, `u${to}`];
    operations[`sign${to}`] = [`$ = OpSConvert %u${to} %a`, ({ x }) => x, `u${to}`];
    operations[`toUnsigned${to}`] = [`$ = OpSatConvertSToU %u${to} %a`, ({ x }) => clamp(x, to, false), `u${to}`];
    operations[`toSigned${to}`] = [`$ = OpSatConvertUToS %u${to} %a`, ({ a }) => clamp(a, to, true), `u${to}`];
  }
  for (const [type, format] of Object.entries<Format>({ f16: half, f32: single, f64: double })) {
    operations[`signedTo${type}`] = [`$ = OpConvertSToF %${type} %a`, ({ x }) => encode(format, exactOf(x)), type];
    operations[`unsignedTo${type}`] = [
      `OpDecorate $ FPRoundingMode RTP\n$ = OpConvertUToF %${type} %a`,
      ({ a }) => encode(format, exactOf(a), "RTP"),
      type,
    ];
  }
  for (const signed of [true, false])
    operations[`fromFloat${Number(signed)}`] = [
      `OpDecorate $ SaturatedConversion\n$ = OpConvertFTo${signed ? "S" : "U"} %u${width} %float`,
      ({ float }) => {
        const value = decode(single, float);
        const bounded = value.bottom === 0n ? { ...value, top: value.top << BigInt(width), bottom: 1n } : value;
        return clamp(roundToInteger(bounded, "RTZ"), width, signed);
      },
    ];
  return operations;
}

function library(width: number): Operations {
  const size = BigInt(width);
  const routine = (name: string, operands: string, value: Operation[1]): Operations => ({
    [name]: [`$ = OpExtInst %u${width} %cl ${name} ${operands}`, value],
  });
  const upper = (name: string, value: Operation[1]): Operations => ({
    [name]: [`$_both = Op${name} %pair %a %b\n$ = OpCompositeExtract %u${width} $_both 1`, value],
  });
  return {
    ...routine("clz", "%a", ({ a }) => BigInt(width - bitLength(a))),
    ...routine("ctz", "%a", ({ a }) => BigInt(a === 0n ? width : bitLength(a & -a) - 1)),
    ...routine("s_abs", "%a", ({ x }) => (x < 0n ? -x : x)),
    ...routine("s_abs_diff", "%a %b", ({ x, y }) => (x < y ? y - x : x - y)),
    ...routine("s_min", "%a %b", ({ x, y }) => (x < y ? x : y)),
    ...routine("u_max", "%a %b", ({ a, b }) => (a < b ? b : a)),
    ...routine("s_add_sat", "%a %b", ({ x, y }) => clamp(x + y, width, true)),
    ...routine("u_add_sat", "%a %b", ({ a, b }) => clamp(a + b, width, false)),
    ...routine("s_sub_sat", "%a %b", ({ x, y }) => clamp(x - y, width, true)),
    ...routine("u_sub_sat", "%a %b", ({ a, b }) => clamp(a - b, width, false)),
    ...routine("s_hadd", "%a %b", ({ x, y }) => (x + y) >> 1n),
    ...routine("u_rhadd", "%a %b", ({ a, b }) => (a + b + 1n) >> 1n),
    ...routine("s_mad_sat", "%a %b %a", ({ x, y }) => clamp(x * y + x, width, true)),
    ...routine("rotate", "%a %b", ({ a, b }) => (a << (b % size)) | (a >> (size - (b % size)))),
    ...upper("IAddCarry", ({ a, b }) => (a + b) >> size),
    ...upper("ISubBorrow", ({ a, b }) => BigInt(a < b)),
    ...upper("UMulExtended", ({ a, b }) => (a * b) >> size),
    ...upper("SMulExtended", ({ x, y }) => (x * y) >> size),
  };
}

function operationsCase(family: (width: number) => Operations, width: number, slow = false): ExtensionCase {
  const operandsOf = (row: number): Operands => {
    const a = sampleInteger(width, 1, row);
    const b = (row % 8 === 7 ? a : sampleInteger(width, 2, row)) || 1n;
    const shift = row === 0 ? 0 : randomBelow(width, 3, row);
    const count = row === 0 ? width : randomBelow(width - shift + 1, 4, row);
    const float = sampleFloat(single, 5, row, Math.min(width + 2, 127));
    return {
      a,
      b,
      x: BigInt.asIntN(width, a),
      y: BigInt.asIntN(width, b),
      shift: BigInt(shift),
      count: BigInt(count),
      float,
    };
  };
  const column = (name: keyof Operands, type: string): Column<bigint> => ({
    type,
    cell: (row) => operandsOf(row)[name],
  });
  const operations = Object.entries(family(width));
  return tableCase({
    ...declared,
    name: `${family.name} of ${width} bits`,
    slow,
    rows: slow && width < 200 ? 64 : 32,
    declarations: `%pair = OpTypeStruct %u${width} %u${width}`,
    inputs: {
      a: column("a", `u${width}`),
      b: column("b", `u${width}`),
      shift: column("shift", "u32"),
      count: column("count", "u32"),
      float: column("float", "f32"),
    },
    outputs: Object.fromEntries(
      operations.map(([name, [, value, type = `u${width}`]]) => [
        name,
        { type, cell: (row: number) => value(operandsOf(row)) },
      ]),
    ),
    body: operations.map(([name, [text]]) => text.replaceAll("$", `%${name}`)).join("\n"),
  });
}

/** A loop's phi, a switch, a call and computed constants. */
function flowCase(width: number, specializes: boolean): ExtensionCase {
  const type = `u${width}`;
  const labels = [3n, (1n << BigInt(width - 1)) + 3n, BigInt.asUintN(width, -2n)];
  const factor = randomBits(width, 7, 0);
  const a = (row: number): bigint => labels[row % 5] ?? sampleInteger(width, 1, row);
  const steps = (row: number): bigint => BigInt(1 + (row % 4));
  return tableCase({
    ...declared,
    name: `flow of ${width} bits`,
    rows: 32,
    ...(specializes && { options: { specialization: { 1: String(-factor >> 1n) } } }),
    declarations: `OpDecorate %given SpecId 1
      %factor = OpConstant %${type} ${factor}
      %given = OpSpecConstant %${type} ${specializes ? 0 : BigInt.asUintN(width, -factor >> 1n)}
      %derived = OpSpecConstantOp %${type} IAdd %factor %given
      %scale = OpFunction %${type} None %fn_${type}_${type}_u32
      %value = OpFunctionParameter %${type}
      %times = OpFunctionParameter %u32
      %start = OpLabel
      OpBranch %loop
      %loop = OpLabel
      %sum = OpPhi %${type} %value %start %nextSum %loop
      %left = OpPhi %u32 %times %start %nextLeft %loop
      %scaled = OpIMul %${type} %sum %factor
      %nextSum = OpIAdd %${type} %scaled %derived
      %nextLeft = OpISub %u32 %left %u32_1
      %again = OpINotEqual %bool %nextLeft %u32_0
      OpBranchConditional %again %loop %done
      %done = OpLabel
      OpReturnValue %nextSum
      OpFunctionEnd`,
    inputs: { a: { type, cell: a }, steps: { type: "u32", cell: steps } },
    outputs: {
      chosen: { type: "u32", cell: (row) => BigInt(labels.indexOf(a(row)) + 1) },
      result: {
        type,
        cell: (row) =>
          Array.from({ length: Number(steps(row)) }).reduce(
            (sum: bigint) => sum * factor + factor + (-factor >> 1n),
            a(row),
          ),
      },
    },
    body: `OpSwitch %a %other ${labels.map((label, index) => `${label} %case${index}`).join(" ")}
      ${["other", "case0", "case1", "case2"].map((label) => `%${label} = OpLabel\nOpBranch %merge`).join("\n")}
      %merge = OpLabel
      %chosen = OpPhi %u32 %u32_0 %other %u32_1 %case0 %u32_2 %case1 %u32_3 %case2
      %result = OpFunctionCall %${type} %scale %a %steps`,
  });
}

function vectorCase(width: number, length: number): ExtensionCase {
  const type = `u${width}x${length}`;
  const elements = (seed: number, row: number): bigint[] =>
    splitBits(width, length, randomBits(width * length, seed, row));
  const vector = (make: (a: bigint[], b: bigint[], index: number) => bigint[]): Column<bigint> => ({
    type,
    cell: (row) => joinBits(width, make(elements(1, row), elements(2, row), row % length)),
  });
  return tableCase({
    ...declared,
    name: `vectors of ${length} by ${width} bits`,
    rows: 16,
    inputs: {
      a: vector((a) => a),
      b: vector((_, b) => b),
      index: { type: "u32", cell: (row) => BigInt(row % length) },
    },
    outputs: {
      sum: vector((a, b) => a.map((each, at) => each + b[at]!)),
      least: vector((a, b) => a.map((each, at) => (each < b[at]! ? each : b[at]!))),
      shuffled: vector((a, b) => [b[0]!, ...a.slice(1).toReversed()]),
      replaced: vector((a, b, index) => a.with(index, b[index]!)),
      whole: { type: `u${width * length}`, cell: vector((a) => a).cell },
    },
    body: `%sum = OpIAdd %${type} %a %b
      %isLess = OpULessThan %boolx${length} %a %b
      %least = OpSelect %${type} %isLess %a %b
      %shuffled = OpVectorShuffle %${type} %a %b ${Array.from({ length }, (_, at) => length - at).join(" ")}
      %picked = OpVectorExtractDynamic %u${width} %b %index
      %replaced = OpVectorInsertDynamic %${type} %a %picked %index
      %whole = OpBitcast %u${width * length} %a`,
  });
}

const wide = 0x123456789abcdef0123456789n;

/** The members are at bytes 0, 4, 8 and 24 of 32. */
const layout: ExtensionCase = {
  name: "layout, initializers and arguments",
  source: kernelText({
    ...declared,
    declarations: `%record = OpTypeStruct %u7 %u24 %u100 %u12x2
      %wide = OpConstant %u100 ${wide}
      %nibbles = OpConstantComposite %u12x2 %u12_291 %u12_2748
      %first = OpConstantComposite %record %u7_100 %u24_1193046 %wide %nibbles
      %table = OpVariable %constant_record UniformConstant %first`,
    parameters: {
      out: "global_record",
      given: "global_record",
      narrow: "u7",
      middle: "u24",
      broad: "u100",
      pair: "u12x2",
    },
    body: `%loaded = OpLoad %record %table
      OpStore %out %loaded
      %built = OpCompositeConstruct %record %narrow %middle %broad %pair
      %second = OpInBoundsPtrAccessChain %global_record %out %u64_1
      OpStore %second %built
      %source = OpInBoundsPtrAccessChain %global_u100 %given %u64_1 %u32_2
      %target = OpInBoundsPtrAccessChain %global_u100 %out %u64_2 %u32_2
      %member = OpLoad %u100 %source
      OpStore %target %member`,
  }),
  launch() {
    const members = [
      ["u7", 0],
      ["u24", 4],
      ["u100", 8],
      ["u12x2", 24],
    ] as const;
    const records = (...rows: (bigint | undefined)[][]): Uint8Array => {
      const bytes = new Uint8Array(32 * rows.length).fill(0xcd);
      rows.forEach((row, index) =>
        members.forEach(
          ([type, offset], at) => row[at] !== undefined && bytes.set(bytesOf(type, [row[at]]), 32 * index + offset),
        ),
      );
      return bytes;
    };
    const passed = [85n, 0xfedcban, ~wide, 0xdef456n];
    const given = records([], [1n, 2n, wide + 1n, 4n]);
    const expected = records([100n, 0x123456n, wide, 0xabc123n], passed, [undefined, undefined, wide + 1n]);
    return {
      global: [1],
      arguments: [output(expected), input(given), ...members.map(([type], at) => scalar(bytesOf(type, [passed[at]!])))],
    };
  },
};

const lanes = (row: number): bigint[] =>
  Array.from({ length: 16 }, (_, lane) => sampleInteger(37, 1, (row & ~15) + lane));
const smaller = (x: bigint, y: bigint): bigint => (BigInt.asIntN(37, x) < BigInt.asIntN(37, y) ? x : y);

const acrossLanes = tableCase({
  name: "across lanes",
  extensions: declared.extensions,
  capabilities: [...declared.capabilities, "Groups"],
  subgroupSize: 16,
  rows: 16,
  inputs: { a: { type: "u37", cell: (row) => lanes(row)[row]! } },
  outputs: {
    total: { type: "u37", cell: (row) => lanes(row).reduce((sum, each) => sum + each) },
    least: {
      type: "u37",
      cell: (row) =>
        lanes(row)
          .slice(0, row)
          .reduce(smaller, (1n << 36n) - 1n),
    },
    fifth: { type: "u37", cell: (row) => lanes(row)[5] },
  },
  body: `%total = OpGroupIAdd %u37 %u32_3 Reduce %a
    %least = OpGroupSMin %u37 %u32_3 ExclusiveScan %a
    %fifth = OpGroupBroadcast %u37 %u32_3 %a %u32_5`,
});

const refused = (name: string, pointee: string, body: string, refusal: RegExp): ExtensionCase => ({
  name,
  source: kernelText({ ...declared, parameters: { p: `global_${pointee}` }, body }),
  refusal,
});

const families = [core, bits, conversions, library];

export const cases: readonly ExtensionCase[] = [
  ...[1, 24, 45, 96].map((width) => operationsCase(core, width)),
  ...[8, 16, 32, 64, 13, 77].map((width) => operationsCase(bits, width)),
  ...[19, 77].flatMap((width) => [operationsCase(conversions, width), operationsCase(library, width)]),
  ...[11, 40].map((width) => flowCase(width, false)),
  ...[50, 600].map((width) => flowCase(width, true)),
  ...[24, 40].map((width) => operationsCase(products, width)),
  { ...operationsCase(products, 96), igcDiffers: cutsWideProducts },
  vectorCase(3, 3),
  vectorCase(40, 4),
  layout,
  acrossLanes,
  refused("too wide", "u4097", "%x = OpLoad %u4097 %p", /4097 bits in one integer; the limit is 4096/),
  refused("atomic", "u24", "%x = OpAtomicIIncrement %u24 %p %u32_1 %u32_0", /atomic is not supported on i24/),
  refused(
    "packed element",
    "u12x2",
    "%x = OpAccessChain %global_u12 %p %u32_1",
    /12-bit elements of a vector have no addresses/,
  ),
  ...[2, 7, 31, 33, 63, 65, 128, 257].flatMap((width) => families.map((family) => operationsCase(family, width, true))),
  ...[bits, conversions, library].map((family) => operationsCase(family, 1, true)),
  operationsCase(core, 700, true),
  operationsCase(products, 4096, true),
  operationsCase(bits, 4096, true),
];
