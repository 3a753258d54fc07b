import type { ExtensionCase } from "../case.ts";
import { type Exact, exactOf, neighbours } from "../numbers/exact.ts";
import { partsOf, trueFunctions } from "../numbers/functions.ts";
import { type Column, type Expected, type Table, eachElement, sampleInteger, tableCase } from "../numbers/table.ts";

const names = "Sqrt Recip Rsqrt Sin Cos SinCos SinPi CosPi SinCosPi Log Exp".split(" ");
const quantizations = ["TRN", "TRN_ZERO", "RND", "RND_ZERO", "RND_INF", "RND_MIN_INF", "RND_CONV", "RND_CONV_ODD"];
const overflows = ["WRAP", "SAT", "SAT_ZERO", "SAT_SYM"];

/** The width, and the bits before the point. */
type Format = readonly [width: number, whole: number];
type Instruction = readonly [name: string, quantization: string, overflow: string];

function quantized(
  x: Exact,
  [width, whole]: Format,
  signed: boolean,
  [, quantization, overflow]: Instruction,
): Expected {
  if (x.bottom === 0n) return undefined;
  const { floor, ceiling, side } = neighbours(x, width - whole);
  const [inward, outward] = x.negative ? [ceiling, floor] : [floor, ceiling];
  const [even, odd] = floor % 2n === 0n ? [floor, ceiling] : [ceiling, floor];
  const chosen = [floor, inward, ceiling, inward, outward, floor, even, odd][quantizations.indexOf(quantization)]!;
  const value = quantization.startsWith("TRN") || side === 0 ? chosen : side < 0 ? floor : ceiling;
  const most = (1n << BigInt(width - Number(signed))) - 1n;
  const least = !signed ? 0n : overflow === "SAT_SYM" ? -most : -most - 1n;
  if (overflow === "WRAP" || (value >= least && value <= most)) return value;
  return overflow === "SAT_ZERO" ? 0n : value < least ? least : most;
}

function tableOf(
  title: string,
  input: Format,
  result: Format,
  signed: boolean,
  instructions: readonly Instruction[],
  rows = 32,
): Table {
  const [width, whole] = input;
  const bits = (row: number): bigint => (2 ** width <= rows ? BigInt(row % 2 ** width) : sampleInteger(width, 1, row));
  const x = (row: number): Exact => exactOf(signed ? BigInt.asIntN(width, bits(row)) : bits(row), whole - width);
  const outputs: Record<string, Column<Expected>> = {};
  const body = instructions.map((instruction) => {
    const [name, quantization, overflow] = instruction;
    const parts = partsOf(name);
    const type = `u${result[0]}${parts.length > 1 ? "x2" : ""}`;
    const cell = (row: number): Expected => {
      const values = parts.map((part) =>
        quantized(trueFunctions[part](x(row), x(row), "RTE"), result, signed, instruction),
      );
      return values.length > 1 ? eachElement(result[0], values) : values[0];
    };
    outputs[instruction.join("_")] = { type, cell };
    const literals = [
      Number(signed),
      whole >>> 0,
      result[1] >>> 0,
      quantizations.indexOf(quantization),
      overflows.indexOf(overflow),
    ];
    return `%${instruction.join("_")} = OpFixed${name}INTEL %${type} %x ${literals.join(" ")}`;
  });
  return {
    name: `${title} ${signed ? "signed" : "unsigned"} ${input.join(".")} to ${result.join(".")}`,
    extensions: ["SPV_ALTERA_arbitrary_precision_fixed_point", "SPV_ALTERA_arbitrary_precision_integers"],
    capabilities: ["ArbitraryPrecisionFixedPointINTEL", "ArbitraryPrecisionIntegersINTEL"],
    rows,
    inputs: { x: { type: `u${width}`, cell: bits } },
    outputs,
    body: body.join("\n"),
  };
}

/** Each function once, with the modes taken in turn. */
const inTurn = (start: number): Instruction[] =>
  names.map((name, index) => [name, quantizations[(start + index) % 8]!, overflows[(start + index) % 4]!]);
const inEveryMode = (name: string): Instruction[] =>
  quantizations.flatMap((quantization) => overflows.map((overflow): Instruction => [name, quantization, overflow]));

const swept: readonly (readonly [Format, Format])[] = [
  [
    [7, 3],
    [9, 2],
  ],
  [
    [1, 1],
    [3, 2],
  ],
  [
    [13, -4],
    [24, 12],
  ],
  [
    [5, 6],
    [12, 1],
  ],
  [
    [70, 6],
    [80, 10],
  ],
];

const { launch: _, ...tooLarge } = tableCase(tableOf("refused", [44, 20], [34, 20], false, [["Exp", "TRN", "WRAP"]]));

export const cases: readonly ExtensionCase[] = [
  tableCase(tableOf("functions", [12, 4], [14, 3], true, inTurn(0), 16)),
  // The reciprocals of 2 and -2 are ties, and those of small numbers overflow.
  tableCase(tableOf("modes", [5, 3], [2, 2], true, inEveryMode("Recip"))),
  { ...tooLarge, refusal: /bits of precision needed for one arbitrary float or fixed-point result; the limit is 1024/ },
  ...[true, false].flatMap((signed) => [
    ...swept.flatMap(([input, result]) =>
      (signed ? [1, 4] : [2, 7]).map((start) =>
        tableCase({ ...tableOf(`sweep ${start}`, input, result, signed, inTurn(start)), slow: true }),
      ),
    ),
    tableCase({ ...tableOf("roots", [6, 4], [2, 2], signed, inEveryMode("Sqrt"), 64), slow: true }),
    tableCase({
      ...tableOf("large", [44, 20], [34, 20], signed, [
        ["Exp", "RND", "SAT"],
        ["SinCos", "TRN", "WRAP"],
      ]),
      slow: true,
    }),
  ]),
];
