import { compile } from "@spv2gen/compiler";
import { loadProgram } from "@spv2gen/simulator";

export interface ShaderParts {
  readonly capabilities?: string;
  readonly decorations?: string;
  readonly declarations?: string;
  readonly functions?: string;
  readonly body: string;
  readonly size?: number;
}

const constants = Array.from({ length: 17 }, (_, value) => `%u${value} = OpConstant %u32 ${value}`).join("\n");

/** `%in` and `%out` are storage buffers of words at bindings 0 and 1, and `%id` is the invocation's. */
export function computeShader({
  capabilities = "",
  decorations = "",
  declarations = "",
  functions = "",
  body,
  size = 1,
}: ShaderParts) {
  return `; Version: 1.5
    OpCapability Shader
    ${capabilities}
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel ${capabilities.includes("PhysicalStorageBuffer") ? "PhysicalStorageBuffer64" : "Logical"} GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize ${size} 1 1
    OpDecorate %ids BuiltIn GlobalInvocationId
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    ${["in", "out"].map((name, binding) => `OpDecorate %${name} DescriptorSet 0\nOpDecorate %${name} Binding ${binding}`).join("\n")}
    ${decorations}
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %u32x3 = OpTypeVector %u32 3
    ${[2, 3, 4].map((length) => `%f32x${length} = OpTypeVector %f32 ${length}`).join("\n")}
    %fn = OpTypeFunction %void
    ${constants}
    %words = OpTypeRuntimeArray %u32
    %block = OpTypeStruct %words
    %pBlock = OpTypePointer StorageBuffer %block
    %pWord = OpTypePointer StorageBuffer %u32
    %pIds = OpTypePointer Input %u32x3
    %in = OpVariable %pBlock StorageBuffer
    %out = OpVariable %pBlock StorageBuffer
    %ids = OpVariable %pIds Input
    ${declarations}
    ${functions}
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %xyz = OpLoad %u32x3 %ids
    %id = OpCompositeExtract %u32 %xyz 0
    ${body}
    OpReturn
    OpFunctionEnd`;
}

export const read = (name: string, index: string) =>
  `%${name}At = OpAccessChain %pWord %in %u0 ${index}\n%${name} = OpLoad %u32 %${name}At`;
export const write = (name: string, index: string) =>
  `%${name}To = OpAccessChain %pWord %out %u0 ${index}\nOpStore %${name}To %${name}`;
export const readFloat = (name: string, index: number) =>
  `${read(`${name}Bits`, `%u${index}`)}\n%${name} = OpBitcast %f32 %${name}Bits`;

/** Writes the floats of a scalar or a composite, each named by its indices, from word 0 on. */
export const writeFloats = (name: string, paths: readonly string[]) =>
  paths
    .map((path, index) => {
      const element = path === "" ? `OpCopyObject %f32 %${name}` : `OpCompositeExtract %f32 %${name} ${path}`;
      return `%${name}_${index} = ${element}\n%w${index} = OpBitcast %u32 %${name}_${index}\n${write(`w${index}`, `%u${index}`)}`;
    })
    .join("\n");

export const buffer = (binding: number, data: ArrayBufferView, element = 0) =>
  ({ set: 0, binding, element, kind: "buffer", data }) as const;

export const load = (parts: ShaderParts, device = "bmg") =>
  loadProgram(compile(computeShader(parts), { device, verify: true }).output);
