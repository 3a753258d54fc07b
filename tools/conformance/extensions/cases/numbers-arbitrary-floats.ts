import type { ExtensionCase } from "../case.ts";
import {
  type Exact,
  type Format,
  type Rounding,
  decode,
  exactOf,
  expectFloat,
  order,
  roundToInteger,
  roundings,
  sampleFloat,
  widthOf,
} from "../numbers/exact.ts";
import { partsOf, trueFunctions } from "../numbers/functions.ts";
import { type Column, type Expected, type Table, eachElement, sampleInteger, tableCase } from "../numbers/table.ts";

const declared = {
  extensions: ["SPV_INTEL_arbitrary_precision_floating_point", "SPV_INTEL_arbitrary_precision_integers"],
  capabilities: ["ArbitraryPrecisionFloatingPointINTEL", "ArbitraryPrecisionIntegersINTEL"],
};

const algebraic = "Cast Add Sub Mul Div Recip RSqrt Sqrt Hypot CastFromInt CastToInt GT GE LT LE EQ".split(" ");
const exponential = "Cbrt Log Log2 Log10 Log1p Exp Exp2 Exp10 Expm1 Pow PowR PowN".split(" ");
const circular = "Sin Cos SinCos SinPi CosPi SinCosPi ASin ASinPi ACos ACosPi ATan ATanPi ATan2".split(" ");
const binary = new Set("Add Sub Mul Div Hypot ATan2 Pow PowR".split(" "));
const relations: Record<string, readonly number[]> = { GT: [1], GE: [0, 1], LT: [-1], LE: [-1, 0], EQ: [0] };

interface Setting {
  readonly a: Format;
  readonly b?: Format;
  readonly result?: Format;
  /** The width of the integer operand or result. */
  readonly integer?: number;
  /** By default, the instructions take the modes in turn. */
  readonly rounding?: Rounding | "faithful";
  readonly flushes?: boolean;
  readonly rows?: number;
  readonly slow?: boolean;
}

const typeOf = (format: Format): string => `u${widthOf(format)}`;

function tableOf(title: string, names: readonly string[], setting: Setting): Table {
  const { a, b = a, result = a, integer = 9, flushes = false, rows = 32, slow = false } = setting;
  const inputs = {
    a: { type: typeOf(a), cell: (row: number) => sampleFloat(a, 1, row) },
    b: { type: typeOf(b), cell: (row: number) => sampleFloat(b, 2, row) },
    n: {
      type: `u${integer}`,
      cell: (row: number) =>
        row % 2 ? sampleInteger(integer, 3, row) : BigInt.asUintN(integer, BigInt((row % 14) / 2 - 3)),
    },
  };
  const outputs: Record<string, Column<Expected>> = {};
  const body = names.map((name, index) => {
    const rounding = setting.rounding ?? roundings[index % roundings.length]!;
    const mode = rounding === "faithful" ? "RTE" : rounding;
    const signed = roundings.indexOf(mode) !== 1;
    const controls = `${Number(!flushes)} ${roundings.indexOf(mode)} ${Number(rounding === "faithful")}`;
    const [x, y] = [
      (row: number) => decode(a, inputs.a.cell(row), !flushes),
      (row: number) => decode(b, inputs.b.cell(row), !flushes),
    ];
    const n = (row: number): Exact => exactOf(signed ? BigInt.asIntN(integer, inputs.n.cell(row)) : inputs.n.cell(row));
    const rounded = (value: Exact): Expected =>
      expectFloat(result, value, rounding === "faithful" ? ["RTN", "RTP"] : [mode], !flushes);
    const define = (type: string, operands: string, cell: (row: number) => Expected): string => {
      outputs[name] = { type, cell };
      return `%${name} = OpArbitraryFloat${name}INTEL %${type} ${operands} ${controls}`;
    };
    if (name in relations) {
      const holds = (row: number): boolean =>
        relations[name]!.includes(order(decode(a, inputs.a.cell(row)), decode(b, inputs.b.cell(row))));
      outputs[name] = { type: "u8", cell: (row) => BigInt(holds(row)) };
      return `%is${name} = OpArbitraryFloat${name}INTEL %bool %a ${a[1]} %b ${b[1]}\n%${name} = OpSelect %u8 %is${name} %u8_1 %u8_0`;
    }
    if (name === "CastFromInt")
      return define(typeOf(result), `%n ${result[1]} ${Number(signed)}`, (row) => rounded(n(row)));
    if (name === "CastToInt")
      return define(`u${integer}`, `%a ${a[1]} ${Number(signed)}`, (row) => {
        const whole = x(row).bottom === 0n ? undefined : roundToInteger(x(row), mode);
        return whole === (signed ? BigInt.asIntN(integer, whole ?? 0n) : BigInt.asUintN(integer, whole ?? 0n))
          ? whole
          : undefined;
      });
    const parts = partsOf(name);
    const second = name === "PowN" ? `%n ${Number(signed)}` : binary.has(name) ? `%b ${b[1]}` : "";
    return define(typeOf(result) + (parts.length > 1 ? "x2" : ""), `%a ${a[1]} ${second} ${result[1]}`, (row) => {
      const values = parts.map((part) => rounded(trueFunctions[part](x(row), name === "PowN" ? n(row) : y(row), mode)));
      return values.length > 1 ? eachElement(widthOf(result), values) : values[0];
    });
  });
  const name = `${title} ${[a, b, result].map((format) => format.join(".")).join(" ")} ${setting.rounding ?? "mixed"}${flushes ? " flushed" : ""}`;
  return { ...declared, name, rows, slow, inputs, outputs, body: body.join("\n") };
}

const families = Object.entries({ algebraic, exponential, circular });
const everyFunction = (setting: Setting): ExtensionCase[] =>
  families.map(([title, names]) => tableCase(tableOf(title, names, setting)));

function refused(name: string, setting: Setting, refusal: RegExp): ExtensionCase {
  const { launch: _, ...rest } = tableCase(tableOf(`refused ${name}`, [name], setting));
  return { ...rest, refusal };
}

const swept: readonly Setting[] = [
  ...roundings.map((rounding): Setting => ({ a: [3, 2], b: [2, 3], result: [4, 3], rounding })),
  { a: [4, 3], flushes: true },
  { a: [1, 2], b: [2, 1], result: [1, 3] },
  { a: [8, 23], integer: 70, rounding: "RTP" },
  { a: [8, 23], rounding: "RTZ" },
  { a: [11, 52], b: [8, 7], result: [9, 40], integer: 33, rounding: "RTN" },
  { a: [15, 112], result: [10, 112], rows: 16 },
  // By the f32 library, the f64 library, and neither.
  { a: [8, 15], rounding: "faithful" },
  { a: [10, 44], rounding: "faithful" },
  { a: [10, 50], rounding: "faithful", rows: 32 },
];

export const cases: readonly ExtensionCase[] = [
  ...everyFunction({ a: [5, 7], b: [6, 4], result: [4, 6], rows: 16 }),
  tableCase(tableOf("algebraic", algebraic, { a: [8, 70], b: [30, 19], result: [7, 66], integer: 100, flushes: true })),
  tableCase(tableOf("library", ["Exp", "Pow", "PowN", "SinCos"], { a: [7, 12], rounding: "faithful" })),
  refused("Sin", { a: [16, 10] }, /32767 as the largest binary exponent of an angle in radians; the limit is 16384/),
  refused("Add", { a: [33, 10] }, /33 bits in the exponent of an arbitrary float; the limit is 32/),
  refused(
    "Exp",
    { a: [8, 600] },
    /bits of precision needed for one arbitrary float or fixed-point result; the limit is 1024/,
  ),
  refused("Add", { a: [0, 7] }, /at least 1 bit of exponent and 1 of mantissa/),
  tableCase(tableOf("algebraic", [...algebraic, "Log", "SinPi"], { a: [32, 9], slow: true })),
  ...swept.flatMap((setting) => everyFunction({ rows: 64, ...setting, slow: true })),
  tableCase(tableOf("exponential", exponential, { a: [30, 19], b: [26, 9], result: [9, 30], rows: 64, slow: true })),
];
