import { scalarTypes } from "../scalars.ts";
import type { Precision } from "./inputs.ts";
import type { Subject } from "./subjects.ts";

/** SPIR-V text of `sweep(returned, stored, first, second, third)`, which applies a subject to one element of each buffer. */
export function kernelText({ instruction, second, hasThird, stores, returns }: Subject, precision: Precision): string {
  const buffers = { returned: returns, stored: stores, first: undefined, second, third: undefined };
  const typed = Object.entries(buffers).map(([name, type]) => [name, type ?? "float"] as const);
  const operands = ["%x", second && "%y", hasThird && "%z", stores && "%stored_at"].filter(Boolean).join(" ");
  const result = `%${returns ?? "float"}`;
  const operation = instruction.startsWith("Op")
    ? `${instruction} ${result}`
    : `OpExtInst ${result} %std ${instruction}`;
  return `
    ${["Addresses", "Kernel", "Int64", "Float16", "Float64"].map((name) => `OpCapability ${name}`).join("\n")}
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %sweep "sweep" %ids
    OpDecorate %ids BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %size = OpTypeInt 64 0
    %float = OpTypeFloat ${scalarTypes[precision]!.bytes * 8}
    %sizes = OpTypeVector %size 3
    %input = OpTypePointer Input %sizes
    %to_float = OpTypePointer CrossWorkgroup %float
    %to_int = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void ${typed.map(([, type]) => `%to_${type}`).join(" ")}
    %ids = OpVariable %input Input
    %sweep = OpFunction %void None %signature
    ${typed.map(([name, type]) => `%${name} = OpFunctionParameter %to_${type}`).join("\n")}
    %entry = OpLabel
    %all = OpLoad %sizes %ids
    %id = OpCompositeExtract %size %all 0
    ${typed.map(([name, type]) => `%${name}_at = OpInBoundsPtrAccessChain %to_${type} %${name} %id`).join("\n")}
    %x = OpLoad %float %first_at
    %y = OpLoad %${second ?? "float"} %second_at
    %z = OpLoad %float %third_at
    %result = ${operation} ${operands}
    OpStore %returned_at %result
    OpReturn
    OpFunctionEnd`;
}
