/** SPIR-V that is as large, as deep or as explosive as it is asked to be. */
import { assemble } from "@spv2gen/reader";
import { kernelCapabilities, moduleText } from "../../../packages/translator/test/module-text.ts";

export const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

export const binaryOf = (fragment: string): Uint8Array => assemble(moduleText(fragment, kernelCapabilities));

/** A kernel with the pointer `%NAME_p`, which holds `%NAME_x`. */
export const kernel = (name: string, body: string): string => `
  OpEntryPoint Kernel %${name} "${name}"
  %${name} = OpFunction %void None %fn_void_global_u32
  %${name}_p = OpFunctionParameter %global_u32
  %${name}_entry = OpLabel
  %${name}_x = OpLoad %u32 %${name}_p
  ${body}
  OpReturn
  OpFunctionEnd`;

/** A kernel that uses a private variable of `%type`. */
export const withVariable = (types: string, use = "%v0 = OpBitcast %private_u32 %v"): Uint8Array =>
  binaryOf(`${types}
    ${kernel("k", `%v = OpVariable %private_type Function\n${use}`)}`);

/** Each function calls the one before it `calls` times. */
export function callTower(depth: number, calls: number, control: string, kernels = 1): Uint8Array {
  const step = (level: number, call: number): string => {
    const operand = call === 0 ? `%a${level}` : `%r${level}_${call - 1}`;
    return level === 0
      ? `%m${call} = OpIMul %u32 ${operand} ${operand}\n%r0_${call} = OpIAdd %u32 %m${call} %u32_1`
      : `%r${level}_${call} = OpFunctionCall %u32 %level${level - 1} ${operand}`;
  };
  const functions = lines(
    depth,
    (level) => `%level${level} = OpFunction %u32 ${control} %fn_u32_u32
      %a${level} = OpFunctionParameter %u32
      %b${level} = OpLabel
      ${lines(calls, (call) => step(level, call))}
      OpReturnValue %r${level}_${calls - 1}
      OpFunctionEnd`,
  );
  const caller = (k: number): string =>
    kernel(`k${k}`, `%y${k} = OpFunctionCall %u32 %level${depth - 1} %k${k}_x\nOpStore %k${k}_p %y${k}`);
  return binaryOf(`${functions}\n${lines(kernels, caller)}`);
}

/** Loops within loops, each of `trips` turns. */
export function loopNest(depth: number, trips: string, control: string): Uint8Array {
  const open = (level: number): string => `OpBranch %head${level}
    %head${level} = OpLabel
    %i${level} = OpPhi %u32 %u32_0 ${level === 0 ? "%k_entry" : `%body${level - 1}`} %next${level} %latch${level}
    OpLoopMerge %exit${level} %latch${level} ${control}
    OpBranch %body${level}
    %body${level} = OpLabel`;
  const close = (level: number): string => `OpBranch %latch${level}
    %latch${level} = OpLabel
    OpStore %k_p %i${level} Volatile
    %next${level} = OpIAdd %u32 %i${level} %u32_1
    %more${level} = OpULessThan %bool %next${level} ${trips}
    OpBranchConditional %more${level} %head${level} %exit${level}
    %exit${level} = OpLabel`;
  return binaryOf(kernel("k", `${lines(depth, open)}\n${lines(depth, (level) => close(depth - 1 - level))}`));
}

/** Branches within branches. */
export function branchNest(depth: number): Uint8Array {
  const open = (level: number): string => `%x${level} = OpLoad %u32 %k_p Volatile
    %c${level} = OpULessThan %bool %x${level} %k_x
    OpBranchConditional %c${level} %then${level} %end${level}
    %then${level} = OpLabel`;
  const close = (level: number): string => `OpBranch %end${level}\n%end${level} = OpLabel\nOpStore %k_p %k_x Volatile`;
  return binaryOf(kernel("k", `${lines(depth, open)}\n${lines(depth, (level) => close(depth - 1 - level))}`));
}

/** `%tN` holds two of `%t(N-1)`, and so does the constant `%cN`. */
export const doubledConstants = (depth: number): string =>
  `%t0 = OpTypeStruct %u32\n%c0 = OpConstantComposite %t0 %u32_1\n${lines(
    depth,
    (n) => `%t${n + 1} = OpTypeStruct %t${n} %t${n}\n%c${n + 1} = OpConstantComposite %t${n + 1} %c${n} %c${n}`,
  )}`;

/** A chain of sums that no pass can shorten. */
export const sums = (name: string, count: number): string =>
  `%${name}_0 = OpIMul %u32 %${name}_x %${name}_x\n${lines(
    count,
    (n) =>
      `%${name}_${n + 1} = ${n % 2 === 0 ? "OpIAdd" : "OpBitwiseXor"} %u32 %${name}_${n} %${name}_${n % 3 === 0 ? "x" : 0}`,
  )}\nOpStore %${name}_p %${name}_${count}`;
