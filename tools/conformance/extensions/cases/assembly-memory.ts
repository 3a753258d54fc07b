import type { Device } from "@spv2gen/machine";
import { asm, asmTarget, assemblyKernel, lanes } from "../assembly-text.ts";
import { type ExtensionCase, input, output, updated } from "../case.ts";
import { elementwiseText, kernelText } from "../kernel-text.ts";

const words = (length: number, make: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => make(index));
const sample = (index: number): number => Math.imul(index + 1, 0x9e3779b1) >>> 0;
const hasBlocks = ({ has2dBlockMessages }: Device): boolean => has2dBlockMessages;

const emitsBlocks = (device: Device): string | undefined =>
  device.hasLoadStoreCache && !hasBlocks(device) ? "IGC emits the 2D block message, which the device lacks" : undefined;

/** Xe-HPC's messages have no offsets, and IGC's code for them spoils the payload. */
const rowsAdded = ({ name }: Device): number => Number(name !== "pvc");

/** Every matrix here has lines of 64 bytes. */
const surface = (base: string, rows: number, x = 0, y = 0): string => `flat[${base},63,${rows - 1},63,${x},${y}]`;

/** A message takes its address from the start of a register. */
const aligned = (name: string, operand: string): string =>
  `.decl ${name} v_type=G type=uq num_elts=1 align=GRF\nmov (M1_NM, 1) ${name}(0,0)<1> ${operand}(0,0)<0;1,0>`;

interface Precision {
  readonly name: string;
  readonly bits: number;
  readonly encode: (values: number[]) => ArrayBufferView;
}

const precisions: readonly Precision[] = [
  {
    name: "bf",
    bits: 16,
    encode: (values) => Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16),
  },
  { name: "s8", bits: 8, encode: (values) => Int8Array.from(values) },
];

/** Loads A and B as blocks, multiplies them twice into one sum, and stores that. */
function product({ name, bits, encode }: Precision): ExtensionCase {
  const [depth, line] = [256 / bits, 512 / bits];
  const sum = name === "bf" ? "f32x8" : "u32x8";
  const left = Array.from({ length: 8 * line }, (_, index) => (sample(index) % 13) - 6);
  const right = Array.from({ length: depth * line }, (_, index) => (sample(index + 999) % 11) - 5);
  const dot = (index: number): number =>
    Array.from({ length: depth }, (_, k) => left[(index >> 4) * line + k]! * right[k * line + (index % 16)]!).reduce(
      (a, b) => a + b,
      0,
    );
  const dpas = (addend: string): string => `dpas.${name}.${name}.8.8 (M1, 16) $0.0 ${addend}.0 B.0 A(0,0)`;
  return {
    name: `dpas on ${name}`,
    source: kernelText({
      ...assemblyKernel,
      declarations: `${asmTarget}
        ${asm("loadA", "u16x8 global_u8", "=rw,rw.u", `lsc_load_block2d.ugm (M1, 1) $0:d${bits}.${depth}x8nn ${surface("$1", 8)}`)}
        ${asm("loadB", "u32x8 global_u8", "=rw,rw.u", `lsc_load_block2d.ugm.ca.ca (M1, 1) $0:d${bits}.1x16x${depth}nt ${surface("$1", depth)}`)}
        ${asm(
          "multiply",
          `${sum} u16x8 u32x8`,
          "=rw,rw,rw",
          `{\n.decl A v_type=G type=ud num_elts=64 alias=<$1,0>\n.decl B v_type=G type=ud num_elts=128 alias=<$2,0>\n${dpas("%null")}\n${dpas("$0")}\n}`,
        )}
        ${asm("store", `void ${sum} global_u8`, "rw,rw.u", `lsc_store_block2d.ugm (M1, 1) ${surface("$1", 8)} $0:d32.16x8nn`)}
        OpDecorate %store SideEffectsINTEL`,
      parameters: { a: "global_u8", b: "global_u8", c: "global_u8" },
      body: `
        %left = OpAsmCallINTEL %u16x8 %loadA %a
        %right = OpAsmCallINTEL %u32x8 %loadB %b
        %sum = OpAsmCallINTEL %${sum} %multiply %left %right
        %stored = OpAsmCallINTEL %void %store %sum %c`,
    }),
    hardware: hasBlocks,
    needsIgc: hasBlocks,
    asm: (device) => (hasBlocks(device) ? { has: ["dpas.8x8"], lacks: ["r[a0"] } : {}),
    launch: () => ({
      global: [lanes],
      arguments: [
        input(encode(left)),
        input(encode(right)),
        output((name === "bf" ? new Float32Array(128) : new Int32Array(128)).map((_, index) => 2 * dot(index))),
      ],
    }),
  };
}

/** As wide as the device's matrix unit. A is 8 rows of 8 words, and B has a word of each column in each register. */
function onRegisters(
  name: string,
  bits: number,
  encode: (seed: number) => number,
  decode: (seed: number) => number,
): ExtensionCase {
  const widthOf = (device: Device): number => (device.hasSystolic ? device.systolicLanes : lanes);
  const hasUnit = (device: Device): boolean => (bits === 32 ? device.hasTensorFloat32 : device.hasSystolic);
  const [sum, perWord] = [bits === 4 ? "u32x8" : "f32x8", 32 / bits];
  const seed = (word: number, part: number): number => sample(word * perWord + part) >>> 20;
  const total = (count: number, term: (index: number) => number): number =>
    Array.from({ length: count }, (_, index) => term(index)).reduce((a, b) => a + b, 0);
  const packed = (word: number): number => total(perWord, (part) => encode(seed(word, part)) * 2 ** (part * bits));
  const firstOfB = 64;
  return {
    name: `dpas.${name} on registers`,
    source(device) {
      const width = widthOf(device);
      const left = `u32x${64 / width}`;
      return elementwiseText({
        ...assemblyKernel,
        subgroupSize: width,
        declarations:
          asmTarget +
          asm(
            "multiply",
            `${sum} ${left} u32x8 ${sum}`,
            "=rw,rw,rw,rw",
            `dpas.${name}.8.8 (M1, ${width}) $0.0 $3.0 $2.0 $1(0,0)`,
          ),
        inputs: { a: left, b: "u32x8", c: sum },
        outputs: { d: sum },
        body: `%d = OpAsmCallINTEL %${sum} %multiply %a %b %c`,
      });
    },
    hardware: hasUnit,
    needsIgc: hasUnit,
    igcDiffers: (device) =>
      device.hasSystolic && !hasUnit(device) ? "IGC emits tf32, which the device lacks" : undefined,
    launch(device) {
      const width = widthOf(device);
      const perLane = 64 / width;
      const addend = (bits === 4 ? new Int32Array(8 * width) : new Float32Array(8 * width)).map((_, index) => index);
      const dot = (row: number, column: number): number =>
        total(8, (word) =>
          total(
            perWord,
            (part) => decode(seed(8 * row + word, part)) * decode(seed(firstOfB + 8 * column + word, part)),
          ),
        );
      return {
        global: [width],
        arguments: [
          input(words(64, (index) => packed((index % perLane) * width + Math.floor(index / perLane)))),
          input(words(8 * width, (index) => packed(firstOfB + index))),
          input(addend),
          output(addend.map((start, index) => start + dot(index % 8, index >> 3))),
        ],
      };
    },
  };
}

export const cases: readonly ExtensionCase[] = [
  {
    name: "loads, stores and fences",
    source: elementwiseText({
      ...assemblyKernel,
      declarations: `${asmTarget}
        %rowType = OpTypeArray %u32 %u32_16
        %rowPointer = OpTypePointer Workgroup %rowType
        %row = OpVariable %rowPointer Workgroup
        ${asm("gather", "u32x2 global_u32", "=rw,rw", "lsc_load.ugm (M1, 16) $0:d32x2 flat[$1+0x4]:a64\nlsc_load.ugm (M1, 16) %null:d32 flat[$1]:a64")}
        ${asm("byte", "u32 global_u32", "=rw,rw", "lsc_load.ugm.uc.uc (M1, 16) $0:d8u32 flat[$1+0x1]:a64")}
        ${asm("block", "u32x2 u64", "=rw,rw.u", `{\n${aligned("FROM", "$1")}\nlsc_load.ugm (M1_NM, 1) $0:d32x32t flat[FROM]:a64\n}`)}
        ${asm(
          "scatter",
          "void global_u32 u32",
          "rw,rw",
          "{\n.decl P1 v_type=P num_elts=16\ncmp.lt (M1, 16) P1 $1(0,0)<1;1,0> 0x0:d\n(P1) lsc_store.ugm (M1, 16) flat[$0]:a64 $1:d32\nlsc_fence.ugm.none.group\n}",
        )}
        ${asm("share", "void u32 u32", "rw,rw", "lsc_store.slm (M1, 16) flat[$0]:a32 $1:d32\nlsc_fence.slm.none.group\nbarrier")}
        OpDecorate %scatter SideEffectsINTEL
        OpDecorate %scatter ClobberINTEL "memory"
        OpDecorate %share SideEffectsINTEL`,
      inputs: { a: "u32", marks: "u32" },
      outputs: { pair: "u32x2", second: "u32", rows: "u32x2", marked: "u32", shared: "u32" },
      body: `
        %pair = OpAsmCallINTEL %u32x2 %gather %aAddress
        %second = OpAsmCallINTEL %u32 %byte %aAddress
        %base = OpConvertPtrToU %u64 %aBuffer
        %rows = OpAsmCallINTEL %u32x2 %block %base
        %scattered = OpAsmCallINTEL %void %scatter %marksAddress %a
        %marked = OpLoad %u32 %marksAddress
        %own = OpInBoundsAccessChain %local_u32 %row %id
        %ownOffset = OpConvertPtrToU %u32 %own
        %written = OpAsmCallINTEL %void %share %ownOffset %a
        %otherId = OpBitwiseXor %u64 %id %u64_15
        %other = OpInBoundsAccessChain %local_u32 %row %otherId
        %shared = OpLoad %u32 %other`,
    }),
    needsIgc: hasBlocks,
    launch() {
      const marked = words(lanes, (id) => (sample(id) >= 2 ** 31 ? sample(id) : 7));
      return {
        global: [lanes],
        arguments: [
          input(words(2 * lanes, sample)),
          updated(
            words(lanes, () => 7),
            marked,
          ),
          output(words(2 * lanes, (index) => sample((index >> 1) + 1 + (index & 1)))),
          output(words(lanes, (id) => (sample(id) >> 8) & 255)),
          output(words(2 * lanes, (index) => sample((index >> 1) + lanes * (index & 1)))),
          output(marked),
          output(words(lanes, (id) => sample(id ^ 15))),
        ],
      };
    },
  },
  {
    name: "blocks by one address",
    source: kernelText({
      ...assemblyKernel,
      declarations: `${asmTarget}
        ${asm(
          "copy",
          "void u64 u64",
          "rw.u,rw.u",
          `{
          ${aligned("FROM", "$0")}
          ${aligned("TO", "$1")}
          .decl T v_type=G type=ud num_elts=32 align=GRF
          lsc_load.ugm (M1_NM, 1) T:d32x4t flat[FROM+0x8]:a64
          lsc_store.ugm (M1_NM, 1) flat[TO]:a64 T:d32x4t
          lsc_load.ugm (M1_NM, 1) T:d64x16t flat[FROM]:a64
          lsc_store.ugm (M1_NM, 1) flat[TO+0x10]:a64 T:d32x32t
          fence_sw
          fence_global.E
          }`,
        )}
        OpDecorate %copy SideEffectsINTEL`,
      parameters: { from: "global_u32", to: "global_u32" },
      body: `
        %source = OpConvertPtrToU %u64 %from
        %destination = OpConvertPtrToU %u64 %to
        %copied = OpAsmCallINTEL %void %copy %source %destination`,
    }),
    needsIgc: hasBlocks,
    launch: () => ({
      global: [lanes],
      arguments: [input(words(32, sample)), output(words(36, (index) => sample(index < 4 ? index + 2 : index - 4)))],
    }),
  },
  {
    name: "2D blocks, transposed and in pairs",
    source: elementwiseText({
      ...assemblyKernel,
      declarations: `${asmTarget}
        ${asm("turn", "u32x4 global_u32", "=rw,rw.u", `lsc_load_block2d.ugm (M1, 1) $0:d32.4x16tn ${surface("$1", 16, 2, 3)}`)}
        ${asm("pairs", "u16x4 global_u32", "=rw,rw.u", `lsc_load_block2d.ugm (M1, 1) %null:d16.16x2nn ${surface("$1", 16)}\nlsc_load_block2d.ugm (M1, 1) $0:d16.2x16x2nn ${surface("$1", 16, 0, 1)}`)}`,
      inputs: { a: "u32" },
      outputs: { turned: "u32x4", halves: "u16x4" },
      body: "%turned = OpAsmCallINTEL %u32x4 %turn %aBuffer\n%halves = OpAsmCallINTEL %u16x4 %pairs %aBuffer",
    }),
    hardware: hasBlocks,
    needsIgc: hasBlocks,
    igcDiffers: emitsBlocks,
    launch() {
      const matrix = words(256, sample);
      const halves = new Uint16Array(matrix.buffer);
      return {
        global: [lanes],
        arguments: [
          input(matrix),
          output(words(64, (index) => matrix[(3 + (index >> 2)) * 16 + 2 + (index & 3)] ?? 0)),
          output(
            new Uint16Array(64).map((_, index) => halves[(1 + (index & 1)) * 32 + (index & 2) * 8 + (index >> 2)]!),
          ),
        ],
      };
    },
  },
  {
    name: "a 2D block's payload",
    source: (device) =>
      elementwiseText({
        ...assemblyKernel,
        declarations:
          asmTarget +
          asm(
            "load",
            "u32x2 u64",
            "=rw,rw.u",
            `{
          ${aligned("BASE", "$1")}
          .decl FIELDS v_type=G type=ud num_elts=8 align=GRF
          .decl HALVES v_type=G type=ud num_elts=2 alias=<BASE,0>
          mov (M1_NM, 2) FIELDS(0,0)<1> HALVES(0,0)<1;1,0>
          ${[63, 3, 63, 0, 2 - rowsAdded(device), 0x10f].map((field, index) => `mov (M1_NM, 1) FIELDS(0,${index + 2})<1> ${field}:ud`).join("\n")}
          lsc_load_block2d.ugm (M1, 1) $0:d32.16x2nn flat[FIELDS + (0,${rowsAdded(device)})]
          }`,
          ),
        inputs: { a: "u32" },
        outputs: { rows: "u32x2" },
        body: "%base = OpConvertPtrToU %u64 %aBuffer\n%rows = OpAsmCallINTEL %u32x2 %load %base",
      }),
    hardware: hasBlocks,
    igcDiffers: emitsBlocks,
    launch: () => ({
      global: [lanes],
      arguments: [input(words(64, sample)), output(words(32, (index) => sample(32 + 16 * (index & 1) + (index >> 1))))],
    }),
  },
  ...precisions.map(product),
  onRegisters(
    "hf.hf",
    16,
    (bits) => [0, 0x3c00, 0xc000, 0x3800][bits & 3]!,
    (bits) => [0, 1, -2, 0.5][bits & 3]!,
  ),
  onRegisters(
    "tf32.tf32",
    32,
    (bits) => [0, 0x3f800000, 0xc0000000, 0x3f000000][bits & 3]!,
    (bits) => [0, 1, -2, 0.5][bits & 3]!,
  ),
  onRegisters(
    "u4.u4",
    4,
    (bits) => bits & 15,
    (bits) => bits & 15,
  ),
];
