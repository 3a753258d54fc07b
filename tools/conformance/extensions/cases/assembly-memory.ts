import type { Device } from "@spv2gen/machine";
import { asm, asmTarget, assemblyKernel, lanes } from "../assembly-text.ts";
import { type ExtensionCase, input, output, updated } from "../case.ts";
import { elementwiseText, kernelText } from "../kernel-text.ts";

const words = (length: number, make: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => make(index));
const sample = (index: number): number => Math.imul(index + 1, 0x9e3779b1) >>> 0;
const hasBlocks = ({ has2dBlockMessages }: Device): boolean => has2dBlockMessages;

/** Every matrix here has lines of 64 bytes. */
const surface = (base: string, rows: number, x = 0, y = 0): string => `flat[${base},63,${rows - 1},63,${x},${y}]`;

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
        ${asm("block", "u32x2 global_u32", "=rw,rw.u", "lsc_load.ugm (M1_NM, 1) $0:d32x32t flat[$1]:a64")}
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
        %rows = OpAsmCallINTEL %u32x2 %block %aBuffer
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
          "void global_u32 global_u32",
          "rw.u,rw.u",
          `{
          .decl T v_type=G type=ud num_elts=32 align=GRF
          lsc_load.ugm (M1_NM, 1) T:d32x4t flat[$0+0x8]:a64
          lsc_store.ugm (M1_NM, 1) flat[$1]:a64 T:d32x4t
          lsc_load.ugm (M1_NM, 1) T:d64x16t flat[$0]:a64
          lsc_store.ugm (M1_NM, 1) flat[$1+0x10]:a64 T:d32x32t
          fence_sw
          }`,
        )}
        OpDecorate %copy SideEffectsINTEL`,
      parameters: { from: "global_u32", to: "global_u32" },
      body: "%copied = OpAsmCallINTEL %void %copy %from %to",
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
  ...precisions.map(product),
];
