import type { ExtensionCase } from "../case.ts";
import {
  type Exact,
  type Format,
  decode,
  double,
  encode,
  exactOf,
  half,
  negated,
  order,
  product,
  quotient,
  single,
  sum,
  withSign,
} from "../numbers/exact.ts";
import {
  type Column,
  type Expected,
  eachElement,
  joinBits,
  layoutOf,
  randomBelow,
  randomBits,
  tableCase,
} from "../numbers/table.ts";

/** Bit `a + 2b + 4c` of the table is the result for those bits of the operands. */
function lookUp(table: number, width: number, operands: readonly bigint[]): bigint {
  const bitAt = (place: number): bigint => {
    const entry = operands.reduce((index, operand, at) => index + (Number((operand >> BigInt(place)) & 1n) << at), 0);
    return BigInt((table >> entry) & 1);
  };
  return joinBits(
    1,
    Array.from({ length: width }, (_, place) => bitAt(place)),
  );
}

function bitwiseCase(
  name: string,
  type: string,
  tables: readonly number[],
  rest: Partial<ExtensionCase> = {},
): ExtensionCase {
  const { bits } = layoutOf(type);
  const operands = (row: number): bigint[] => [1, 2, 3].map((seed) => randomBits(bits, seed, row));
  const operand = (index: number): Column<bigint> => ({ type, cell: (row) => operands(row)[index]! });
  return tableCase({
    ...rest,
    name,
    extensions: ["SPV_INTEL_ternary_bitwise_function"],
    capabilities: ["TernaryBitwiseFunctionINTEL"],
    rows: 16,
    inputs: { a: operand(0), b: operand(1), c: operand(2) },
    outputs: Object.fromEntries(
      tables.map((table) => [`y${table}`, { type, cell: (row: number) => lookUp(table, bits, operands(row)) }]),
    ),
    body: tables.map((table) => `%y${table} = OpBitwiseFunctionINTEL %${type} %a %b %c %u32_${table}`).join("\n"),
  });
}

/** Without 64-bit integers, an address may take a `not` of one lane. */
const logicOfLanes = /\b(xor|not) \((?!1\|)/;

const oneInstruction = (table: number): ExtensionCase =>
  bitwiseCase(`one instruction for ${table}`, "u32", [table], {
    asm: ({ hasBfn }) => (hasBfn ? { has: ["bfn"], lacks: [logicOfLanes, /bfn[^]*bfn/] } : { lacks: ["bfn"] }),
  });

/** Numbers of a few bits, scaled so that the square of a divisor is out of range. */
function complexCase(type: string, format: Format, scale: number): ExtensionCase {
  const width = layoutOf(type).bits;
  const part = (seed: number, row: number, index: number): Exact =>
    exactOf(BigInt(2 * randomBelow(16, seed + index, row) - 15), [0, scale, -scale][row % 3]);
  const factorPart = (row: number, index: number): Exact => part(30, 3 * row, index);
  const vector = (element: (row: number, index: number) => Exact): Column<bigint> => ({
    type: `${type}x4`,
    cell: (row) =>
      joinBits(
        width,
        [0, 1, 2, 3].map((index) => encode(format, element(row, index))),
      ),
  });
  const near =
    (value: Exact): Expected =>
    (actual) =>
      order(
        withSign(sum(decode(format, actual), negated(value)), false),
        product(withSign(value, false), exactOf(1n, -format[1])),
      ) <= 0;
  const results = (other: (row: number, index: number) => Exact, divides: boolean): Column<Expected> => ({
    type: `${type}x4`,
    cell: (row) =>
      eachElement(
        width,
        [0, 2].flatMap((at) => {
          const [a, b, c] = [part(10, row, at), part(10, row, at + 1), other(row, at)];
          const d = divides ? negated(other(row, at + 1)) : other(row, at + 1);
          const norm = divides ? sum(product(c, c), product(d, d)) : exactOf(1n);
          return [sum(product(a, c), negated(product(b, d))), sum(product(a, d), product(b, c))].map((each) =>
            near(quotient(each, norm)),
          );
        }),
      ),
  });
  const divisorPart = (row: number, index: number): Exact => part(20, row, index);
  return tableCase({
    name: `complex ${type}`,
    extensions: ["SPV_INTEL_complex_float_mul_div"],
    capabilities: ["ComplexFloatMulDivINTEL"],
    rows: 32,
    inputs: {
      a: vector((row, index) => part(10, row, index)),
      factor: vector(factorPart),
      divisor: vector(divisorPart),
    },
    outputs: { product: results(factorPart, false), quotient: results(divisorPart, true) },
    body: `%product = OpComplexFMulINTEL %${type}x4 %a %factor\n%quotient = OpComplexFDivINTEL %${type}x4 %a %divisor`,
  });
}

export const cases: readonly ExtensionCase[] = [
  ...[0, 1, 2, 3].map((quarter) =>
    bitwiseCase(
      `tables from ${64 * quarter}`,
      "u32",
      Array.from({ length: 64 }, (_, at) => 64 * quarter + at),
    ),
  ),
  ...["u8", "u16x4", "u64"].map((type) => bitwiseCase(`tables of ${type}`, type, [0, 0x16, 0xca, 0xe8, 0xff])),
  ...[0x16, 0x69, 0xca, 0xe8].map(oneInstruction),
  complexCase("f16", half, 6),
  complexCase("f32", single, 100),
  complexCase("f64", double, 900),
];
