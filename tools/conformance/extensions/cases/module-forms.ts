/** Long composites and function variants, which change how a module is written and not what it computes. */
import type { Device } from "@spv2gen/machine";
import { type ExtensionCase, output, scalar } from "../case.ts";
import { kernelText } from "../kernel-text.ts";

const numbers = (first: number, count: number): string =>
  Array.from({ length: count }, (_, index) => `%u32_${(first + index) % 251}`).join(" ");

/** Each list has `own` operands in its first instruction, then two continuations of `more`. */
function longComposites(name: string, own: number, more: number): ExtensionCase {
  const length = own + 2 * more;
  const continued = (head: string, tail: string, part: (first: number, count: number) => string): string =>
    [
      `${head} ${part(0, own)}`,
      ...[own, own + more].map((first) => `Op${tail}ContinuedINTEL ${part(first, more)}`),
    ].join("\n");
  const last = (length - 1) % 251;
  return {
    name,
    source: () =>
      kernelText({
        extensions: ["SPV_INTEL_long_composites"],
        capabilities: ["LongCompositesINTEL"],
        // The ids declare themselves before the first line that uses them, which must not part an instruction from the next.
        declarations: `${Array.from({ length: 251 }, (_, index) => `%u32_${index} = OpConstant %u32 ${index}`).join("\n")}
          %array = OpTypeArray %u32 %u32_${length}
          ${continued("%record = OpTypeStruct", "TypeStruct", (_, count) => "%u32 ".repeat(count))}
          ${continued("%members = OpConstantComposite %record", "ConstantComposite", numbers)}
          ${continued("%elements = OpSpecConstantComposite %array", "SpecConstantComposite", numbers)}
          %table = OpVariable %constant_array UniformConstant %elements`,
        parameters: { out: "global_u32x4", index: "u32" },
        body: `%place = OpInBoundsAccessChain %constant_u32 %table %index
          %a = OpLoad %u32 %place
          %b = OpCompositeExtract %u32 %members ${length - 1}
          ${continued("%built = OpCompositeConstruct %record", "CompositeConstruct", (first, count) => `${numbers(first, count - 1)} %index`)}
          %c = OpCompositeExtract %u32 %built ${length - 1}
          %d = OpCompositeExtract %u32 %built ${own}
          %all = OpCompositeConstruct %u32x4 %a %b %c %d
          OpStore %out %all`,
      }),
    launch: () => ({
      global: [1],
      arguments: [output(Uint32Array.of(last, last, length - 1, own % 251)), scalar(Uint32Array.of(length - 1))],
    }),
  };
}

/** From the device registry. */
const architectures: Readonly<Record<string, number>> = {
  skl: 2,
  tgllp: 12,
  dg2: 18,
  pvc: 21,
  mtl: 23,
  bmg: 26,
  "lnl-m": 27,
  ptl: 28,
};
const [equal, lessThan, atLeast] = [170, 176, 174];

const giving = (id: string, condition: string, value: string): string => `
  OpDecorate %${id} ConditionalINTEL %${condition}
  OpName %${id} "variant"
  %${id} = OpFunction %u32 None %fn_u32
  %${id}Start = OpLabel
  ${value}
  OpFunctionEnd`;

/** A variant that is dropped uses an extension that is unknown, and a type that is refused. */
const variants = (device: Device): string =>
  kernelText({
    extensions: ["SPV_INTEL_function_variants"],
    capabilities: ["SpecConditionalINTEL", "FunctionVariantsINTEL"],
    declarations: `OpConditionalCapabilityINTEL %isOld ExpectAssumeKHR
      OpConditionalExtensionINTEL %isOld "SPV_KHR_expect_assume"
      OpConditionalExtensionINTEL %isCpu "SPV_ACME_unknown"
      OpConditionalEntryPointINTEL %isCpu Kernel %onCpu "k"
      OpConditionalEntryPointINTEL %chosen Kernel %extra "extra"
      OpExecutionMode %onCpu LocalSize 1 1 1
      OpDecorate %chosen SpecId 0
      OpDecorate %onCpu ConditionalINTEL %isCpu
      OpDecorate %odd ConditionalINTEL %isCpu
      OpDecorate %old ConditionalINTEL %isOld
      OpDecorate %new ConditionalINTEL %isNew
      OpDeviceRegistryVersion 0
      %isCpu = OpSpecConstantTargetINTEL %bool 4 11
      %isOld = OpSpecConstantArchitectureINTEL %bool 2 1 ${lessThan} 21
      %isNew = OpSpecConstantOp %bool LogicalNot %isOld
      %isThis = OpSpecConstantArchitectureINTEL %bool 2 1 ${equal} ${architectures[device.name]}
      %isOther = OpSpecConstantArchitectureINTEL %bool 2 3 ${atLeast} 0
      %hasImages = OpSpecConstantCapabilitiesINTEL %bool Kernel ImageBasic ExpectAssumeKHR
      %hasPipes = OpSpecConstantCapabilitiesINTEL %bool Kernel Pipes
      %chosen = OpSpecConstantTrue %bool
      %odd = OpTypeMatrix %f32x4 4
      ${giving("forOld", "isOld", "%likely = OpExpectKHR %u32 %u32_1 %u32_1\nOpReturnValue %likely")}
      ${giving("forNew", "isNew", "OpReturnValue %u32_2")}
      %onCpu = OpFunction %void None %fn_void
      %cpuStart = OpLabel
      %matrix = OpUndef %odd
      OpReturn
      OpFunctionEnd
      %extra = OpFunction %void None %fn_void
      %extraStart = OpLabel
      OpReturn
      OpFunctionEnd`,
    parameters: { out: "global_u32", facts: "global_u32x4" },
    body: `%old = OpFunctionCall %u32 %forOld
      %new = OpFunctionCall %u32 %forNew
      %result = OpConditionalCopyObjectINTEL %u32 %isOld %old %isNew %new
      OpStore %out %result
      %known = OpCompositeConstruct %boolx4 %isThis %isOther %hasImages %hasPipes
      %ones = OpCompositeConstruct %u32x4 %u32_1 %u32_1 %u32_1 %u32_1
      %zeros = OpISub %u32x4 %ones %ones
      %numbers = OpSelect %u32x4 %known %ones %zeros
      OpStore %facts %numbers`,
  });

export const cases: readonly ExtensionCase[] = [
  longComposites("continued composites", 3, 2),
  { ...longComposites("composites past the word limit", 65_532, 2_000), slow: true },
  {
    name: "function variants",
    source: variants,
    hardware: ({ name }) => architectures[name]! >= 21,
    translated: { has: ["@extra"] },
    launch: ({ name, hasImages }) => ({
      kernel: "k",
      global: [1],
      arguments: [
        output(Uint32Array.of(architectures[name]! < 21 ? 1 : 2)),
        output(Uint32Array.of(1, 0, Number(hasImages), 0)),
      ],
    }),
  },
  {
    name: "a variant chosen by an option",
    source: variants,
    options: { specialization: { 0: "false" } },
    translated: { lacks: ["@extra"] },
  },
  {
    name: "two variants that both hold",
    source: (device) => variants(device).replace("%isOld %old %isNew %new", "%chosen %u32_1 %isThis %u32_2"),
    refusal: /2 conditions hold/,
  },
  {
    name: "a use of a variant that is dropped",
    source: (device) => variants(device).replace("OpStore %out %result", "OpStore %out %old\nOpStore %out %new"),
    refusal: /once the variants are chosen, the id is never defined/,
  },
];
