/** Generators for the cases of inline assembly. */
import type { Device } from "@spv2gen/machine";

export const lanes = 16;

export const assemblyKernel = {
  extensions: ["SPV_INTEL_inline_assembly"],
  capabilities: ["AsmINTEL"],
  subgroupSize: lanes,
};

export const asmTarget = '%target = OpAsmTargetINTEL "spir64-unknown-unknown"';

/** Declares `%NAME`. `types` are those of the result and the operands. */
export const asm = (name: string, types: string, constraints: string, text: string): string => `
  %${name}Type = OpTypeFunction ${types.replaceAll(/\w+/g, "%$&")}
  %${name} = OpAsmINTEL %${types.split(" ")[0]} %${name}Type %target "${text}" "${constraints}"`;

/** The row and column of a variable's element. */
export const at = ({ registerBytes }: Device, index: number, bytes = 4): string =>
  `(${Math.floor((index * bytes) / registerBytes)},${index % (registerBytes / bytes)})`;
