import { CompileError } from "@spv2gen/stage";

export const preamble = `
  OpCapability Kernel
  OpCapability Addresses
  %std = OpExtInstImport "OpenCL.std"
  OpMemoryModel Physical64 OpenCL`;

export const types = `
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %ulong = OpTypeInt 64 0
  %fn = OpTypeFunction %void
  %one = OpConstant %uint 1`;

/** A module with a little of everything that the reader records or checks. */
export const rich = `${preamble}
  OpExtension "SPV_KHR_expect_assume"
  OpEntryPoint Kernel %main "größe" %variable
  OpExecutionMode %main LocalSize 8 4 2
  %file = OpString "k.cl"
  OpName %helper "helper"
  OpDecorate %variable LinkageAttributes "v" Export
  OpMemberDecorate %node 1 Offset 8
  OpDecorate %group Alignment 16
  %group = OpDecorationGroup
  OpGroupDecorate %group %variable
  OpGroupMemberDecorate %group %node 0
  ${types}
  %half = OpTypeFloat 16
  %big = OpConstant %ulong 0x100000002
  %third = OpConstant %half 0x1.554p-2
  %two = OpSpecConstantOp %uint IAdd %one %one
  OpTypeForwardPointer %link CrossWorkgroup
  %node = OpTypeStruct %link %uint
  %link = OpTypePointer CrossWorkgroup %node
  %variable = OpVariable %link CrossWorkgroup
  %takes = OpTypeFunction %void %link
  %main = OpFunction %void None %fn
  %entry = OpLabel
  OpLine %file 3 7
  %loaded = OpLoad %node %variable Volatile|Aligned 8
  %call = OpFunctionCall %void %helper %variable
  OpSwitch %big %exit 0x100000002 %case
  %case = OpLabel
  %most = OpExtInst %uint %std u_max %one %two
  OpBranch %exit
  %exit = OpLabel
  %phi = OpPhi %uint %one %entry %most %case
  OpReturn
  OpFunctionEnd
  %helper = OpFunction %void None %takes
  %parameter = OpFunctionParameter %link
  OpFunctionEnd`;

export const wordsOf = (bytes) => new Uint32Array(bytes.slice().buffer);
export const bytesOf = (words) => new Uint8Array(Uint32Array.from(words).buffer);

/** The diagnostic that `work` is refused with, or `undefined` if it succeeds. Any other error is thrown. */
export function refusalOf(work) {
  try {
    work();
    return undefined;
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics[0];
    throw error;
  }
}
