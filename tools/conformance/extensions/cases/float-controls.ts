/** Float modes, fences and error bounds. Expected values come from exact arithmetic on fractions. */
import { getFloat16, setFloat16 } from "@petamoriken/float16";
import { type CaseArgument, type ExtensionCase, ignoredOnGen9, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

type Width = 16 | 32 | 64;
type Direction = "RTE" | "RTZ" | "RTP" | "RTN";
const formats = {
  16: { precision: 11, bias: 15 },
  32: { precision: 24, bias: 127 },
  64: { precision: 53, bias: 1023 },
};
const leastNormal = (width: Width): number => 2 ** (1 - formats[width].bias);
const leastDenormal = (width: Width): number => 2 ** (2 - formats[width].bias - formats[width].precision);
const largest = (width: Width): number => (2 - 2 ** (1 - formats[width].precision)) * 2 ** formats[width].bias;

/** Every finite double is a whole number of these units. */
const unitPower = 1074n;

function unitsOf(value: number): bigint {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer);
  const [exponent, fraction] = [bits! >> 52n, BigInt.asUintN(52, bits!)];
  return (value < 0 ? -1n : 1n) * (exponent === 0n ? fraction : (fraction | (1n << 52n)) << (exponent - 1n));
}

/** `top / bottom` units, which is not zero, rounded to a width. `bottom` is positive. */
function rounded(top: bigint, bottom: bigint, width: Width, direction: Direction): number {
  const [sign, size] = top < 0n ? [-1, -top] : [1, top];
  const least = BigInt(Math.log2(leastDenormal(width))) + unitPower;
  const natural = BigInt((size / bottom).toString(2).length - formats[width].precision);
  const place = natural > least ? natural : least;
  const [whole, rest] = [size / (bottom << place), size % (bottom << place)];
  const goesOut = direction === (sign < 0 ? "RTN" : "RTP");
  const isUp = direction === "RTE" ? 2n * rest + (whole & 1n) > bottom << place : goesOut && rest > 0n;
  const result = Number(whole + BigInt(isUp)) * 2 ** Number(place - unitPower);
  return sign * (result <= largest(width) ? result : goesOut || direction === "RTE" ? Infinity : largest(width));
}

function wholeRoot(square: bigint): bigint {
  let root = 1n << BigInt(Math.ceil(square.toString(2).length / 2));
  while (root * root > square) root = (root + square / root) / 2n;
  return root;
}

/** Sum, difference, product, `a * b + a`, quotient and the root of `|a|`. */
function results(a: number, b: number, width: Width, direction: Direction): number[] {
  const [x, y, one] = [unitsOf(a), unitsOf(b), 1n << unitPower];
  const zero = direction === "RTN" ? -0 : 0;
  const of = (top: bigint, bottom = 1n): number => (top === 0n ? zero : rounded(top, bottom, width, direction));
  const square = unitsOf(Math.abs(a)) * one;
  const root = wholeRoot(square);
  const sign = BigInt(Math.sign(b));
  return [
    of(x + y),
    of(x - y),
    of(x * y, one),
    of(x * y + x * one, one),
    of(sign * x * one, sign * y),
    of(2n * root + BigInt(root * root < square), 2n),
  ];
}

function pack(width: Width, values: readonly number[]): Uint16Array | Float32Array | Float64Array {
  if (width !== 16) return (width === 32 ? Float32Array : Float64Array).from(values);
  const halves = new Uint16Array(values.length);
  values.forEach((value, index) => setFloat16(new DataView(halves.buffer), 2 * index, value, true));
  return halves;
}

const fitted = (width: Width, value: number): number =>
  width === 16 ? getFloat16(new DataView(pack(16, [value]).buffer), 0, true) : pack(width, [value])[0]!;

function pairsOf(width: Width): (readonly [number, number])[] {
  const [normal, tiny, huge] = [leastNormal(width), leastDenormal(width), largest(width)];
  const pairs = [
    [1.1, 3],
    [-1.7, 0.003],
    [2, -7],
    [5.5, 5.5],
    [huge, 0.7],
    [-huge, huge],
    [3 * tiny, 7],
    [-tiny, 0.3],
    [normal, -1.25 * normal],
    [4, tiny],
  ] as const;
  return pairs.map(([a, b]) => [fitted(width, a), fitted(width, b)]);
}

const modeNames = {
  RTE: "RoundingModeRTE",
  RTZ: "RoundingModeRTZ",
  RTP: "RoundingModeRTPINTEL",
  RTN: "RoundingModeRTNINTEL",
};
const names = ["sum", "difference", "product", "fused", "quotient", "root"];

function controlled(modes: readonly string[]): { extensions: string[]; capabilities: string[]; declarations: string } {
  const capabilityOf = (mode: string): string =>
    /RT[PN]INTEL/.test(mode)
      ? "RoundToInfinityINTEL"
      : mode.includes("INTEL")
        ? "FloatingPointModeINTEL"
        : mode.split(" ")[0]!;
  return {
    extensions: [
      "SPV_KHR_float_controls",
      ...(modes.some((mode) => mode.includes("INTEL")) ? ["SPV_INTEL_float_controls2"] : []),
    ],
    capabilities: modes.map(capabilityOf),
    declarations: modes.map((mode) => `OpExecutionMode %k ${mode}`).join("\n"),
  };
}

/** With `folds`, the first pair is constants, and only its results are checked. */
function arithmetic(width: Width, direction: Direction, flushes: boolean, folds = false): ExtensionCase {
  const type = `f${width}`;
  const flushed = (value: number): number =>
    flushes && Math.abs(value) < leastNormal(width) ? (value < 0 || Object.is(value, -0) ? -0 : 0) : value;
  const pairs = pairsOf(width).filter(([a, b], index) => (folds ? index === 0 : flushed(a) !== 0 && flushed(b) !== 0));
  const literal = (value: number): string => `OpConstant %${type} ${value}`;
  const [a, b] = folds ? ["%first", "%second"] : ["%a", "%b"];
  const { declarations, ...rest } = controlled([
    `${modeNames[direction]} ${width}`,
    `${flushes ? "DenormFlushToZero" : "DenormPreserve"} ${width}`,
  ]);
  return {
    name: `${type} ${direction}${flushes ? " flushed" : ""}${folds ? " folded" : ""}`,
    source: elementwiseText({
      ...rest,
      declarations: `${declarations}\n%first = ${literal(pairs[0]![0])}\n%second = ${literal(pairs[0]![1])}`,
      inputs: { a: type, b: type },
      outputs: Object.fromEntries(names.map((name) => [name, type])),
      body: `%sum = OpFAdd %${type} ${a} ${b}
        %difference = OpFSub %${type} ${a} ${b}
        %product = OpFMul %${type} ${a} ${b}
        %fused = OpExtInst %${type} %cl fma ${a} ${b} ${a}
        %quotient = OpFDiv %${type} ${a} ${b}
        %size = OpExtInst %${type} %cl fabs ${a}
        %root = OpExtInst %${type} %cl sqrt %size`,
    }),
    hardware: (device) => width < 64 || device.hasDouble,
    igcDiffers: ignoredOnGen9,
    // Doubles in software take long to compile, and all but one direction say little more.
    slow: width === 64 && direction !== "RTN",
    ...(folds && { ir: { lacks: ["GenISA_fma"] } }),
    launch: () => ({
      global: [pairs.length],
      arguments: [
        ...[0, 1].map((side) =>
          input(
            pack(
              width,
              pairs.map((pair) => pair[side]!),
            ),
          ),
        ),
        ...names.map((_, index) =>
          output(
            pack(
              width,
              pairs.map((pair) => flushed(results(...pair, width, direction)[index]!)),
            ),
          ),
        ),
      ],
    }),
  };
}

const floats = (...values: number[]): CaseArgument => input(Float32Array.from(values));
const gives = (...values: number[]): CaseArgument => output(Float32Array.from(values));
const [tiny, step] = [2 ** -140, 2 ** -23];

const adding = (name: string, body = ""): string => `
  %${name} = OpFunction %f32 None %fn_f32_f32
  %${name}Given = OpFunctionParameter %f32
  %${name}Start = OpLabel
  %${name}Sum = ${body || `OpFAdd %f32 %${name}Given %nudge`}
  OpReturnValue %${name}Sum
  OpFunctionEnd`;

const modeCases: readonly ExtensionCase[] = [
  {
    name: "flushing reaches operands, comparisons and the library, and no other width",
    source: elementwiseText({
      ...controlled(["DenormFlushToZero 32"]),
      inputs: { x: "f32", half: "f16" },
      outputs: { scaled: "f32", positive: "f32", power: "f32", doubled: "f16", kept: "f32" },
      body: `%scaled = OpFMul %f32 %x %f32_1048576
        %halfIsPositive = OpFOrdGreaterThan %bool %half %f16_0
        %kept = OpSelect %f32 %halfIsPositive %f32_1 %f32_0
        %isPositive = OpFOrdGreaterThan %bool %x %f32_0
        %positive = OpSelect %f32 %isPositive %f32_1 %f32_0
        %power = OpExtInst %f32 %cl ldexp %f32_1 %u32_${2 ** 32 - 140}
        %doubled = OpFAdd %f16 %half %half`,
    }),
    launch: () => ({
      global: [2],
      arguments: [
        floats(tiny, -tiny),
        input(Uint16Array.of(1, 3)),
        gives(0, -0),
        gives(0, 0),
        gives(0, 0),
        output(Uint16Array.of(2, 6)),
        gives(1, 1),
      ],
    }),
  },
  {
    name: "conversions follow the mode unless they name their own",
    source: elementwiseText({
      ...controlled(["RoundingModeRTZ 32", "RoundingModeRTZ 16"]),
      declarations: `${controlled(["RoundingModeRTZ 32", "RoundingModeRTZ 16"]).declarations}
        OpDecorate %nearest FPRoundingMode RTE
        OpDecorate %nearestHalf FPRoundingMode RTE`,
      inputs: { whole: "u32", x: "f32" },
      outputs: { chopped: "f32", nearest: "f32", half: "f16", nearestHalf: "f16" },
      body: `%chopped = OpConvertUToF %f32 %whole
        %nearest = OpConvertUToF %f32 %whole
        %half = OpFConvert %f16 %x
        %nearestHalf = OpFConvert %f16 %x`,
    }),
    launch: () => ({
      global: [1],
      arguments: [
        input(Uint32Array.of(2 ** 26 - 1)),
        floats(1.9999),
        gives(2 ** 26 - 4),
        gives(2 ** 26),
        output(Uint16Array.of(0x3fff)),
        output(Uint16Array.of(0x4000)),
      ],
    }),
  },
  {
    name: "zeros and NaN are kept despite fast math, in the core of SPIR-V 1.4",
    source: elementwiseText({
      ...controlled(["SignedZeroInfNanPreserve 32"]),
      extensions: [],
      version: 4,
      declarations: "OpExecutionMode %k SignedZeroInfNanPreserve 32\nOpDecorate %y FPFastMathMode Fast",
      inputs: { x: "f32" },
      outputs: { y: "f32" },
      body: "%y = OpFMul %f32 %x %f32_0",
    }),
    igcDiffers: () => "IGC ignores the mode",
    launch: () => ({ global: [3], arguments: [floats(-1, Infinity, 1), gives(-0, NaN, 0)] }),
  },
  {
    name: "the ALT mode",
    source: elementwiseText({
      ...controlled(["FloatingPointModeALTINTEL 32", "FloatingPointModeIEEEINTEL 16"]),
      inputs: { x: "f32" },
      outputs: { cube: "f32", logarithm: "f32" },
      body: "%square = OpFMul %f32 %x %x\n%cube = OpFMul %f32 %square %x\n%logarithm = OpExtInst %f32 %cl log2 %x",
    }),
    launch: () => ({
      global: [3],
      arguments: [floats(-4, -(2 ** 100), 0), gives(-64, -largest(32), 0), gives(2, 100, -largest(32))],
    }),
  },
  {
    name: "a function's modes reach its callees, and end on return",
    source: elementwiseText({
      extensions: ["SPV_INTEL_float_controls2"],
      capabilities: ["RoundToInfinityINTEL", "FunctionFloatControlINTEL"],
      declarations: `OpExecutionMode %k RoundingModeRTNINTEL 32
        OpDecorate %up FunctionRoundingModeINTEL 32 RTP
        OpDecorate %flushing FunctionDenormModeINTEL 32 FlushToZero
        OpDecorate %flushing FunctionFloatingPointModeINTEL 32 IEEE
        %nudge = OpConstant %f32 0x1p-140
        ${adding("plain")}
        ${adding("up", "OpFunctionCall %f32 %plain %upGiven")}
        ${adding("flushing")}`,
      inputs: { x: "f32" },
      outputs: { raised: "f32", flushed: "f32", lowered: "f32" },
      body: `%raised = OpFunctionCall %f32 %up %x
        %flushed = OpFunctionCall %f32 %flushing %x
        %lowered = OpFunctionCall %f32 %plain %x`,
    }),
    launch: () => ({
      global: [3],
      arguments: [floats(1, -2, tiny), gives(1 + step, step - 2, 2 * tiny), gives(1, -2, 0), gives(1, -2, 2 * tiny)],
    }),
  },
];

const nearOne = 1 + 2 ** -12;

function fence(extension: string, type: string): ExtensionCase {
  const all = (value: number): number[] => Array.from({ length: 4 }, () => value);
  return {
    name: `${extension} on ${type}`,
    source: elementwiseText({
      extensions: [extension],
      capabilities: ["ArithmeticFenceEXT"],
      declarations: "OpDecorate %product FPFastMathMode Fast\nOpDecorate %y FPFastMathMode Fast",
      inputs: { x: type, one: type },
      outputs: { y: type },
      body: `%product = OpFMul %${type} %x %x\n%held = OpArithmeticFenceEXT %${type} %product\n%y = OpFSub %${type} %held %one`,
    }),
    igcDiffers: ignoredOnGen9,
    ir: { has: ["llvm.arithmetic.fence.f32"] },
    launch: () => ({
      global: [type === "f32" ? 4 : 1],
      arguments: [floats(...all(nearOne)), floats(...all(1)), gives(...all(2 ** -11))],
    }),
  };
}

const samples = Float32Array.from({ length: 64 }, (_, index) => 0.37 + index * 0.731);

/** JavaScript's doubles are exact enough to judge floats by. */
function bounded(instruction: string, most: number, exact: (x: number) => number, shown: string): ExtensionCase {
  const unitAt = (value: number): number => 2 ** (Math.floor(Math.log2(Math.abs(value))) - 23);
  const truth = Array.from(samples, exact);
  return {
    name: `${instruction} within ${most} ulp`,
    source: errorText("f32", instruction, most),
    ir: { has: [shown] },
    launch: () => ({
      global: [samples.length],
      mathErrorSeed: 1,
      arguments: [
        input(samples),
        output(
          Float32Array.from(truth),
          (actual, _, index) => Math.abs(actual - truth[index]!) <= most * unitAt(truth[index]!),
        ),
      ],
    }),
  };
}

function errorText(type: string, instruction: string, most: number): string {
  const [name, ...operands] = instruction.split(" ");
  return elementwiseText({
    extensions: ["SPV_INTEL_fp_max_error"],
    capabilities: ["FPMaxErrorINTEL"],
    declarations: `OpDecorate %y FPMaxErrorDecorationINTEL ${most}`,
    inputs: { x: type },
    outputs: { y: type },
    body: `%y = ${name!.startsWith("Op") ? `${name} %${type}` : `OpExtInst %${type} %cl ${name}`} ${operands.join(" ")}`,
  });
}

export const cases: readonly ExtensionCase[] = [
  ...([16, 32, 64] as const).flatMap((width) =>
    (["RTZ", "RTP", "RTN"] as const).map((direction) => arithmetic(width, direction, false)),
  ),
  arithmetic(16, "RTE", true),
  arithmetic(32, "RTZ", true),
  arithmetic(64, "RTE", true),
  arithmetic(32, "RTP", false, true),
  arithmetic(32, "RTN", true, true),
  ...modeCases.map((subject) => ({ igcDiffers: ignoredOnGen9, ...subject })),
  fence("SPV_EXT_arithmetic_fence", "f32"),
  fence("SPV_INTEL_arithmetic_fence", "f32x4"),
  bounded("OpFDiv %f32_3 %x", 2.5, (x) => 3 / x, "fdiv"),
  { ...bounded("OpFDiv %f32_3 %x", 0.5, (x) => 3 / x, "IEEE_Divide"), igcDiffers: ignoredOnGen9 },
  { ...bounded("sqrt %x", 0.5, Math.sqrt, "IEEE_Sqrt"), igcDiffers: ignoredOnGen9 },
  bounded("sqrt %x", 4, Math.sqrt, "call afn float @GenISA_builtin.sqrt"),
  bounded("sin %x", 4, Math.sin, "builtin.sin.f32"),
  {
    ...bounded("native_exp %x", 3, Math.exp, "builtin.exp.f32"),
    igcDiffers: () => "IGC keeps the math unit, whatever the bound",
  },
  { ...bounded("tan %x", 1, Math.tan, "builtin.tan.f64"), igcDiffers: ignoredOnGen9 },
  { ...bounded("pown %x %u32_9", 0.51, (x) => x ** 9, "builtin.pown.f64"), igcDiffers: ignoredOnGen9 },
  {
    name: "a float that must be correctly rounded",
    source: errorText("f32", "sin %x", 0.5),
    refusal: /at most 0.5 ulp/,
  },
  {
    name: "a double past the best routine",
    source: errorText("f64", "tan %x", 1),
    refusal: /at most 1 ulp, and the best routine promises 3/,
  },
  {
    name: "a routine with no bound",
    source: errorText("f32", "length %x", 1),
    refusal: /no routine for this instruction/,
  },
];
