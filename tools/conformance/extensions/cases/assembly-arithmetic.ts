import { asm, asmTarget, assemblyKernel, at, lanes } from "../assembly-text.ts";
import { type ExtensionCase, input, onGen9, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const count = 2 * lanes;
const edges = [0, -1, 1, 2 ** 31, 2 ** 31 - 1, 255, -128, 70_000];
const as = Int32Array.from({ length: count }, (_, id) => edges[id] ?? Math.imul(id, 0x9e3779b1) >> (id % 24));
const bs = Int32Array.from(
  { length: count },
  (_, id) => edges[(id * 3 + 1) % 11] ?? Math.imul(id, 0x85ebca6b) >> (id % 29),
);
const xs = Float32Array.from({ length: count }, (_, id) => (id - 12) * 0.375);
const ys = Float32Array.from({ length: count }, (_, id) => 2 ** ((id % 5) - 2));
const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
const bitsOf = (word: number): number[] => Array.from({ length: 32 }, (_, bit) => (word >>> bit) & 1);
const byteOf = (word: number, index: number): number => (word << (24 - 8 * index)) >> 24;

/** Statements, with `;` between them and a bare name for a whole variable, and what they must leave in `R`. */
type Row = readonly [text: string, expected: (a: number, b: number, id: number) => number];

/** `A`, `B` and `R` are the operands. `UA`, `UB` and `UR` are the same as unsigned, and the others are temporaries. */
function expand(text: string): string {
  const statements = text.split("; ").map((statement) => {
    const [, predicate = "", name, operands] = /^(\(\S+\) )?(\S+) (.*)$/.exec(statement)!;
    const spelled = operands!.split(" ").map((operand, index) => {
      if (!/^(?:\(.*\))?[A-OR-Z]+$/.test(operand)) return operand;
      return index === 0 || (index === 1 && /addc|subb/.test(name!)) ? `${operand}(0,0)<1>` : `${operand}(0,0)<1;1,0>`;
    });
    return `${predicate}${name} (${name === "setp" ? "M1_NM" : "M1"}, 16) ${spelled.join(" ")}`;
  });
  return statements.join("\n");
}

function table(name: string, type: "d" | "f", rows: readonly Row[]): ExtensionCase {
  const spirvType = type === "f" ? "f32" : "u32";
  const [first, second] = type === "f" ? [xs, ys] : [as, bs];
  const general = (variable: string, of: string, alias = ""): string =>
    `.decl ${variable} v_type=G type=${of} num_elts=16 align=GRF ${alias}`;
  const declarations = [
    ...["R", "A", "B"].flatMap((variable, index) => [
      general(variable, type, `alias=<$${index}, 0>`),
      general(`U${variable}`, "ud", `alias=<$${index}, 0>`),
    ]),
    ...Object.entries({ T: "ud", D: "d", W: "w", H: "hf", F: "f", L: "q" }).map(([variable, of]) =>
      general(variable, of),
    ),
    ".decl P1 v_type=P num_elts=16\n.decl P2 v_type=P num_elts=16",
  ].join("\n");
  const types = `${spirvType} ${spirvType} ${spirvType}`;
  return {
    name,
    source: elementwiseText({
      ...assemblyKernel,
      declarations:
        asmTarget +
        rows
          .map(([text], row) => asm(`row${row}`, types, "=rw,rw,rw", `{\n${declarations}\n${expand(text)}\n}`))
          .join(""),
      inputs: { a: spirvType, b: spirvType },
      outputs: Object.fromEntries(rows.map((_, row) => [`y${row}`, spirvType])),
      body: rows.map((_, row) => `%y${row} = OpAsmCallINTEL %${spirvType} %row${row} %a %b`).join("\n"),
    }),
    launch: () => ({
      global: [count],
      arguments: [
        input(first),
        input(second),
        ...rows.map(([, expected]) =>
          output(
            first.map((a, id) => expected(a, second[id]!, id)),
            name === "math" ? (actual, wanted) => Math.abs(actual - wanted) < 1e-3 : undefined,
          ),
        ),
      ],
    }),
  };
}

const refused = (name: string, text: string, refusal: RegExp, constraints = "=rw,rw"): ExtensionCase => ({
  name: `refuses ${name}`,
  source: elementwiseText({
    ...assemblyKernel,
    declarations: asmTarget + asm("bad", "u32 u32", constraints, text),
    inputs: { a: "u32" },
    outputs: { y: "u32" },
    body: "%y = OpAsmCallINTEL %u32 %bad %a",
  }),
  refusal,
});

export const cases: readonly ExtensionCase[] = [
  table("integers", "d", [
    ["add R A (-)B", (a, b) => a - b],
    ["add.sat R A B", (a, b) => clamp(a + b, -(2 ** 31), 2 ** 31 - 1)],
    ["mul R A B", Math.imul],
    ["mulh UR UA UB", (a, b) => Number((BigInt(a >>> 0) * BigInt(b >>> 0)) >> 32n)],
    ["mad R A 0x3:w B", (a, b) => a * 3 + b],
    ["avg R A B", (a, b) => Math.floor((a + b + 1) / 2)],
    ["min R A B", (a, b) => Math.min(a, b)],
    ["max UR UA UB", (a, b) => Math.max(a >>> 0, b >>> 0)],
    ["mov.sat W A; mov R (abs)W", (a) => Math.abs(clamp(a, -32768, 32767))],
    ["mov W A; mov R W", (a) => (a << 16) >> 16],
    ["addc T UR UA UB", (a, b) => Number((a >>> 0) + (b >>> 0) >= 2 ** 32)],
    ["subb T UR UA UB; add UR UR T", (a, b) => a - b + Number(a >>> 0 < b >>> 0)],
    ["mov W 0xfedc3210:v; add R A W", (a, _, id) => a + [0, 1, 2, 3, -4, -3, -2, -1][id % 8]!],
  ]),
  table("division", "d", [
    ["div R A 0x7:d", (a) => Math.trunc(a / 7)],
    ["mod UR UA 0x7:ud", (a) => (a >>> 0) % 7],
  ]),
  table("bits", "d", [
    ["and T UA UB; not D A; xor T T 0x55:ud; or R T D", (a, b) => ((a & b) ^ 0x55) | ~a],
    ["shl R A B", (a, b) => a << b],
    ["shr UR UA UB", (a, b) => a >>> b],
    ["asr R A B", (a, b) => a >> b],
    ["bfe UR 0x5:ud 0x3:ud UA", (a) => (a >>> 3) & 31],
    ["bfe R 0x5:d 0x3:d A", (a) => (a << 24) >> 27],
    ["bfi UR 0x8:ud 0x4:ud UA UB", (a, b) => (b & ~0xff0) | ((a << 4) & 0xff0)],
    ["bfrev UR UA", (a) => parseInt(bitsOf(a).join(""), 2)],
    ["cbit UR UA", (a) => bitsOf(a).filter(Boolean).length],
    ["lzd UR UA", (a) => Math.clz32(a)],
    ["fbl UR UA", (a) => bitsOf(a).indexOf(1)],
    ["fbh UR UA", (a) => (a === 0 ? -1 : Math.clz32(a))],
  ]),
  {
    ...table("three sources", "d", [
      ["add3 R A B 0x5:w", (a, b) => a + b + 5],
      ["not T UA; shl T T 0x3:ud; bfn.xd8 UR UA UB T", (a, b) => (a & b) | (~a & (~a << 3))],
    ]),
    igcDiffers: ({ hasBfn }) => (hasBfn ? undefined : "IGC emits add3 and bfn, which the device lacks"),
  },
  table("rotations and dot products", "d", [
    ["rol UR UA UB", (a, b) => (a << b) | (a >>> -b)],
    ["ror UR UA UB", (a, b) => (a >>> b) | (a << -b)],
    ["dp4a R B A B", (a, b) => [0, 1, 2, 3].reduce((sum, index) => sum + byteOf(a, index) * byteOf(b, index), b)],
  ]),
  table("predicates", "d", [
    ["cmp.lt P1 A B; (P1) sel R A 0x9:d", (a, b) => (a < b ? a : 9)],
    ["cmp.ge P1 UA UB; mov R A; (!P1) add R R 0x1:d", (a, b) => a + Number(a >>> 0 < b >>> 0)],
    ["cmp.gt R A B", (a, b) => -Number(a > b)],
    ["cmp.le P1 A 0x1:d; cmp.ne P2 B 0x0:d; and P1 P1 P2; (P1) sel R A B", (a, b) => (a <= 1 && b !== 0 ? a : b)],
    ["setp P1 0x0f35:uw; (P1) sel R A B", (a, b, id) => ((0x0f35 >> (id % lanes)) & 1 ? a : b)],
    ["cmp.eq P1 A 0xff:d; (P1.any) sel R A B", (a, b, id) => (id < lanes ? a : b)],
  ]),
  table("floats", "f", [
    ["add R A (-abs)B", (a, b) => a - b],
    ["mad R A B A", (a, b) => a * b + a],
    ["mul.sat R A B", (a, b) => clamp(a * b, 0, 1)],
    ["max R A 0.5:f", (a) => Math.max(a, 0.5)],
    ["mov D A; mov R D", (a) => Math.trunc(a) + 0],
    ["mov H A; add H H H; mov R H", (a) => 2 * a],
    ["cmp.lt P1 A B; (P1) sel R A 0x40400000:f", (a, b) => (a < b ? a : 3)],
    ["rndd R A", (a) => Math.floor(a)],
    ["rndu R A", (a) => Math.ceil(a)],
    ["rndz R A", (a) => Math.trunc(a)],
    ["rnde R B", (_, b) => (b < 1 ? 0 : b)],
    ["frc R A", (a) => a - Math.floor(a)],
  ]),
  table("math", "f", [
    ["inv R B", (_, b) => 1 / b],
    ["sqrt R B", (_, b) => Math.sqrt(b)],
    ["rsqrt R B", (_, b) => 1 / Math.sqrt(b)],
    ["exp R A", (a) => 2 ** a],
    ["log R B", (_, b) => Math.log2(b)],
    ["sin R B", (_, b) => Math.sin(b)],
    ["cos R B", (_, b) => Math.cos(b)],
    ["div R A B", (a, b) => a / b],
    ["pow R B B", (_, b) => b ** b],
  ]),
  table("exact quotients and roots", "f", [
    ["add F B 2.0:f; divm R A F", (a, b) => a / (b + 2)],
    ["sqrtm R B", (_, b) => Math.sqrt(b)],
  ]),
  {
    ...table("64 bits", "d", [
      [
        "mov L A; shl L L 0x21:d; add L L B; asr L L 0x21:d; mov R L",
        (a, b) => ((((a << 1) >> 1) - Number(b < 0)) << 1) >> 1,
      ],
    ]),
    igcDiffers: ({ name }) => (name === "tgllp" ? "IGC emits a 64-bit shift, which the device lacks" : undefined),
  },
  {
    name: "regions across lanes",
    source: (device) =>
      elementwiseText({
        ...assemblyKernel,
        declarations:
          asmTarget +
          asm(
            "swap",
            "u32 u32",
            "=rw,rw",
            "mov (M1_NM, 8) $0(0,0)<2> $1(0,1)<2;1,0>\nmov (M1_NM, 8) $0(0,1)<2> $1(0,0)<2;1,0>",
          ) +
          asm(
            "spread",
            "u32 u32",
            "=rw,rw",
            `add (M1, 8) $0(0,0)<1> $1(0,0)<0;4,1> $1(0,5)<0;1,0>\nmov (M3, 8) $0${at(device, 8)}<1> 0x2a:d`,
          ) +
          asm(
            "pack",
            "u32 u16x2",
            "=rw,rw",
            `{\n.decl OUT v_type=G type=uw num_elts=32 alias=<$0,0>\nmov (M1_NM, 16) OUT(0,0)<2> $1${at(device, 16, 2)}<1;1,0>\nmov (M1_NM, 16) OUT(0,1)<2> $1(0,0)<1;1,0>\n}`,
          ) +
          asm(
            "raw",
            "u16x2 u32",
            "=rw,rw",
            "{\n.decl IN v_type=G type=w num_elts=32 alias=<$1,0>\nadd (M1_NM, 32) $0(0,0)<1> IN(0,0)<1;1,0> 0x1:w\n}",
          ),
        inputs: { a: "u32", halves: "u16x2" },
        outputs: { swapped: "u32", spreadOut: "u32", packed: "u32", dealt: "u16x2" },
        body: `
          %swapped = OpAsmCallINTEL %u32 %swap %a
          %spreadOut = OpAsmCallINTEL %u32 %spread %a
          %packed = OpAsmCallINTEL %u32 %pack %halves
          %dealt = OpAsmCallINTEL %u16x2 %raw %a`,
      }),
    launch() {
      const halves = new Uint16Array(as.buffer);
      const base = (id: number): number => id - (id % lanes);
      return {
        global: [count],
        arguments: [
          input(as),
          input(bs),
          output(as.map((_, id) => as[id ^ 1]!)),
          output(as.map((_, id) => (id % lanes < 8 ? as[base(id) + (id % 4)]! + as[base(id) + 5]! : 42))),
          output(bs.map((b) => (b << 16) | (b >>> 16))),
          output(
            halves.map((_, index) => halves[2 * base(index >> 1) + (index & 1) * lanes + ((index >> 1) % lanes)]! + 1),
          ),
        ],
      };
    },
  },
  {
    name: "constraints, in a partial subgroup",
    source: elementwiseText({
      ...assemblyKernel,
      declarations: `${asmTarget}\n%two = OpTypeStruct %u32 %u32
        ${asm("both", "two u32 u32 u32 u32 u32", "=rw,=rw,rw.u,i,P,rw,0", "// The sum starts as its tied input.\nadd (M1, $4) $0(0, 0)<1> $0(0, 0)<1;1,0> $2(0, 0)<0;1,0>\nxor (M1, $4) $1(0,0)<1> $5(0,0)<1;1,0> $3")}`,
      inputs: { a: "u32", b: "u32" },
      outputs: { sum: "u32", flipped: "u32" },
      body: `
        %results = OpAsmCallINTEL %two %both %u32_11 %u32_6 %u32_16 %b %a
        %sum = OpCompositeExtract %u32 %results 0
        %flipped = OpCompositeExtract %u32 %results 1`,
    }),
    igcDiffers: onGen9("Gen9's IGC loses an input that is tied to one of several outputs"),
    launch: () => ({
      global: [21],
      arguments: [
        input(as),
        input(bs),
        output(as.slice(0, 21).map((a) => a + 11)),
        output(bs.slice(0, 21).map((b) => b ^ 6)),
      ],
    }),
  },
  refused(
    "an instruction",
    "mov (M1, 16) $0(0,0)<1> 0x0:d\n/* two\nlines */\ngoto (M1, 16) END",
    /line 4 of the assembly, "goto \(M1, 16\) END": this vISA instruction is not supported/,
  ),
  refused("a constraint", "mov (M1, 16) $0(0,0)<1> 0x0:d", /the constraint "m" is not supported/, "=rw,m"),
  refused("an undeclared variable", "mov (M1, 16) $0(0,0)<1> V9(0,0)<1;1,0>", /line 1 .*V9 is not declared/),
  refused("an operand past its variable", "mov (M1, 16) $0(0,0)<4> 0x0:d", /reaches outside its variable/),
  refused("too many channels", "mov (M1, 32) $0(0,0)<1> 0x0:d", /a subgroup of 16 does not have/),
];
