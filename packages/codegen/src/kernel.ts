import type { LoweredKernel } from "@spv2gen/genisa";
import { type Hint, HintName, findHint, hintsOf, isHint, wholeFunction } from "@spv2gen/ir";
import { type Kernel, type SourceModule, decode, estimateCycles } from "@spv2gen/machine";
import { emitUnit } from "./emit/unit-code.ts";
import { describeArgument } from "./payload.ts";
import { type ModuleContext, allocateUnit, registersFor } from "./unit.ts";
import { extended } from "@spv2gen/stage";

export interface KernelStatistics {
  readonly name: string;
  readonly simdWidth: number;
  /** The size of the register file that the kernel asks for. */
  readonly registers: number;
  /** The most registers that its values would fill at once. */
  readonly peakPressure: number;
  /** For each hardware thread. */
  readonly spillBytes: number;
  readonly instructions: number;
  readonly messages: number;
  readonly codeBytes: number;
  /** For one thread that runs each instruction once. It is there if the `estimateCycles` option asks for it. */
  readonly estimatedCycles?: number;
}

function sourceModule([, name, line, macros, includePath, isDeclaration, holdsKernel]: Hint): SourceModule {
  return {
    name: String(name),
    line: Number(line) >>> 0,
    macros: String(macros),
    includePath: String(includePath),
    isDeclaration: isDeclaration === 1,
    holdsKernel: holdsKernel === 1,
  };
}

/** `index` is the kernel's in `Module.functions`. */
export function generateKernel(
  lowered: LoweredKernel,
  index: number,
  context: ModuleContext,
): [Kernel, KernelStatistics] {
  const { device } = context;
  const { name } = lowered.func;
  const info = lowered.func.kernel!;
  const hints = hintsOf(lowered.func, wholeFunction);
  const wantedRegisters =
    Number(findHint(hints, HintName.MaximumRegisters)?.[1]) ||
    context.registersByName?.findLast(([text]) => name.includes(text))?.[1];
  const unit = allocateUnit(extended(lowered, { name, info, roots: [index], wantedRegisters }), context);
  const { plan, payload, demand } = unit;
  const { code, secondEntryOffset, localIdBytes, spillBytes, scratchBytes, bufferBytes, instructions, messages } =
    emitUnit(unit, context);
  const { frame } = unit.needs;
  const thread = frame && extended(frame.describe(plan.lanes), { dispatchStart: plan.inlineData });
  const kernel: Kernel = {
    name,
    localMemoryBytes: lowered.localBytes,
    scratchBytes,
    privateBytes: bufferBytes,
    requiredGroupSize: info.requiredGroupSize,
    requiredSubgroupSize: info.requiredSubgroupSize,
    walkOrder: [0, 1, 2],
    inlineDataBytes: payload.totalBytes > 0 && !frame ? device.inlineDataBytes : 0,
    secondEntryOffset,
    localIdBytes,
    usesGlobalAtomics: unit.needs.usesGlobalAtomics,
    usesPrintf: payload.rows.some(({ kind }) => kind === "printf_buffer"),
    usesSampling: unit.needs.usesSampling,
    usesImageFence: unit.needs.usesImageFence,
    readsBindlessImages: unit.needs.readsBindlessImages,
    usesSystolicArray: unit.needs.usesSystolicArray,
    needsUnfusedThreads: unit.needs.needsUnfusedThreads,
    inlineSamplers: unit.needs.payload.bindings.inlineSamplers(),
    payload: frame ? [] : payload.rows,
    ...code,
    ...(info.shader && {
      shader: { stage: info.shader.stage, resources: info.shader.resources, ...info.shader.layout!, ...thread },
    }),
    ...(context.lineTable && { modules: hints.filter((hint) => isHint(hint, HintName.DebugModule)).map(sourceModule) }),
    argumentInfo: info.arguments.map(describeArgument),
  };
  const peakPressure = registersFor(demand, plan, device);
  const sizes = { peakPressure, spillBytes, instructions, messages, codeBytes: code.code.length };
  const timing = context.estimateCycles
    ? { estimatedCycles: estimateCycles(decode(code.code.subarray(secondEntryOffset), device), device) }
    : {};
  return [kernel, { name, simdWidth: plan.lanes, registers: plan.registerCount, ...sizes, ...timing }];
}
