/** A case that loads three matrices, multiplies and stores, in any of the three designs. */
import type { Device } from "@spv2gen/machine";
import type { CaseArgument, ExtensionCase } from "./case.ts";
import { kernelText } from "./kernel-text.ts";
import { type Format, type Matrix, formats, hasLanes, matrixOf, productOf, randomMatrix, usesIf } from "./matrices.ts";
import {
  Layout,
  type Placement,
  Use,
  defaultLanes,
  loadedFrom,
  matrixType,
  oneSubgroup,
  storedTo,
} from "./matrix-memory.ts";

type Name = keyof typeof formats;

export interface MatrixProduct {
  readonly name: string;
  /** Of A, B and the sums. */
  readonly formats: readonly [Name, Name, Name];
  /** M, N and K. An N of 0 is the subgroup size. */
  readonly sizes: readonly [number, number, number];
  /** Of A, B, C and the result. */
  readonly layouts?: readonly Layout[];
  /** Elements before each matrix and after each of its lines, which put it off every boundary. */
  readonly skew?: number;
  readonly lanes?: number;
  readonly operands?: string;
  readonly extensions?: readonly string[];
  readonly capabilities?: readonly string[];
  /** Types in place of those of the formats. */
  readonly components?: readonly string[];
  readonly declarations?: string;
  /** The opcode and the form of the older design's type, and its interpretation of A and B. */
  readonly older?: {
    readonly opcode: string;
    readonly form: 1 | 2;
    readonly statesUse?: boolean;
    readonly interpretation?: number;
  };
  readonly addend?: (row: number, column: number) => number;
  readonly clamp?: (sum: number) => number;
  /** Whether `dpas` can do it. The default is wherever there is one. */
  readonly isSystolic?: (device: Device) => boolean;
  readonly needsIgc?: (device: Device) => boolean;
  readonly igcDiffers?: (device: Device) => string | undefined;
  readonly slow?: boolean;
}

const names = ["a", "b", "c", "d"] as const;
const uses = [Use.A, Use.B, Use.Sums, Use.Sums];
/** Wide and aligned enough for 2D block messages. */
const strideBytes = 64;

interface Operand {
  readonly format: Format;
  readonly rows: number;
  readonly columns: number;
  readonly placement: Placement;
}

function operandsOf(product: MatrixProduct, lanes: number): Operand[] {
  const { layouts = [], skew = 0 } = product;
  const [rows, columns, depth] = [product.sizes[0], product.sizes[1] || lanes, product.sizes[2]];
  const sizes = [
    [rows, depth],
    [depth, columns],
    [rows, columns],
    [rows, columns],
  ] as const;
  return sizes.map(([height, width], index) => {
    const format: Format = formats[product.formats[Math.min(index, 2)]!];
    const layout = layouts[index] ?? Layout.Rows;
    const line =
      layout === Layout.Columns ? height : layout === Layout.Packed ? width * Math.max(1, 32 / format.bits) : width;
    const unit = (8 * strideBytes) / format.bits;
    return {
      format,
      rows: height,
      columns: width,
      placement: { layout, stride: Math.ceil(line / unit) * unit + skew, x: skew },
    };
  });
}

function sourceOf(product: MatrixProduct, lanes: number): string {
  const { older, components = [], operands = "", extensions = [], capabilities = [] } = product;
  const all = operandsOf(product, lanes).map(({ format, rows, columns, placement }, index) => {
    const [name, use] = [names[index]!, uses[index]!];
    // Narrower elements are counted in bytes. The older design's matrices hold such bytes, too.
    const perByte = Math.max(1, 8 / format.bits);
    const pointee = perByte > 1 ? "u8" : format.type;
    const [height, width] = use === Use.B ? [rows / perByte, columns] : [rows, columns / perByte];
    const meaning = older?.interpretation !== undefined && use !== Use.Sums ? `%u32_${older.interpretation}` : "";
    const shape = `%${pointee} %u32_${height} %u32_${width}`;
    const layout = `%u32_${older?.form === 1 && placement.layout === Layout.Packed ? 3 : placement.layout}`;
    const stride = `%u32_${placement.stride / perByte}`;
    const type = !older
      ? matrixType(components[index] ?? format.type, rows, columns, use)
      : older.form === 1
        ? `OpTypeJointMatrixINTEL ${shape} ${layout} %u32_3 ${older.statesUse ? `%u32_${use}` : ""}`
        : `OpTypeJointMatrixINTELv2 ${shape} %u32_3 %u32_${use} ${meaning}`;
    const access = !older ? `${layout} ${stride}` : `${stride} ${layout} ${older.form === 1 ? "%u32_3 %u32_0" : ""}`;
    const start = `%${name}Start = OpInBoundsPtrAccessChain %global_${pointee} %${name}Buffer %u32_${placement.x! / perByte}`;
    return { name, pointee, type, access, start };
  });
  const [load, store] = older
    ? ["OpJointMatrixLoadINTEL", "OpJointMatrixStoreINTEL"]
    : ["OpCooperativeMatrixLoadKHR", "OpCooperativeMatrixStoreKHR"];
  const loaded = all.slice(0, 3);
  return kernelText({
    extensions: older ? ["SPV_INTEL_joint_matrix"] : ["SPV_KHR_cooperative_matrix", ...extensions],
    capabilities: [older ? "JointMatrixINTEL" : "CooperativeMatrixKHR", ...capabilities],
    ...(product.lanes && { subgroupSize: lanes }),
    declarations: [product.declarations ?? "", ...loaded.map(({ name, type }) => `%${name}Type = ${type}`)].join("\n"),
    parameters: Object.fromEntries(all.map(({ name, pointee }) => [`${name}Buffer`, `global_${pointee}`])),
    body: [
      ...all.map(({ start }) => start),
      ...loaded.map(({ name, access }) => `%${name} = ${load} %${name}Type %${name}Start ${access}`),
      `%d = ${older?.opcode ?? "OpCooperativeMatrixMulAddKHR"} %cType %a %b %c ${older?.form === 1 ? "%u32_3" : operands}`,
      `${store} %dStart %d ${all[3]!.access}`,
    ].join("\n"),
  });
}

export function matrixProduct(product: MatrixProduct): ExtensionCase {
  const {
    name,
    lanes,
    addend,
    clamp = (sum) => sum,
    isSystolic = () => true,
    needsIgc,
    igcDiffers,
    slow = false,
  } = product;
  const lanesOn = (device: Device): number => lanes ?? defaultLanes(device);
  const isOffBoundaries = (product.skew ?? 0) % 2 !== 0;
  return {
    name,
    source: (device) => sourceOf(product, lanesOn(device)),
    ...(lanes && { devices: hasLanes(lanes) }),
    launch(device) {
      const operands = operandsOf(product, lanesOn(device));
      const [a, b, c] = operands.map(({ rows, columns, format }, index) =>
        index === 2 && addend ? matrixOf(rows, columns, addend) : randomMatrix(rows, columns, format, index + 1),
      );
      const matrices: Matrix[] = [a!, b!, c!, productOf(a!, b!, c!).map((row) => row.map(clamp))];
      const place = ({ format, placement }: Operand, index: number): CaseArgument =>
        (index < 3 ? loadedFrom : storedTo)(matrices[index]!, format, placement);
      return oneSubgroup(lanesOn(device), operands.map(place));
    },
    asm: (device) =>
      device.workarounds.halveSystolicProducts && isSystolic(device)
        ? { has: ["dpas"], lacks: ["dpas.8x8"] }
        : usesIf(device.hasSystolic && isSystolic(device), "dpas"),
    ...(needsIgc && { needsIgc }),
    igcDiffers: (device) =>
      igcDiffers?.(device) ??
      (isOffBoundaries && device.hasSystolic ? "IGC takes the memory to be aligned to words" : undefined),
    slow,
  };
}
