import type { LoweredKernel } from "@spv2gen/genisa";
import {
  type Device,
  type Kernel,
  Opcode,
  RelocationKind,
  assemble,
  checkCode,
  immediatePosition,
} from "@spv2gen/machine";
import { InternalError } from "@spv2gen/stage";
import { type LiveRoutine, findLifetimes } from "./allocate/lifetimes.ts";
import { type AllocatedRoutine, allocate } from "./allocate/scan.ts";
import { findCalls } from "./call-graph.ts";
import { checkAllocation } from "./check/allocation.ts";
import { type AllocatedKernel, emitKernel } from "./emit/kernel-code.ts";
import type { Flow } from "./flow/flow.ts";
import { Payload, describeArgument } from "./payload.ts";
import { planRegisters } from "./register-plan.ts";
import { select } from "./select/select.ts";
import type { KernelNeeds } from "./select/selector.ts";

export interface CodegenOptions {
  /** Use this SIMD width, in place of the one that demand would choose. A kernel's required size comes first. */
  readonly simd?: number;
  /** Allocate as if only this many registers were free, to exercise spilling. */
  readonly registerBudget?: number;
}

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
}

/** What the kernels of one module share. */
export interface ModuleContext extends CodegenOptions {
  readonly device: Device;
  readonly verify: boolean;
  readonly symbolNames: readonly string[];
  /** By index into `Module.functions`. */
  readonly flowOf: (index: number) => Flow;
}

export function generateKernel(lowered: LoweredKernel, flow: Flow, context: ModuleContext): [Kernel, KernelStatistics] {
  const { device } = context;
  const { name, kernel: info } = lowered.func;
  const allocated = allocateKernel(lowered, flow, context);
  const { plan, needs, payload } = allocated;
  const { instructions, secondEntry, addressUses, localIdBytes, spillBytes, scratchBytes } = emitKernel(allocated);
  const problems = context.verify ? checkCode(instructions, device, plan.registerCount) : [];
  if (problems.length > 0) throw new InternalError(`illegal code in ${name}:\n${problems.slice(0, 10).join("\n")}`);
  const { code, offsets } = assemble(instructions, device, secondEntry);
  const kernel: Kernel = {
    name,
    code,
    simdWidth: plan.lanes,
    registerCount: plan.registerCount,
    barrierCount: Number(needs.usesBarrier),
    localMemoryBytes: lowered.localBytes,
    scratchBytes,
    privateBytes: lowered.privateMemory === "global" ? lowered.privateBytesPerLane * plan.lanes : 0,
    requiredGroupSize: info!.requiredGroupSize,
    requiredSubgroupSize: info!.requiredSubgroupSize,
    walkOrder: [0, 1, 2],
    inlineDataBytes: payload.totalBytes > 0 ? device.inlineDataBytes : 0,
    secondEntryOffset: offsets[secondEntry] ?? 0,
    localIdBytes,
    usesGlobalAtomics: needs.usesGlobalAtomics,
    payload: payload.rows,
    argumentInfo: info!.arguments.map(describeArgument),
    relocations: addressUses.map(({ index, global, isHigh }) => ({
      offset: offsets[index]! + immediatePosition(device),
      kind: isHigh ? RelocationKind.AddressHigh : RelocationKind.AddressLow,
      symbol: context.symbolNames[global]!,
    })),
  };
  const { demand } = allocated.routines[0]!;
  const statistics: KernelStatistics = {
    name,
    simdWidth: plan.lanes,
    registers: plan.registerCount,
    peakPressure: demand.lanes * plan.unitRegisters + Math.ceil((demand.scalars * 4) / device.registerBytes),
    spillBytes,
    instructions: instructions.length,
    messages: instructions.reduce((count, { opcode }) => count + Number(opcode === Opcode.Send), 0),
    codeBytes: code.length,
  };
  return [kernel, statistics];
}

function allocateKernel(lowered: LoweredKernel, flow: Flow, context: ModuleContext): AllocatedKernel {
  const { device, simd, registerBudget } = context;
  const { func, widestSimd } = lowered;
  const info = func.kernel!;
  const needs: KernelNeeds = {
    device,
    payload: new Payload(info),
    callees: [],
    passedUnits: 0,
    usesFloats: false,
    usesBarrier: false,
    usesGlobalAtomics: false,
  };
  const selected = [select(flow, needs)];
  for (const callee of needs.callees) selected.push(select(context.flowOf(callee), needs));
  const calls = findCalls(selected);

  const live: LiveRoutine[] = [];
  for (const routine of calls.order)
    live[routine] = findLifetimes(selected[routine]!, (callee) => live[callee]?.demand);
  const payload = needs.payload.lay();
  const { passedUnits } = needs;
  const plan = planRegisters({
    device,
    name: func.name,
    info,
    payload,
    passedUnits,
    demand: live[0]!.demand,
    widestSimd,
    simd,
    registerBudget,
  });

  const routines: AllocatedRoutine[] = [];
  for (const routine of calls.order)
    routines[routine] = allocate(live[routine]!, plan.capacity, (callee) => routines[callee]?.clobbers);
  if (context.verify) for (const routine of routines) checkAllocation(routine, (callee) => routines[callee]!.clobbers);
  return { lowered, needs, payload, plan, calls, routines };
}
