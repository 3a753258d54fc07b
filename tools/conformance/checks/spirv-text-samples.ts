/** Assembly text for what the corpora lack: every name in the Khronos grammar, and literals of every type. */
import fc from "fast-check";
import { type Enumerant, type Operand, readGrammar } from "../../grammar/khronos.ts";

const plainOperands: Readonly<Record<string, string>> = {
  IdResult: "",
  LiteralInteger: "32",
  LiteralString: '"a\\"é"',
  LiteralFloat: "0.1",
  LiteralContextDependentNumber: "7",
  LiteralExtInstInteger: "fabs %one",
  LiteralSpecConstantOpInteger: "VectorShuffle %one %one 1 0",
  PairLiteralIntegerIdRef: "4294967296 %one",
  PairIdRefLiteralInteger: "%one 2",
  PairIdRefIdRef: "%one %one",
  IdResultType: "%long",
};

/** spirv-dis 2026.4 stops with an internal error at these operands. */
const spirvDisCanPrint = ({ parameters = [] }: Enumerant): boolean =>
  !parameters.some(({ kind }) => kind === "InitializationModeQualifier");

/** Each opcode once, then each enumerant and alias in the first opcode that takes its kind. */
function everyName(): string {
  const { instructions, operand_kinds: kinds = [] } = readGrammar("spirv.core");
  const enumerantsOf = (name: string): Enumerant[] => kinds.find(({ kind }) => kind === name)!.enumerants ?? [];
  const simplest = (kind: string): string | undefined =>
    enumerantsOf(kind).find(({ parameters }) => parameters === undefined)?.enumerant;
  const spell = (operands: readonly Operand[] = [], chosen: Record<string, string> = {}): string =>
    operands.map(({ kind }) => chosen[kind] ?? plainOperands[kind] ?? simplest(kind) ?? "%one").join(" ");
  const lines = ['%std = OpExtInstImport "OpenCL.std"', "%long = OpTypeInt 64 0", "%one = OpConstant %long 1"];
  const add = (name: string, operands: readonly Operand[] = [], chosen: Record<string, string> = {}): void => {
    const result = operands.some(({ kind }) => kind === "IdResult") ? `%r${lines.length} = ` : "";
    lines.push(`${result}${name} ${spell(operands, chosen)}`);
  };
  for (const { opname, aliases = [], operands } of instructions) {
    if (opname === "OpExtInstImport" || opname === "OpTypeFloat") continue;
    const isExtInst = opname.startsWith("OpExtInst");
    for (const name of [opname, ...aliases])
      add(name, isExtInst ? operands!.slice(0, -1) : operands, isExtInst ? { IdRef: "%std" } : {});
  }
  for (const { kind, enumerants = [] } of kinds.filter(({ kind: name }) => name !== "FPEncoding")) {
    const user = instructions.find(({ operands }) => operands?.some((operand) => operand.kind === kind));
    for (const { enumerant, aliases = [], parameters } of enumerants.filter(spirvDisCanPrint))
      for (const name of [enumerant, ...aliases]) {
        if (kind === "BuiltIn") lines.push(`OpDecorate %${name}_user BuiltIn ${name}`);
        else if (user !== undefined) add(user.opname, user.operands, { [kind]: `${name} ${spell(parameters)}` });
      }
  }
  return lines.join("\n");
}

function constants(type: string, literals: readonly string[]): string {
  return [`%t = ${type}`, ...literals.map((literal, index) => `%c${index} = OpConstant %t ${literal}`)].join("\n");
}

const sample = <Value>(values: fc.Arbitrary<Value>): Value[] => fc.sample(values, { seed: 1, numRuns: 2000 });
const everyPattern = (width: number): string[] => Array.from({ length: 2 ** width }, (_, bits) => `!${bits}`);
const randomWord = fc.integer({ min: 0, max: 2 ** 32 - 1 }).map((word) => `!${word}`);
const decimals = (most: number): string[] => [
  ...sample(fc.double({ min: -most, max: most, noNaN: true })).map(String),
  ...sample(fc.tuple(fc.integer(), fc.nat(40))).map(([whole, shift]) => String((whole / 2 ** (20 + shift)) % most)),
];

// Faults of spirv-as 2026.4 are left out. For 8-bit floats it turns decimals below 1e-38 into large values, and
// E4M3 decimals from 256 up into 448. For 4-bit and 6-bit floats it misreads the hexadecimal subnormals that spirv-dis prints.
const notTiny = (literal: string): boolean => Math.abs(Number(literal)) > 1e-37;
const normalPatterns = (width: number, fractionBits: number): string[] =>
  everyPattern(width).filter((_, bits) => bits % 2 ** (width - 1) >= 2 ** fractionBits);

export const textSamples: Readonly<Record<string, () => string>> = {
  "every name": everyName,
  half: () => constants("OpTypeFloat 16", [...everyPattern(16), ...decimals(65504)]),
  bfloat16: () => constants("OpTypeFloat 16 BFloat16KHR", [...everyPattern(16), ...decimals(3e38)]),
  float: () => constants("OpTypeFloat 32", [...sample(randomWord), ...decimals(3e38)]),
  double: () =>
    constants("OpTypeFloat 64", [
      ...sample(fc.tuple(randomWord, randomWord)).map((words) => words.join(" ")),
      ...decimals(1e308),
    ]),
  e4m3: () => constants("OpTypeFloat 8 Float8E4M3EXT", [...everyPattern(8), ...decimals(255).filter(notTiny)]),
  e5m2: () => constants("OpTypeFloat 8 Float8E5M2EXT", [...everyPattern(8), ...decimals(57344).filter(notTiny)]),
  e2m3: () => constants("OpTypeFloat 6 Float6E2M3EXT", normalPatterns(6, 3)),
  e3m2: () => constants("OpTypeFloat 6 Float6E3M2EXT", normalPatterns(6, 2)),
  e2m1: () => constants("OpTypeFloat 4 Float4E2M1EXT", normalPatterns(4, 1)),
  e8m0: () => constants("OpTypeFloat 8 Float8UnsignedE8M0EXT", everyPattern(8).slice(0, -1)),
  mxint8: () => constants("OpTypeFloat 8 MXInt8EXT", everyPattern(8).toSpliced(0x80, 1)),
  short: () => constants("OpTypeInt 16 1", ["0xffff", "0x7fff", "-0x8000", "-32768", "010", "+5", "-0"]),
  long: () => constants("OpTypeInt 64 1", sample(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)).map(String)),
};
