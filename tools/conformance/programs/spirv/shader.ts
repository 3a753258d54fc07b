/** What differs when a program is spelled as a Vulkan compute shader. */
import { type Expression, type Operation, type Program, apply, groupSizeOf, same, word } from "../program.ts";
import { type Type, elementOf, i32, i64, pointer, shapedLike, targetOf, vector } from "../types.ts";
import { Declarations } from "./declarations.ts";
import type { ModuleParts, Parameter } from "./routine.ts";

/** The generator's forms that Vulkan lacks, or whose results it leaves inexact. */
export const notInVulkan: ReadonlySet<string> = new Set(
  `tangle farJump copy pun vectorAccess pointerVariable packedStruct aggregateBuffer longVector
   workgroupOperation wholeSubgroup saturatedConversion roundingMode counting library ternary upsample short
   fused sign floatLibrary quotient root floatOrder signBit round OpIsFinite`.split(/\s+/),
);

const glslNames: Readonly<Record<string, string>> = {
  s_abs: "SAbs",
  s_min: "SMin",
  s_max: "SMax",
  s_clamp: "SClamp",
  u_min: "UMin",
  u_max: "UMax",
  u_clamp: "UClamp",
  fabs: "FAbs",
  fmin: "NMin",
  fmax: "NMax",
  fclamp: "NClamp",
  floor: "Floor",
  ceil: "Ceil",
  trunc: "Trunc",
  rint: "RoundEven",
};
const contractible = new Set(["OpFAdd", "OpFSub", "OpFMul", "OpVectorTimesScalar"]);
const floatControls = ["DenormPreserve", "SignedZeroInfNanPreserve", "RoundingModeRTE"];
/** `AcquireRelease | WorkgroupMemory`. */
const localFence = 0x108;

export const shaderDeclarations = (): Declarations =>
  new Declarations(
    [
      "Shader",
      "Int64",
      "GroupNonUniform",
      "UniformAndStorageBuffer8BitAccess",
      "UniformAndStorageBuffer16BitAccess",
      ...floatControls,
    ],
    { CrossWorkgroup: "StorageBuffer", UniformConstant: "Private" },
  );

const narrowBuiltIn = (name: string, type: Type = i32): Expression => ({ kind: "builtIn", name, type });

function builtInOf(name: string, type: Type, program: Program): Expression {
  const { local, groups, subgroupSize: width = 1 } = program;
  if (name === "WorkgroupSize") return { kind: "constant", type, value: local.map(BigInt) };
  if (name === "SubgroupSize") {
    const before = same("OpIMul", narrowBuiltIn("SubgroupId"), word(width));
    return same("UMin", same("OpISub", word(groupSizeOf(program)), before), word(width));
  }
  if (name === "GlobalLinearId") {
    const ids = narrowBuiltIn("GlobalInvocationId", vector(i32, 3));
    const strides = [1, groups * local[0], groups * local[0] * local[1]];
    const terms = strides.map((stride, at) =>
      same("OpIMul", { ...apply("OpCompositeExtract", i32, ids), literals: [at] }, word(stride)),
    );
    return apply(
      "OpUConvert",
      i64,
      terms.reduce((sum, term) => same("OpIAdd", sum, term)),
    );
  }
  const narrow = narrowBuiltIn(name, shapedLike(type, i32));
  return elementOf(type).bits === 32 ? narrow : apply("OpUConvert", type, narrow);
}

/** The variable that holds a parameter. */
const blockOf = (parameter: Parameter): Parameter & { isBlock: true } => ({ ...parameter, isBlock: true });

function operationOf(operation: Operation): Expression {
  const { name, type, operands } = operation;
  const [base, element, ...indexes] = operands;
  if (name.endsWith("PtrAccessChain")) {
    const isBuffer = base?.kind === "address" && base.storage.isBuffer;
    return apply("OpAccessChain", type, ...(isBuffer ? [blockOf(base), word(0), element!] : [base!]), ...indexes);
  }
  if (name === "OpControlBarrier") return apply(name, type, base!, element!, word(localFence));
  if (contractible.has(name)) return { ...operation, decorations: ["NoContraction"] };
  return { ...operation, name: glslNames[name] ?? name };
}

/** A buffer is a storage block with one array, and an argument is a uniform block. */
export function inVulkanTerms(expression: Expression, program: Program): Expression {
  const { type } = expression;
  if ("isBlock" in expression) return expression;
  switch (expression.kind) {
    case "builtIn":
      return builtInOf(expression.name, type, program);
    case "operation":
      return operationOf(expression);
    case "argument":
      return apply("OpLoad", type, apply("OpAccessChain", pointer("Uniform", type), blockOf(expression), word(0)));
    case "address":
      return expression.storage.isBuffer
        ? apply("OpAccessChain", type, blockOf(expression), word(0), word(0))
        : expression;
    default:
      return expression;
  }
}

/** Also declares the blocks, whose bindings are in the order of the parameters. */
export function shaderHeading({ kernel, local }: Program, { declarations, kernelParameters }: ModuleParts): string[] {
  const { lines, decorations, interfaces } = declarations;
  [...kernelParameters].forEach(([id, { kind, type }], binding) => {
    const isBuffer = kind === "address";
    const space = isBuffer ? "StorageBuffer" : "Uniform";
    const held = declarations.type(isBuffer ? targetOf(type) : type);
    if (isBuffer) {
      lines.push(`${id}_array = OpTypeRuntimeArray ${held}`);
      decorations.push(`OpDecorate ${id}_array ArrayStride ${targetOf(type).bytes}`);
    }
    lines.push(
      `${id}_block = OpTypeStruct ${isBuffer ? `${id}_array` : held}`,
      `${id}_pointer = OpTypePointer ${space} ${id}_block`,
      `${id} = OpVariable ${id}_pointer ${space}`,
    );
    decorations.push(
      `OpDecorate ${id}_block Block`,
      `OpMemberDecorate ${id}_block 0 Offset 0`,
      `OpDecorate ${id} DescriptorSet 0`,
      `OpDecorate ${id} Binding ${binding}`,
    );
    interfaces.push(id);
  });
  const modes = floatControls.flatMap((mode) => [16, 32, 64].map((bits) => `${mode} ${bits}`));
  return [
    'OpExtension "SPV_KHR_8bit_storage"',
    '%std = OpExtInstImport "GLSL.std.450"',
    "OpMemoryModel Logical GLSL450",
    `OpEntryPoint GLCompute %fn${kernel.id} "main" ${interfaces.join(" ")}`,
    ...[`LocalSize ${local.join(" ")}`, ...modes].map((mode) => `OpExecutionMode %fn${kernel.id} ${mode}`),
  ];
}
