import type { Device } from "@spv2gen/machine";
import { type ExtensionCase, output } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import { type Format, type Matrix, formats, matrixOf, randomMatrix } from "../matrices.ts";
import { Layout, Use, defaultLanes, loadedFrom, matrixType, oneSubgroup, storedTo } from "../matrix-memory.ts";
import { matrixProduct } from "../matrix-products.ts";

const { Rows, Columns } = Layout;
const { f16, f32, i8, u8, i32, i4 } = formats;
const module = { extensions: ["SPV_KHR_cooperative_matrix"], capabilities: ["CooperativeMatrixKHR"] };
const signed = ["A", "B", "C", "Result"].map((name) => `Matrix${name}SignedComponentsKHR`).join("|");
const withWideUnit = (device: Device): boolean => device.systolicLanes === 16;
const never = (): boolean => false;
const int4 = { extensions: ["SPV_INTEL_int4"], capabilities: ["Int4TypeINTEL", "Int4CooperativeMatrixINTEL"] };
const everyLine = { layout: Rows, stride: 64 };

/** An instruction on `%x` and `%y`, the format of its result, and what it does to their components. */
type Operation = readonly [instruction: string, result: Format, meaning: (x: number, y: number) => number];

function componentwise(
  name: string,
  format: Format,
  [rows, columns, use]: readonly [number, number, Use],
  operations: readonly Operation[],
): ExtensionCase {
  const types = new Set([format.type, ...operations.map(([, { type }]) => type)]);
  const pointee = ({ bits, type }: Format): string => (bits < 8 ? "u8" : type);
  const access = ({ bits }: Format): string => `%u32_0 %u32_${everyLine.stride * Math.min(1, bits / 8)}`;
  const hasNibbles = types.has("u4");
  return {
    name,
    source: kernelText({
      extensions: [...module.extensions, ...(hasNibbles ? int4.extensions : [])],
      capabilities: [...module.capabilities, ...(hasNibbles ? int4.capabilities : [])],
      declarations: `${[...types].map((type) => `%of${type} = ${matrixType(type, rows, columns, use)}`).join("\n")}
        %twos = OpConstantComposite %of${format.type} %${format.type}_2
        %zeros = OpConstantNull %of${format.type}`,
      parameters: {
        xs: `global_${format.type}`,
        ys: `global_${format.type}`,
        ...Object.fromEntries(operations.map(([, result], index) => [`out${index}`, `global_${pointee(result)}`])),
      },
      body: [
        `%x = OpCooperativeMatrixLoadKHR %of${format.type} %xs ${access(format)}`,
        `%y = OpCooperativeMatrixLoadKHR %of${format.type} %ys ${access(format)}`,
        ...operations.map(
          ([instruction, result], index) => `%r${index} = ${instruction.replace(" ", ` %of${result.type} `)}
            OpCooperativeMatrixStoreKHR %out${index} %r${index} ${access(result)}`,
        ),
      ].join("\n"),
    }),
    launch(device) {
      const x = randomMatrix(rows, columns, format, 1);
      const y = matrixOf(rows, columns, (row, column) => [1, -2, 4][(row + column) % 3]!);
      const apply = (meaning: Operation[2]): Matrix =>
        matrixOf(rows, columns, (row, column) => meaning(x[row]![column]!, y[row]![column]!));
      return oneSubgroup(defaultLanes(device), [
        ...[x, y].map((matrix) => loadedFrom(matrix, format, everyLine)),
        ...operations.map(([, result, meaning]) => storedTo(apply(meaning), result, everyLine)),
      ]);
    },
  };
}

/** Each work-item adds 1 to its components through a variable, in a loop, and 2 to its first as a composite. */
function ownComponents(name: string, format: Format, rows: number, columns: number, use: Use): ExtensionCase {
  const { type } = format;
  return {
    name,
    source: kernelText({
      ...module,
      declarations: `%matrix = ${matrixType(type, rows, columns, use)}
        %holder = OpTypeStruct %u32 %matrix
        %holderPointer = OpTypePointer Function %holder`,
      parameters: { xs: `global_${type}`, out: `global_${type}`, total: "global_u32" },
      body: `
        %x = OpCooperativeMatrixLoadKHR %matrix %xs %u32_0 %u32_64
        %held = OpCompositeConstruct %holder %u32_7 %x
        %first = OpCompositeExtract %${type} %held 1 0
        %raised = OpIAdd %${type} %first %${type}_2
        %changed = OpCompositeInsert %holder %raised %held 1 0
        OpStore %variable %changed
        %length = OpCooperativeMatrixLengthKHR %u32 %matrix
        %before = OpAtomicIAdd %u32 %total %u32_1 %u32_0 %length
        OpBranch %header
        %header = OpLabel
        %index = OpPhi %u32 %u32_0 %entry %next %body
        %more = OpULessThan %bool %index %length
        OpBranchConditional %more %body %after
        %body = OpLabel
        %place = OpAccessChain %private_${type} %variable %u32_1 %index
        %old = OpLoad %${type} %place
        %isFirst = OpIEqual %bool %index %u32_0
        %step = OpSelect %${type} %isFirst %${type}_1 %${type}_3
        %new = OpIAdd %${type} %old %step
        OpStore %place %new
        %next = OpIAdd %u32 %index %u32_1
        OpBranch %header
        %after = OpLabel
        %whole = OpLoad %holder %variable
        %y = OpCompositeExtract %matrix %whole 1
        OpCooperativeMatrixStoreKHR %out %y %u32_0 %u32_64`,
      variables: "%variable = OpVariable %holderPointer Function",
    }),
    launch(device) {
      const x = randomMatrix(rows, columns, format, 1);
      const total = { ...output(Uint32Array.of(rows * columns)), data: new Uint32Array(1) };
      const raised = x.map((row) => row.map((number) => number + 3));
      return oneSubgroup(defaultLanes(device), [
        loadedFrom(x, format, everyLine),
        storedTo(raised, format, everyLine),
        total,
      ]);
    },
  };
}

/** Through local memory by a generic pointer, turned on the way, with a stride that counts vectors. */
const throughLocalMemory: ExtensionCase = {
  name: "local-memory",
  source: kernelText({
    ...module,
    declarations: `%matrix = ${matrixType("f32", 8, 16, Use.Sums)}
      %array = OpTypeArray %f32x4 %u32_32
      %arrayPointer = OpTypePointer Workgroup %array
      %shared = OpVariable %arrayPointer Workgroup`,
    parameters: { xs: "global_f32x4", out: "global_f32x4" },
    body: `
      %start = OpAccessChain %local_f32x4 %shared %u32_0
      %near = OpPtrCastToGeneric %generic_f32x4 %start
      %far = OpPtrCastToGeneric %generic_f32x4 %xs
      %isThere = OpULessThan %bool %id %u64_99
      %source = OpSelect %generic_f32x4 %isThere %far %near
      %target = OpSelect %generic_f32x4 %isThere %near %far
      %x = OpCooperativeMatrixLoadKHR %matrix %source %u32_0 %u32_16
      OpCooperativeMatrixStoreKHR %target %x %u32_1 %u32_2
      OpControlBarrier %u32_2 %u32_2 %u32_272
      %y = OpCooperativeMatrixLoadKHR %matrix %start %u32_1 %u32_2
      OpCooperativeMatrixStoreKHR %out %y %u32_0 %u32_16`,
  }),
  launch(device) {
    const x = randomMatrix(8, 16, f32, 1);
    return oneSubgroup(defaultLanes(device), [loadedFrom(x, f32, everyLine), storedTo(x, f32, everyLine)]);
  },
  igcDiffers: () => "IGC counts the stride in components, whatever the pointer points to",
};

const largest = 2 ** 31 - 1;

export const cases: readonly ExtensionCase[] = [
  matrixProduct({ name: "half", formats: ["f16", "f16", "f32"], sizes: [8, 0, 16], needsIgc: withWideUnit }),
  matrixProduct({
    name: "bytes",
    formats: ["i8", "u8", "i32"],
    sizes: [4, 0, 32],
    operands: "MatrixASignedComponentsKHR",
    needsIgc: withWideUnit,
  }),
  matrixProduct({ name: "odd-sizes", formats: ["f16", "f16", "f32"], sizes: [3, 5, 7], skew: 1 }),
  matrixProduct({
    name: "saturating",
    formats: ["i8", "i8", "i32"],
    sizes: [2, 0, 32],
    operands: `${signed}|SaturatingAccumulationKHR`,
    addend: (row, column) => (row === 0 ? largest - column : column - largest),
    igcDiffers: () => "IGC does not saturate",
    clamp: (sum) => Math.max(-largest - 1, Math.min(sum, largest)),
  }),
  componentwise(
    "floats",
    f32,
    [2, 16, Use.Sums],
    [
      ["OpFNegate %y", f32, (_, y) => -y],
      ["OpFAdd %x %y", f32, (x, y) => x + y],
      ["OpFSub %x %twos", f32, (x) => x - 2],
      ["OpFMul %x %y", f32, (x, y) => x * y],
      ["OpFDiv %x %y", f32, (x, y) => x / y],
      ["OpMatrixTimesScalar %x %f32_3", f32, (x) => 3 * x],
      ["OpCompositeConstruct %f32_5", f32, () => 5],
      ["OpFConvert %x", f16, (x) => x],
      ["OpConvertFToS %x", i32, Math.trunc],
      ["OpConvertFToU %twos", u8, () => 2],
    ],
  ),
  componentwise(
    "packed-bytes",
    i8,
    [8, 8, Use.B],
    [
      ["OpSNegate %x", i8, (x) => -x],
      ["OpIAdd %x %y", i8, (x, y) => x + y],
      ["OpISub %zeros %y", i8, (_, y) => -y],
      ["OpIMul %x %y", i8, (x, y) => x * y],
      ["OpSDiv %x %y", i8, (x, y) => Math.trunc(x / y)],
      ["OpUDiv %x %twos", i8, (x) => (x & 255) >> 1],
      ["OpBitcast %x", i8, (x) => x],
      ["OpSConvert %x", i32, (x) => x],
      ["OpConvertSToF %x", f16, (x) => x],
    ],
  ),
  ownComponents("own-components", i8, 4, 32, Use.A),
  throughLocalMemory,
  {
    name: "address-of-a-nibble",
    source: kernelText({
      extensions: [...module.extensions, ...int4.extensions],
      capabilities: [...module.capabilities, ...int4.capabilities],
      declarations: `%matrix = ${matrixType("u4", 8, 64, Use.A)}\n%matrixPointer = OpTypePointer Function %matrix`,
      parameters: {},
      variables: "%variable = OpVariable %matrixPointer Function",
      body: "%place = OpAccessChain %private_u4 %variable %u32_1",
    }),
    refusal: /4-bit components of a matrix have no addresses/,
  },
  {
    name: "workgroup-scope",
    source: kernelText({
      ...module,
      declarations: "%matrix = OpTypeCooperativeMatrixKHR %f32 %u32_2 %u32_8 %u32_8 %u32_2",
      parameters: {},
      body: "%x = OpCompositeConstruct %matrix %f32_1",
    }),
    refusal: /only matrices of Subgroup scope/,
  },
  ...[
    matrixProduct({ name: "half-sums", formats: ["f16", "f16", "f16"], sizes: [8, 0, 32] }),
    matrixProduct({
      name: "by-columns",
      formats: ["f16", "f16", "f32"],
      sizes: [8, 0, 16],
      layouts: [Columns, Columns, Columns, Columns],
    }),
    matrixProduct({
      name: "skewed",
      formats: ["u8", "i8", "i32"],
      sizes: [8, 0, 32],
      skew: 3,
      operands: "MatrixBSignedComponentsKHR",
    }),
    matrixProduct({ name: "within-a-line", formats: ["f16", "f16", "f32"], sizes: [8, 0, 16], skew: 8 }),
    matrixProduct({ name: "large", formats: ["f16", "f16", "f32"], sizes: [32, 64, 16], lanes: 16 }),
    matrixProduct({ name: "deep", formats: ["i8", "i8", "i32"], sizes: [12, 32, 96], operands: signed }),
    matrixProduct({ name: "twelve", formats: ["i8", "i8", "i32"], sizes: [12, 12, 12], operands: signed }),
    matrixProduct({ name: "one-row", formats: ["f16", "f16", "f32"], sizes: [1, 64, 16], lanes: 16 }),
    matrixProduct({
      name: "subgroup-of-32",
      formats: ["f16", "f16", "f32"],
      sizes: [8, 16, 16],
      lanes: 32,
      needsIgc: withWideUnit,
    }),
    matrixProduct({ name: "subgroup-of-32-odd", formats: ["u8", "u8", "i32"], sizes: [7, 16, 32], lanes: 32 }),
    matrixProduct({ name: "subgroup-of-16", formats: ["u8", "u8", "i32"], sizes: [8, 16, 32], lanes: 16 }),
    matrixProduct({ name: "floats-in-full", formats: ["f32", "f32", "f32"], sizes: [4, 0, 8], isSystolic: never }),
    matrixProduct({ name: "doubles", formats: ["f64", "f64", "f64"], sizes: [2, 0, 4], isSystolic: never }),
    matrixProduct({
      name: "wide-integers",
      formats: ["i16", "i32", "i64"],
      sizes: [2, 0, 4],
      operands: signed,
      isSystolic: never,
    }),
    matrixProduct({
      name: "int4",
      formats: ["i4", "u4", "i32"],
      sizes: [8, 0, 64],
      operands: "MatrixASignedComponentsKHR",
      ...int4,
    }),
    matrixProduct({
      name: "int4-odd",
      formats: ["i4", "i4", "i32"],
      sizes: [3, 5, 9],
      layouts: [Columns],
      skew: 2,
      operands: signed,
      ...int4,
    }),
    matrixProduct({
      name: "bfloat16",
      formats: ["bf16", "bf16", "f32"],
      sizes: [8, 0, 16],
      extensions: ["SPV_KHR_bfloat16"],
      capabilities: ["BFloat16TypeKHR", "BFloat16CooperativeMatrixKHR"],
      declarations: "%bfloat = OpTypeFloat 16 BFloat16KHR",
      components: ["bfloat", "bfloat"],
    }),
    componentwise(
      "left-conversions",
      i32,
      [4, 32, Use.A],
      [
        ["OpUConvert %x", i8, (x) => x],
        ["OpSConvert %x", i4, (x) => x],
        ["OpConvertUToF %twos", f16, () => 2],
        ["OpConvertSToF %x", f32, (x) => x],
      ],
    ),
    ownComponents("own-components-uneven", i32, 3, 7, Use.Sums),
    ownComponents("own-components-packed", formats.i16, 16, 16, Use.B),
  ].map((each) => ({ ...each, slow: true })),
];
