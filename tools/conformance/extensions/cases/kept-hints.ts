/** Hints that change no code: each must show in the IR, before and after optimization, and leave the values alone. */
import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";

const values = Uint32Array.of(0, 1, 7, 99);

/** It has a subject of every kind: `%xBuffer`, `%xAddress`, `%variable`, `%pair`, `%table`, `%helper` and `%k`. */
function kept(
  extension: string,
  capabilities: string,
  declarations: string,
  shown: readonly string[],
  body = "",
): ExtensionCase {
  return {
    name: extension,
    source: elementwiseText({
      extensions: [extension],
      capabilities: capabilities.split(" "),
      declarations: `${declarations}
        OpName %pair "pair"
        %pair = OpTypeStruct %u32 %u32
        %table = OpVariable %global_u32 CrossWorkgroup %u32_5
        %helper = OpFunction %u32 None %fn_u32_u32
        %given = OpFunctionParameter %u32
        %start = OpLabel
        %variable = OpVariable %private_pair Function
        %member = OpInBoundsAccessChain %private_u32 %variable %u32_1
        OpStore %member %given
        %back = OpLoad %u32 %member
        %five = OpLoad %u32 %table
        %sum = OpIAdd %u32 %back %five
        OpReturnValue %sum
        OpFunctionEnd`,
      inputs: { x: "u32" },
      outputs: { y: "u32" },
      body: body || "%y = OpFunctionCall %u32 %helper %x",
    }),
    translated: { has: shown },
    ir: { has: shown },
    launch: () => ({ global: [values.length], arguments: [input(values), output(values.map((value) => value + 5))] }),
  };
}

/** How the IR's text spells a hint's name and operands. */
function spelled(text: string): string {
  const item = (word: string): string => (/^\d+$/.test(word) ? `i64 ${word}` : `!"${word.replaceAll('"', "")}"`);
  return `${text.split(" ").map(item).join(", ")}}`;
}

const decorated = (
  suffix: string,
  capabilities: string,
  subject: string,
  decorations: readonly string[],
): ExtensionCase =>
  kept(
    `SPV_INTEL_${suffix}`,
    capabilities,
    decorations.map((text) => `OpDecorate ${subject} ${text}`).join("\n"),
    decorations.map(spelled),
  );

const modes = [
  "MaxWorkgroupSizeINTEL 64 1 1",
  "MaxWorkDimINTEL 1",
  "NoGlobalOffsetINTEL",
  "NumSIMDWorkitemsINTEL 4",
  "SchedulerTargetFmaxMhzINTEL 300",
  "StreamingInterfaceINTEL 1",
];

const assuming = (extension: string): ExtensionCase =>
  kept(
    extension,
    "ExpectAssumeKHR",
    "",
    [spelled("AssumeTrueKHR"), '"ExpectKHR", !"7"'],
    `
    %small = OpULessThan %bool %x %u32_100
    OpAssumeTrueKHR %small
    %likely = OpExpectKHR %u32 %x %u32_7
    %y = OpFunctionCall %u32 %helper %likely`,
  );

const token = (body: string): ExtensionCase =>
  kept(
    "SPV_INTEL_token_type",
    "TokenTypeINTEL",
    `%token = OpTypeTokenINTEL
    %blank = OpUndef %token
    %pass = OpFunction %token None %fn_token_token
    %passed = OpFunctionParameter %token
    %passing = OpLabel
    OpReturnValue %passed
    OpFunctionEnd`,
    ['"TypeTokenINTEL"'],
    `${body}\n%y = OpFunctionCall %u32 %helper %x`,
  );

export const cases: readonly ExtensionCase[] = [
  assuming("SPV_KHR_expect_assume"),
  assuming("SPV_INTEL_optimization_hints"),
  decorated("fpga_memory_attributes", "FPGAMemoryAttributesALTERA", "%variable", [
    "RegisterALTERA",
    'MemoryALTERA "MLAB"',
    "NumbanksALTERA 4",
    "BankwidthALTERA 8",
    "MaxPrivateCopiesALTERA 2",
    "SinglepumpALTERA",
    "DoublepumpALTERA",
    "MaxReplicatesALTERA 3",
    "SimpleDualPortALTERA",
    'MergeALTERA "key" "depth"',
    "BankBitsALTERA 4 3 2",
    "ForcePow2DepthALTERA 1",
    "StridesizeALTERA 4",
    "WordsizeALTERA 4",
    "TrueDualPortALTERA",
  ]),
  kept(
    "SPV_ALTERA_fpga_memory_attributes",
    "FPGAMemoryAttributesALTERA",
    "OpMemberDecorate %pair 1 NumbanksALTERA 2\nOpDecorate %table BankwidthALTERA 4",
    [spelled("member pair 1 NumbanksALTERA 2"), spelled("BankwidthALTERA 4")],
  ),
  decorated("fpga_memory_accesses", "FPGAMemoryAccessesALTERA", "%xAddress", [
    "BurstCoalesceALTERA",
    "CacheSizeALTERA 1024",
    "DontStaticallyCoalesceALTERA",
    "PrefetchALTERA 1",
  ]),
  decorated("fpga_buffer_location", "FPGABufferLocationALTERA", "%xBuffer", ["BufferLocationALTERA 3"]),
  decorated("fpga_cluster_attributes", "FPGAClusterAttributesV2ALTERA", "%helper", [
    "StallEnableALTERA",
    "StallFreeALTERA",
  ]),
  decorated("fpga_dsp_control", "FPGADSPControlALTERA", "%helper", ["MathOpDSPModeALTERA 1 0"]),
  decorated("fpga_invocation_pipelining_attributes", "FPGAInvocationPipeliningAttributesALTERA", "%k", [
    "InitiationIntervalALTERA 2",
    "MaxConcurrencyALTERA 8",
    "PipelineEnableALTERA 1",
  ]),
  decorated("fpga_argument_interfaces", "FPGAArgumentInterfacesALTERA", "%yBuffer", [
    "ConduitKernelArgumentALTERA",
    "RegisterMapKernelArgumentALTERA",
    "MMHostInterfaceAddressWidthALTERA 32",
    "MMHostInterfaceDataWidthALTERA 64",
    "MMHostInterfaceLatencyALTERA 1",
    "MMHostInterfaceReadWriteModeALTERA WriteOnly",
    "MMHostInterfaceMaxBurstALTERA 4",
    "MMHostInterfaceWaitRequestALTERA 1",
    "StableKernelArgumentALTERA",
  ]),
  decorated("fpga_latency_control", "FPGALatencyControlALTERA", "%yAddress", [
    "LatencyControlLabelALTERA 1",
    "LatencyControlConstraintALTERA 0 1 5",
  ]),
  decorated("global_variable_fpga_decorations", "GlobalVariableFPGADecorationsALTERA", "%table", [
    "InitModeALTERA InitOnDeviceResetALTERA",
    "ImplementInRegisterMapALTERA 1",
  ]),
  decorated("loop_fuse", "LoopFuseALTERA", "%helper", ["FuseLoopsInFunctionALTERA 3 1"]),
  decorated("runtime_aligned", "RuntimeAlignedAttributeALTERA", "%xBuffer", ["RuntimeAlignedINTEL 1"]),
  kept(
    "SPV_ALTERA_runtime_aligned",
    "RuntimeAlignedAttributeALTERA",
    "OpDecorate %xBuffer FuncParamAttr RuntimeAlignedALTERA",
    ["!parameter.hints", spelled("RuntimeAlignedALTERA")],
  ),
  kept(
    "SPV_INTEL_fpga_reg",
    "FPGARegALTERA",
    "",
    [spelled("FPGARegALTERA")],
    `
    %held = OpFPGARegALTERA %u32 %x
    %y = OpFunctionCall %u32 %helper %held`,
  ),
  kept(
    "SPV_INTEL_kernel_attributes",
    "KernelAttributesINTEL FPGAKernelAttributesINTEL",
    modes.map((text) => `OpExecutionMode %k ${text}`).join("\n"),
    modes.map(spelled),
  ),
  kept(
    "SPV_INTEL_fast_composite",
    "FastCompositeINTEL",
    "OpExecutionMode %k FastCompositeKernelINTEL\nOpDecorate %helper CallableFunctionINTEL",
    ["FastCompositeKernelINTEL", "CallableFunctionINTEL"],
  ),
  token("%made = OpFunctionCall %token %pass %blank"),
  {
    name: "a token in a select",
    source: token("%small = OpULessThan %bool %x %u32_3\n%either = OpSelect %token %small %blank %blank").source,
    refusal: /a token cannot be chosen/,
  },
];
