/** Kernels that grow in one direction, as SPIR-V text. They compute on loaded data, so that nothing folds away. */

export interface Shape {
  /** The search for a size that takes long enough starts here. */
  readonly smallest: number;
  /** If this is set, the search adds rounds of work, and leaves the size alone. */
  readonly growsByRounds?: boolean;
  readonly text: (size: number, rounds: number) => string;
}

const each = (count: number, line: (index: number) => string, separator = "\n"): string =>
  Array.from({ length: count }, (_, index) => line(index)).join(separator);

/** `%cN` is the constant N. */
function moduleOf(kernels: number, functions: string): string {
  const constants = new Set(functions.match(/%c\d+\b/g));
  return `; Version: 1.0
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    ${each(kernels, (kernel) => `OpEntryPoint Kernel %k${kernel} "k${kernel}" %ids`)}
    OpDecorate %ids BuiltIn GlobalInvocationId
    OpDecorate %ids Constant
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %long3 = OpTypeVector %long 3
    %idsPointer = OpTypePointer Input %long3
    %pointer = OpTypePointer CrossWorkgroup %int
    %kernelType = OpTypeFunction %void %pointer
    %functionType = OpTypeFunction %int %int
    ${[...constants].map((name) => `${name} = OpConstant %int ${name.slice(2)}`).join("\n")}
    %ids = OpVariable %idsPointer Input
    ${functions}`;
}

/** The body starts in block `%entryK` with the work-item's element `%xK`, loaded from `%atK`, and defines `%resultK`. */
function kernelOf(body: string, k = 0): string {
  return `%k${k} = OpFunction %void None %kernelType
    %buffer${k} = OpFunctionParameter %pointer
    %entry${k} = OpLabel
    %ids${k} = OpLoad %long3 %ids
    %id${k} = OpCompositeExtract %long %ids${k} 0
    %at${k} = OpInBoundsPtrAccessChain %pointer %buffer${k} %id${k}
    %x${k} = OpLoad %int %at${k} Aligned 4
    ${body}
    OpStore %at${k} %result${k} Aligned 4
    OpReturn
    OpFunctionEnd`;
}

const oneKernel = (body: string): string => moduleOf(1, kernelOf(body));

/** A few instructions that differ with the seed. */
const mix = (to: string, from: string, seed: number): string => `${to}_product = OpIMul %int ${from} %c${2 * seed + 3}
  ${to}_high = OpShiftRightLogical %int ${to}_product %c${1 + (seed % 31)}
  ${to}_mixed = OpBitwiseXor %int ${to}_product ${to}_high
  ${to} = OpIAdd %int ${to}_mixed ${from}`;

/** One loop that carries every value, and updates each in every round. */
function liveValues(size: number, rounds: number): string {
  const update = (round: number, i: number): string =>
    `%m${round}_${i} = OpIMul %int %v${round}_${i} %v${round}_${(i + 1) % size}
    %v${round + 1}_${i} = OpIAdd %int %m${round}_${i} %count`;
  const pointerTo = (i: number): string => `%p${i} = OpInBoundsPtrAccessChain %pointer %at0 %c${64 * (i + 1)}`;
  return oneKernel(`${each(size, (i) => `${pointerTo(i)}\n%first${i} = OpLoad %int %p${i} Aligned 4`)}
    OpBranch %loop
    %loop = OpLabel
    %count = OpPhi %int %c0 %entry0 %result0 %loop
    ${each(size, (i) => `%v0_${i} = OpPhi %int %first${i} %entry0 %v${rounds}_${i} %loop`)}
    ${each(rounds, (round) => each(size, (i) => update(round, i)))}
    %result0 = OpIAdd %int %count %c1
    %again = OpULessThan %bool %result0 %x0
    OpBranchConditional %again %loop %exit
    %exit = OpLabel
    ${each(size, (i) => `OpStore %p${i} %v${rounds}_${i} Aligned 4`)}`);
}

/** A chain of divergent conditionals, of two blocks each. Their stores keep them branches. */
function blocks(size: number): string {
  const conditional = (i: number): string => {
    const [value, block] = i === 0 ? ["%x0", "%entry0"] : [`%v${i - 1}`, `%join${i - 1}`];
    return `%bit${i} = OpBitwiseAnd %int ${value} %c${1 << (i % 16)}
      %test${i} = OpIEqual %bool %bit${i} %c0
      OpBranchConditional %test${i} %then${i} %join${i}
      %then${i} = OpLabel
      ${mix(`%t${i}`, value, i)}
      OpStore %at0 %t${i} Aligned 4
      OpBranch %join${i}
      %join${i} = OpLabel
      %v${i} = OpPhi %int ${value} ${block} %t${i} %then${i}`;
  };
  const count = Math.ceil(size / 2);
  return oneKernel(`${each(count, conditional)}\n%result0 = OpIAdd %int %v${count - 1} %c1`);
}

/** Each loop has its own counter, which is live in all the loops within it. */
function loopDepth(size: number): string {
  const head = (i: number): string => {
    const [value, block] = i === 0 ? ["%x0", "%entry0"] : [`%in${i - 1}`, `%head${i - 1}`];
    return `OpBranch %head${i}
      %head${i} = OpLabel
      %count${i} = OpPhi %int %c0 ${block} %next${i} %latch${i}
      %in${i} = OpPhi %int ${value} ${block} %out${i} %latch${i}`;
  };
  const latch = (i: number): string => `%latch${i} = OpLabel
    %sum${i} = OpIAdd %int ${i === size - 1 ? `%in${i}` : `%out${i + 1}`} %count${i}
    ${mix(`%out${i}`, `%sum${i}`, i)}
    %next${i} = OpIAdd %int %count${i} %c1
    %again${i} = OpULessThan %bool %next${i} %x0
    OpBranchConditional %again${i} %head${i} ${i === 0 ? "%exit" : `%latch${i - 1}`}`;
  return oneKernel(`${each(size, head)}
    OpBranch %latch${size - 1}
    ${each(size, (i) => latch(size - 1 - i))}
    %exit = OpLabel
    %result0 = OpIAdd %int %out0 %c1`);
}

/** Each function computes before and after it calls the next. */
function callDepth(size: number): string {
  const func = (i: number): string => `%f${i} = OpFunction %int None %functionType
    %argument${i} = OpFunctionParameter %int
    %start${i} = OpLabel
    ${mix(`%before${i}`, `%argument${i}`, i)}
    %inner${i} = ${i === size - 1 ? "OpNot %int" : `OpFunctionCall %int %f${i + 1}`} %before${i}
    ${mix(`%after${i}`, `%inner${i}`, i)}
    OpReturnValue %after${i}
    OpFunctionEnd`;
  return moduleOf(1, `${each(size, func)}\n${kernelOf("%result0 = OpFunctionCall %int %f0 %x0")}`);
}

/** One divergent switch, whose cases meet in one phi. */
function switchCases(size: number): string {
  const body = (i: number): string => `%case${i} = OpLabel
    ${mix(`%a${i}`, "%x0", i)}
    ${mix(`%b${i}`, `%a${i}`, i + 1)}
    OpBranch %join`;
  return oneKernel(`OpSwitch %x0 %join ${each(size, (i) => `${3 * i} %case${i}`, " ")}
    ${each(size, body)}
    %join = OpLabel
    %result0 = OpPhi %int %c0 %entry0 ${each(size, (i) => `%b${i} %case${i}`, " ")}`);
}

function kernels(size: number): string {
  const kernel = (k: number): string => kernelOf(mix(`%result${k}`, `%x${k}`, k), k);
  return moduleOf(size, each(size, kernel));
}

export const shapes: Readonly<Record<string, Shape>> = {
  "live values": { smallest: 2000, growsByRounds: true, text: liveValues },
  blocks: { smallest: 1000, text: blocks },
  "loop depth": { smallest: 100, text: loopDepth },
  "call depth": { smallest: 500, text: callDepth },
  "switch cases": { smallest: 400, text: switchCases },
  kernels: { smallest: 100, text: kernels },
};

export const emptyKernel: string = `; Version: 1.0
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %empty "empty"
  %void = OpTypeVoid
  %type = OpTypeFunction %void
  %empty = OpFunction %void None %type
  %entry = OpLabel
  OpReturn
  OpFunctionEnd`;
