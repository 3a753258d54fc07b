import type { Device } from "@spv2gen/machine";
import { type CaseArgument, type ExtensionCase, output, scalar } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import { type Format, type Matrix, formats, matrixOf, randomMatrix, usesIf } from "../matrices.ts";
import {
  Layout,
  type Placement,
  Use,
  defaultLanes,
  indexOf,
  loadedFrom,
  matrixType,
  oneSubgroup,
  storedTo,
} from "../matrix-memory.ts";
import { type MatrixProduct, matrixProduct } from "../matrix-products.ts";

const { Rows, Columns, Packed } = Layout;
const { f16, f32, i8, i32 } = formats;
const joint = "SPV_INTEL_joint_matrix";
const extensions = ["SPV_KHR_cooperative_matrix", joint];
const withUnit = (device: Device): boolean => device.hasSystolic;
const withWideUnit = (device: Device): boolean => device.systolicLanes === 16;
const everyLine = { layout: Rows, stride: 64 };
const words = (...numbers: number[]): CaseArgument[] => numbers.map((number) => scalar(Int32Array.of(number)));

/** Why IGC's binary fails on memory that is no 2D surface. */
const assumesSurface = (device: Device): string | undefined =>
  device.has2dBlockMessages ? "IGC sends 2D block messages whatever the pitch and the alignment" : undefined;

type Shape = readonly [rows: number, columns: number, use: Use];

/** Loads with bounds and stores without, and the other way round. A `ragged` region cannot be a 2D surface. */
function checked(
  name: string,
  format: Format,
  [rows, columns, use]: Shape,
  layout: Layout,
  ragged = false,
): ExtensionCase {
  const { type } = format;
  const stride = 2048 / format.bits;
  const whole = { layout, stride };
  const region = `%y %x %u32_${layout} %height %width %u32_${stride}`;
  const regions = [
    { x: 4, y: 1, width: stride, height: 40 },
    { x: stride / 2 - 4, y: 2, width: stride / 2, height: 5 },
    ...(ragged ? [{ x: 3, y: 0, width: 7, height: 3 }] : []),
  ];
  return {
    name,
    source: kernelText({
      extensions,
      capabilities: [
        "CooperativeMatrixKHR",
        "CooperativeMatrixCheckedInstructionsINTEL",
        "PackedCooperativeMatrixINTEL",
      ],
      declarations: `%matrix = ${matrixType(type, rows, columns, use)}`,
      parameters: {
        ...Object.fromEntries(["a", "b", "c", "d"].map((each) => [each, `global_${type}`])),
        y: "u32",
        x: "u32",
        height: "u32",
        width: "u32",
      },
      body: `
        %some = OpCooperativeMatrixLoadCheckedINTEL %matrix %a ${region}
        OpCooperativeMatrixStoreKHR %b %some %u32_${layout} %u32_${stride}
        %all = OpCooperativeMatrixLoadKHR %matrix %c %u32_${layout} %u32_${stride}
        OpCooperativeMatrixStoreCheckedINTEL %d ${region.replace("%x", "%x %all")}`,
    }),
    launch: (device) =>
      regions.map(({ x, y, width, height }) => {
        const matrix = randomMatrix(rows, columns, format, 1);
        const placement: Placement = { ...whole, x, y, width, height };
        const inside = matrixOf(rows, columns, (row, column) =>
          indexOf(placement, format, row, column) < 0 ? 0 : matrix[row]![column]!,
        );
        return oneSubgroup(defaultLanes(device), [
          loadedFrom(matrix, format, { ...whole, x, y }),
          storedTo(inside, format, whole),
          loadedFrom(matrix, format, whole),
          storedTo(matrix, format, placement),
          ...words(y, x, height, width),
        ]);
      }),
    asm: (device) => usesIf(device.has2dBlockMessages, "2d block load"),
    ...(ragged ? { igcDiffers: assumesSurface } : { needsIgc: withWideUnit }),
  };
}

const constructChecked: ExtensionCase = {
  name: "construct-checked",
  source: kernelText({
    extensions,
    capabilities: ["CooperativeMatrixKHR", "CooperativeMatrixCheckedInstructionsINTEL"],
    declarations: `%matrix = ${matrixType("f32", 8, 16, Use.Sums)}`,
    parameters: { out: "global_f32", y: "u32", x: "u32", height: "u32", width: "u32" },
    body: `
      %filled = OpCooperativeMatrixConstructCheckedINTEL %matrix %y %x %height %width %f32_7
      OpCooperativeMatrixStoreKHR %out %filled %u32_0 %u32_64`,
  }),
  launch: (device) =>
    oneSubgroup(defaultLanes(device), [
      storedTo(
        matrixOf(8, 16, (row, column) => (row < 3 && column < 11 ? 7 : 0)),
        f32,
        everyLine,
      ),
      ...words(16, 32, 19, 43),
    ]),
  needsIgc: withWideUnit,
};

const offsets: ExtensionCase = {
  name: "offsets",
  source: kernelText({
    extensions,
    capabilities: ["CooperativeMatrixKHR", "CooperativeMatrixOffsetInstructionsINTEL"],
    declarations: `%matrix = ${matrixType("f16", 4, 16, Use.A)}`,
    parameters: { a: "global_f16", b: "global_f16", y: "u32", x: "u32" },
    body: `
      %loaded = OpCooperativeMatrixLoadOffsetINTEL %matrix %a %y %x %u32_0 %u32_64
      OpCooperativeMatrixStoreOffsetINTEL %b %x %y %loaded %u32_0 %u32_64`,
  }),
  launch: (device) =>
    [
      [2, 40],
      [5, 3],
    ].map(([y = 0, x = 0]) => {
      const matrix = randomMatrix(4, 16, f16, 1);
      const buffers = [
        loadedFrom(matrix, f16, { ...everyLine, x, y }),
        storedTo(matrix, f16, { ...everyLine, x: y, y: x }),
      ];
      return oneSubgroup(defaultLanes(device), [...buffers, ...words(y, x)]);
    }),
};

function prefetch(name: string, operands: string): ExtensionCase {
  return {
    name,
    source: kernelText({
      extensions,
      capabilities: ["CooperativeMatrixKHR", "CooperativeMatrixPrefetchINTEL"],
      declarations: `%matrix = ${matrixType("f32", 8, 16, Use.Sums)}`,
      parameters: { a: "global_f32", b: "global_f32" },
      body: `
        %start = OpInBoundsPtrAccessChain %global_f32 %a %u64_16
        OpCooperativeMatrixPrefetchINTEL %start ${operands} %u32_0 %u32_64
        %loaded = OpCooperativeMatrixLoadKHR %matrix %a %u32_0 %u32_64
        OpCooperativeMatrixStoreKHR %b %loaded %u32_0 %u32_64`,
    }),
    launch(device) {
      const matrix = randomMatrix(8, 16, f32, 1);
      return oneSubgroup(defaultLanes(device), [loadedFrom(matrix, f32, everyLine), storedTo(matrix, f32, everyLine)]);
    },
    asm: (device) => usesIf(device.has2dBlockMessages, "2d block prefetch"),
  };
}

/** Adds to each component a number made of its coordinates, in the older design or on a cooperative matrix. */
function coordinates(name: string, format: Format, [rows, columns, use]: Shape, isOlder: boolean): ExtensionCase {
  const { type } = format;
  const older = `OpTypeJointMatrixINTELv2 %${type} %u32_${rows} %u32_${columns} %u32_3 %u32_${use}`;
  return {
    name,
    source: kernelText({
      extensions: isOlder ? [joint] : extensions,
      capabilities: [
        isOlder ? "JointMatrixINTEL" : "CooperativeMatrixKHR",
        "CooperativeMatrixInvocationInstructionsINTEL",
      ],
      declarations: `%matrix = ${isOlder ? older : matrixType(type, rows, columns, use)}`,
      parameters: { out: `global_${type}` },
      body: `
        %start = OpCompositeConstruct %matrix %${type}_9
        %length = ${isOlder ? "OpJointMatrixWorkItemLengthINTEL %u32 %start" : "OpCooperativeMatrixLengthKHR %u32 %matrix"}
        OpBranch %header
        %header = OpLabel
        %index = OpPhi %u32 %u32_0 %entry %next %body
        %sofar = OpPhi %matrix %start %entry %changed %body
        %more = OpULessThan %bool %index %length
        OpBranchConditional %more %body %after
        %body = OpLabel
        %place = OpCooperativeMatrixGetElementCoordINTEL %u32x2 %sofar %index
        %row = OpCompositeExtract %u32 %place 0
        %column = OpCompositeExtract %u32 %place 1
        %rows = OpIMul %u32 %row %u32_37
        %code = OpIAdd %u32 %rows %column
        %narrow = ${type === "u32" ? "OpCopyObject" : "OpUConvert"} %${type} %code
        %old = OpVectorExtractDynamic %${type} %sofar %index
        %new = OpIAdd %${type} %old %narrow
        %changed = OpVectorInsertDynamic %matrix %sofar %new %index
        %next = OpIAdd %u32 %index %u32_1
        OpBranch %header
        %after = OpLabel
        ${isOlder ? "OpJointMatrixStoreINTEL %out %sofar %u32_64 %u32_0" : "OpCooperativeMatrixStoreKHR %out %sofar %u32_0 %u32_64"}`,
    }),
    launch: (device) =>
      oneSubgroup(defaultLanes(device), [
        storedTo(
          matrixOf(rows, columns, (row, column) => 9 + 37 * row + column),
          format,
          everyLine,
        ),
      ]),
  };
}

/** The object holds a factor and a counter of the calls. Its operator takes the component by reference. */
const applyFunction: ExtensionCase = {
  name: "apply-function",
  source: kernelText({
    extensions,
    capabilities: ["CooperativeMatrixKHR", "CooperativeMatrixInvocationInstructionsINTEL"],
    declarations: `%matrix = ${matrixType("f32", 3, 7, Use.Sums)}
      %object = OpTypeStruct %f32 %global_u32
      %objectPointer = OpTypePointer Function %object
      %anyObject = OpTypePointer Generic %object
      %operatorType = OpTypeFunction %void %anyObject %generic_f32
      %operator = OpFunction %void None %operatorType
      %this = OpFunctionParameter %anyObject
      %element = OpFunctionParameter %generic_f32
      %start = OpLabel
      %fields = OpLoad %object %this
      %factor = OpCompositeExtract %f32 %fields 0
      %counter = OpCompositeExtract %global_u32 %fields 1
      %count = OpAtomicIIncrement %u32 %counter %u32_1 %u32_0
      %old = OpLoad %f32 %element
      %new = OpFMul %f32 %old %factor
      OpStore %element %new
      OpReturn
      OpFunctionEnd`,
    parameters: { a: "global_f32", b: "global_f32", calls: "global_u32" },
    body: `
      %made = OpCompositeConstruct %object %f32_3 %calls
      OpStore %variable %made
      %loaded = OpCooperativeMatrixLoadKHR %matrix %a %u32_0 %u32_64
      %applied = OpCooperativeMatrixApplyFunctionINTEL %matrix %variable %loaded
      OpCooperativeMatrixStoreKHR %b %applied %u32_0 %u32_64`,
    variables: "%variable = OpVariable %objectPointer Function",
  }),
  launch(device) {
    const matrix = randomMatrix(3, 7, f32, 1);
    const tripled = matrix.map((row) => row.map((number) => 3 * number));
    const calls = { ...output(Uint32Array.of(21)), data: new Uint32Array(1) };
    return oneSubgroup(defaultLanes(device), [
      loadedFrom(matrix, f32, everyLine),
      storedTo(tripled, f32, everyLine),
      calls,
    ]);
  },
};

const conversions: ExtensionCase = {
  name: "conversions",
  source: kernelText({
    extensions: [...extensions, "SPV_INTEL_bfloat16_conversion", "SPV_INTEL_tensor_float32_conversion"],
    capabilities: ["CooperativeMatrixKHR", "BFloat16ConversionINTEL", "TensorFloat32RoundingINTEL"],
    declarations: `%floats = ${matrixType("f32", 2, 16, Use.Sums)}\n%bits = ${matrixType("u16", 2, 16, Use.Sums)}`,
    parameters: { a: "global_f32", b: "global_f32", c: "global_f32" },
    body: `
      %loaded = OpCooperativeMatrixLoadKHR %floats %a %u32_0 %u32_64
      %narrow = OpConvertFToBF16INTEL %bits %loaded
      %wide = OpConvertBF16ToFINTEL %floats %narrow
      %rounded = OpRoundFToTF32INTEL %floats %loaded
      OpCooperativeMatrixStoreKHR %b %wide %u32_0 %u32_64
      OpCooperativeMatrixStoreKHR %c %rounded %u32_0 %u32_64`,
  }),
  launch(device) {
    const plus = (fraction: number): Matrix =>
      matrixOf(2, 16, (row, column) => 1 + (16 * row + column) / 32 + fraction);
    const results = [plus(0), plus(2 ** -10)].map((matrix) => storedTo(matrix, f32, everyLine));
    return oneSubgroup(defaultLanes(device), [loadedFrom(plus(2 ** -10 + 2 ** -12), f32, everyLine), ...results]);
  },
};

const packedRight = [Rows, Packed];
const onCooperative = (product: MatrixProduct, ...capabilities: string[]): ExtensionCase =>
  matrixProduct({
    extensions: [joint],
    capabilities: ["PackedCooperativeMatrixINTEL", ...capabilities],
    layouts: packedRight,
    ...product,
  });
const bfloats = "MatrixAAndBBFloat16ComponentsINTEL";

function older(
  name: string,
  kinds: MatrixProduct["formats"],
  depth: number,
  opcode: string,
  more: Partial<MatrixProduct["older"]> = {},
): ExtensionCase {
  const sizes = [2, 0, depth] as const;
  const isSystolic = (device: Device): boolean => kinds[0] !== "i2" && (kinds[0] !== "tf32" || device.hasTensorFloat32);
  return matrixProduct({
    name,
    formats: kinds,
    sizes,
    layouts: packedRight,
    isSystolic,
    older: { opcode: `OpJointMatrix${opcode}INTEL`, form: 2, ...more },
  });
}

export const cases: readonly ExtensionCase[] = [
  onCooperative(
    { name: "bfloat16", formats: ["bf16", "bf16", "f32"], sizes: [8, 0, 16], operands: bfloats, needsIgc: withUnit },
    "CooperativeMatrixBFloat16ComponentTypeINTEL",
  ),
  checked("checked-sums", f32, [8, 16, Use.Sums], Rows, true),
  constructChecked,
  offsets,
  prefetch("prefetch", "%u32_8 %u32_16 0"),
  coordinates("older-coordinates", i32, [4, 16, Use.Sums], true),
  applyFunction,
  older("older-signed", ["i8", "i8", "i32"], 32, "Mad", { form: 1 }),
  older("older-signed-unsigned", ["i8", "u8", "i32"], 32, "SUMad", { form: 1, statesUse: true }),
  older("older-unsigned-signed", ["u8", "i8", "i32"], 32, "USMad", { form: 1, statesUse: true }),
  older("older-unsigned", ["u8", "u8", "i32"], 32, "UUMad"),
  ...[
    onCooperative({ name: "packed-half", formats: ["f16", "f16", "f32"], sizes: [8, 0, 16], needsIgc: withUnit }),
    onCooperative({ name: "packed-bytes", formats: ["u8", "u8", "i32"], sizes: [8, 0, 32], needsIgc: withUnit }),
    onCooperative({ name: "packed-skewed", formats: ["f16", "f16", "f32"], sizes: [2, 0, 16], skew: 1 }),
    onCooperative(
      {
        name: "packed-large",
        formats: ["bf16", "bf16", "f32"],
        sizes: [16, 16, 16],
        lanes: 16,
        operands: bfloats,
        needsIgc: withWideUnit,
      },
      "CooperativeMatrixBFloat16ComponentTypeINTEL",
    ),
    onCooperative(
      {
        name: "bfloat16-sums",
        formats: ["bf16", "bf16", "bf16"],
        sizes: [8, 0, 16],
        operands: `${bfloats}|MatrixCBFloat16ComponentsINTEL|MatrixResultBFloat16ComponentsINTEL`,
      },
      "CooperativeMatrixBFloat16ComponentTypeINTEL",
    ),
    onCooperative(
      {
        name: "tf32",
        formats: ["tf32", "tf32", "f32"],
        sizes: [8, 0, 8],
        layouts: [],
        operands: "MatrixAAndBTF32ComponentsINTEL",
        isSystolic: (device) => device.hasTensorFloat32,
        needsIgc: withWideUnit,
      },
      "CooperativeMatrixTF32ComponentTypeINTEL",
    ),
    checked("checked-left", f16, [8, 16, Use.A], Rows),
    checked("checked-packed", i8, [32, 16, Use.B], Packed),
    checked("checked-surface", f32, [8, 16, Use.Sums], Rows),
    checked("checked-right", f16, [16, 16, Use.B], Rows, true),
    checked("checked-by-columns", f16, [16, 16, Use.B], Columns, true),
    prefetch("prefetch-with-offsets", "%u32_1 %u32_16 %u32_4 %u32_32 1"),
    coordinates("coordinates-left", i8, [4, 32, Use.A], false),
    coordinates("coordinates-right", i8, [8, 16, Use.B], false),
    coordinates("coordinates-uneven", i32, [5, 12, Use.Sums], false),
    conversions,
    { ...older("older-half", ["f16", "f16", "f32"], 16, "Mad", { form: 1, statesUse: true }), needsIgc: withUnit },
    older("older-bfloat16", ["bf16", "bf16", "f32"], 16, "Mad", { interpretation: 2 }),
    older("older-tf32", ["tf32", "tf32", "f32"], 8, "Mad", { interpretation: 1 }),
    older("older-int4", ["i4", "u4", "i32"], 64, "SUMad", { interpretation: 4 }),
    older("older-int2", ["i2", "i2", "i32"], 64, "Mad", { interpretation: 3 }),
  ].map((each) => ({ ...each, slow: true })),
];
