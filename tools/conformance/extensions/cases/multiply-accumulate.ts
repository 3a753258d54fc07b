import type { Device } from "@spv2gen/machine";
import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";
import {
  type Matrix,
  bytesOf,
  formats,
  hasLanes,
  listOf,
  nativeLanes,
  productOf,
  randomMatrix,
  usesIf,
  vectorOf,
} from "../matrices.ts";

type Name = keyof typeof formats;

const meanings: Partial<Record<Name, readonly string[]>> = {
  u4: ["PackedInt4"],
  i4: ["PackedInt4", "SignedComponents"],
  u8: ["PackedInt8"],
  i8: ["PackedInt8", "SignedComponents"],
  f16: ["PackedFloat16"],
  bf16: ["PackedBFloat16"],
  tf32: ["TF32"],
};

interface Product {
  readonly a: Name;
  readonly b: Name;
  readonly c: Name;
  readonly rows: number;
  readonly depth: number;
  /** By default, the device's own. */
  readonly lanes?: number;
  /** The kernel requires no subgroup size, and only the types tell it. */
  readonly implicit?: boolean;
  /** IGC builds it wherever there is a matrix unit, or only where that has 16 lanes. */
  readonly igc?: "all" | "wide";
  readonly slow?: boolean;
}

/** The specification's three cases: a column for each lane, several, or one of every few rows. */
function leftShare(a: Matrix, lanes: number, lane: number): number[] {
  const depth = a[0]!.length;
  if (lanes <= depth) return a.flatMap((row) => row.slice((lane * depth) / lanes, ((lane + 1) * depth) / lanes));
  const every = lanes / depth;
  return listOf(
    Math.ceil(a.length / every),
    (index) => a[index * every + Math.floor(lane / depth)]?.[lane % depth] ?? 1,
  );
}

function product({ a, b, c, rows, depth, lanes, implicit = false, igc, slow = false }: Product): ExtensionCase {
  const [left, right, sums] = [formats[a], formats[b], formats[c]];
  const lanesOn = (device: Device): number => lanes ?? nativeLanes(device);
  const flags = [
    ...(meanings[a] ?? []).map((meaning) => `MatrixA${meaning}INTEL`),
    ...(meanings[b] ?? []).map((meaning) => `MatrixB${meaning}INTEL`),
    ...(c === "bf16" ? ["MatrixCBFloat16INTEL", "MatrixResultBFloat16INTEL"] : []),
  ];
  const isNative = (device: Device): boolean =>
    device.hasSystolic && flags.length > 0 && (a !== "tf32" || device.hasTensorFloat32);
  return {
    name: `${a}-${b}-${c}-m${rows}-k${depth}${lanes ? `-n${lanes}` : ""}${implicit ? "-implicit" : ""}`,
    source(device) {
      const columns = lanesOn(device);
      const word = right.bits === 32 ? "f32" : "u32";
      const piece = left.bits === 32 ? "f32" : `u${left.bits * Math.max(1, depth / columns)}`;
      const result = vectorOf(sums.type, rows);
      return elementwiseText({
        extensions: ["SPV_INTEL_subgroup_matrix_multiply_accumulate"],
        capabilities: ["SubgroupMatrixMultiplyAccumulateINTEL"],
        ...(!implicit && { subgroupSize: columns }),
        inputs: {
          a: vectorOf(piece, Math.ceil(rows * Math.min(1, depth / columns))),
          b: vectorOf(word, (depth * right.bits) / 32),
          c: result,
        },
        outputs: { y: result },
        body: `%y = OpSubgroupMatrixMultiplyAccumulateINTEL %${result} %u32_${depth} %a %b %c ${flags.join("|")}`,
      });
    },
    ...(lanes && { devices: hasLanes(lanes) }),
    launch(device) {
      const columns = lanesOn(device);
      const [first, second] = [randomMatrix(rows, depth, left, 1), randomMatrix(depth, columns, right, 2)];
      const third = randomMatrix(rows, columns, sums, 3);
      const byColumns = (matrix: Matrix): number[] => listOf(columns, (lane) => matrix.map((row) => row[lane]!)).flat();
      return {
        global: [columns],
        local: [columns],
        arguments: [
          input(bytesOf(listOf(columns, (lane) => leftShare(first, columns, lane)).flat(), left)),
          input(bytesOf(byColumns(second), right)),
          input(bytesOf(byColumns(third), sums)),
          output(bytesOf(byColumns(productOf(first, second, third)), sums)),
        ],
      };
    },
    asm: (device) => usesIf(isNative(device), "dpas"),
    needsIgc: (device) => device.systolicLanes >= (igc === "all" ? 8 : igc === "wide" ? 16 : Infinity),
    igcDiffers: (device) =>
      implicit && device.systolicLanes === 16
        ? "IGC chooses a subgroup size of 32, which the operands do not fit"
        : undefined,
    slow,
  };
}

const mixes: readonly (readonly [Name, Name, number])[] = [
  ["i8", "i8", 32],
  ["u8", "i8", 32],
  ["u8", "u8", 32],
  ["i4", "i4", 64],
  ["i4", "u4", 64],
  ["u4", "u4", 64],
];

export const cases: readonly ExtensionCase[] = [
  product({ a: "i8", b: "u8", c: "i32", rows: 8, depth: 32, igc: "all" }),
  product({ a: "u4", b: "i4", c: "i32", rows: 2, depth: 64, igc: "all" }),
  product({ a: "f16", b: "f16", c: "f32", rows: 8, depth: 16, igc: "all" }),
  product({ a: "bf16", b: "bf16", c: "f32", rows: 1, depth: 16, igc: "all" }),
  product({ a: "f16", b: "f16", c: "f16", rows: 4, depth: 16, igc: "wide" }),
  product({ a: "bf16", b: "bf16", c: "bf16", rows: 2, depth: 16, igc: "wide" }),
  product({ a: "tf32", b: "tf32", c: "f32", rows: 8, depth: 8, igc: "wide" }),
  product({ a: "tf32", b: "tf32", c: "f32", rows: 1, depth: 8, igc: "wide" }),
  product({ a: "f16", b: "f16", c: "f32", rows: 2, depth: 16, lanes: 16, implicit: true }),
  product({ a: "i8", b: "i4", c: "i32", rows: 2, depth: 32 }),
  product({ a: "f32", b: "f32", c: "f32", rows: 2, depth: 8, lanes: 16 }),
  ...[1, 4].flatMap((rows) =>
    mixes.map(([a, b, depth]) => product({ a, b, c: "i32", rows, depth, igc: "all", slow: true })),
  ),
  product({ a: "u4", b: "i8", c: "i32", rows: 8, depth: 32, slow: true }),
  product({ a: "f16", b: "f16", c: "f16", rows: 1, depth: 16, igc: "wide", slow: true }),
  product({ a: "bf16", b: "bf16", c: "bf16", rows: 8, depth: 16, igc: "wide", slow: true }),
  product({ a: "f16", b: "f16", c: "f32", rows: 16, depth: 32, lanes: 16, slow: true }),
  product({ a: "i8", b: "i8", c: "i32", rows: 4, depth: 32, lanes: 32, slow: true }),
  product({ a: "i8", b: "u8", c: "i16", rows: 2, depth: 32, lanes: 8, slow: true }),
  {
    name: "wrong-depth",
    source: elementwiseText({
      extensions: ["SPV_INTEL_subgroup_matrix_multiply_accumulate"],
      capabilities: ["SubgroupMatrixMultiplyAccumulateINTEL"],
      subgroupSize: 16,
      inputs: { a: "u16x8", b: "u32x8", c: "f32x8" },
      outputs: { y: "f32x8" },
      body: "%y = OpSubgroupMatrixMultiplyAccumulateINTEL %f32x8 %u32_8 %a %b %c MatrixAPackedFloat16INTEL|MatrixBPackedFloat16INTEL",
    }),
    refusal: /not the fragments of a product with K = 8 in a subgroup of 16/,
  },
];
