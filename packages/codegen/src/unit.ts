/** A unit is code with one SIMD width and one register plan: a kernel or a library's exports, and all that they call. */
import { type LoweredKernel, linearIdsAttribute } from "@spv2gen/genisa";
import { type KernelInfo, SystemValue } from "@spv2gen/ir";
import { type Device, cacheLineBytes } from "@spv2gen/machine";
import { type SourceLine, alignUp, extended } from "@spv2gen/stage";
import { type Demand, LiveRoutine } from "./allocate/lifetimes.ts";
import { type AllocatedRoutine, allocate } from "./allocate/scan.ts";
import { mostSpillBytes, recursiveSpillBytes } from "./allocate/spill-slots.ts";
import { type CallGraph, findCalls } from "./call-graph.ts";
import { checkAllocation } from "./check/allocation.ts";
import { spillBufferUnits } from "./emit/spill-buffer.ts";
import type { Flow } from "./flow/flow.ts";
import { Payload, type PayloadLayout } from "./payload.ts";
import { type RegisterPlan, mostLanes, planFlags, planRegisters } from "./register-plan.ts";
import { hoistLoads } from "./schedule.ts";
import { type Routine, select } from "./select/select.ts";
import type { KernelNeeds } from "./select/selector.ts";
import { frameFor } from "./shaders/frame.ts";
import { StagingNeeds } from "./virtual/message-lanes.ts";

export interface CodegenOptions {
  /** Use this SIMD width, in place of the one that demand would choose. A kernel's required size comes first. */
  readonly simd?: number;
  /** Use the register file whose size is nearest to this. A kernel's own hint comes first. */
  readonly registers?: number;
  /** `registers` for the kernels whose names contain a text. The last that matches counts. */
  readonly registersByName?: readonly (readonly [text: string, registers: number])[];
  /** Allocate as if only this many registers were free, to exercise spilling. */
  readonly registerBudget?: number;
  /** Record the source position of each instruction. The code stays the same. */
  readonly lineTable?: boolean;
  /** Add `estimatedCycles` to each kernel's statistics. The code stays the same. */
  readonly estimateCycles?: boolean;
  /** Called for each kernel, with a point for each step of its own code, before scheduling and spilling. */
  readonly onPressure?: (kernel: string, points: readonly PressurePoint[]) => void;
}

export interface PressurePoint {
  /** What the live values would fill. */
  readonly registers: number;
  readonly source: SourceLine | undefined;
}

/** What the units of one module share. */
export interface ModuleContext extends CodegenOptions {
  readonly device: Device;
  readonly verify: boolean;
  readonly symbolNames: readonly string[];
  readonly sourceLines: readonly SourceLine[];
  /** By index into `Module.functions`. */
  readonly flowOf: (index: number) => Flow;
}

export interface Unit extends Omit<LoweredKernel, "func"> {
  readonly name: string;
  readonly info: KernelInfo;
  /** Indices into `Module.functions`. */
  readonly roots: readonly number[];
  /** The size of register file that a hint asks for. */
  readonly wantedRegisters?: number | undefined;
}

export interface AllocatedUnit extends Unit {
  readonly needs: KernelNeeds;
  readonly payload: PayloadLayout;
  /** Set if the prologue derives the local ids, from the group's size in this slot of the payload. */
  readonly groupSizeSlot: number | undefined;
  /** Set if the plan leaves room for spills to go to the private buffer, whose address is in this slot. */
  readonly privateBaseSlot: number | undefined;
  readonly demand: Demand;
  readonly plan: RegisterPlan;
  readonly calls: CallGraph;
  /** The roots come first. */
  readonly routines: readonly AllocatedRoutine[];
}

export const registersFor = ({ lanes, scalars }: Demand, plan: RegisterPlan, device: Device): number =>
  lanes * plan.unitRegisters + Math.ceil((scalars * 4) / device.registerBytes);

function pressureOf(routine: LiveRoutine, plan: RegisterPlan, { device, sourceLines }: ModuleContext): PressurePoint[] {
  const { code, lanePressure, scalarPressure } = routine;
  return Array.from(code.sequence, (step, at) => ({
    registers: registersFor({ lanes: lanePressure[at]!, scalars: scalarPressure[at]! }, plan, device),
    source: sourceLines[code.locationOf(step) - 1],
  }));
}

export function allocateUnit(unit: Unit, context: ModuleContext): AllocatedUnit {
  const { device, simd, registerBudget } = context;
  const frame = frameFor(unit.info, device);
  const needs: KernelNeeds = {
    device,
    payload: new Payload(unit.info),
    frame,
    routines: new Map(unit.roots.map((index, number) => [index, number])),
    passedUnits: 0,
    flagCount: planFlags(device, unit.info, frame ? Math.max(...frame.widths) : simd).flagCount,
    mostLanes: frame ? Math.max(...frame.widths) : mostLanes(device, unit.info, simd, unit.widestSimd),
    staging: new StagingNeeds(device),
    usesFloats: false,
    usesBarrier: false,
    usesGlobalAtomics: false,
    usesSampling: false,
    usesImageFence: false,
    readsBindlessImages: false,
    usesSystolicArray: false,
    needsUnfusedThreads: false,
  };
  const selected: Routine[] = [];
  for (const index of needs.routines.keys()) selected.push(select(context.flowOf(index), needs));
  const calls = findCalls(selected);

  const live: LiveRoutine[] = [];
  for (const routine of calls.order)
    live[routine] = new LiveRoutine(selected[routine]!, (callee) => live[callee]?.demand);
  const most = (bank: keyof Demand): number => live.reduce((peak, { demand }) => Math.max(peak, demand[bank]), 0);
  const demand = { lanes: most("lanes"), scalars: most("scalars") };
  const request = extended(unit, {
    device,
    passedUnits: needs.passedUnits,
    staging: needs.staging,
    demand,
    frame,
    simd: frame ? Math.max(...frame.widths) : simd,
    wantedLanes: simd,
    wantedRegisters: unit.wantedRegisters ?? context.registers,
    registerBudget,
  });
  let payload = needs.payload.lay();
  let plan = planRegisters(extended(request, { payload }));
  const needsLinearIds =
    needs.payload.mayGetTiledIds &&
    (needs.payload.readsSubgroupId || selected.some(({ flow }) => flow.func.attributes.has(linearIdsAttribute)));
  const derivesIds =
    needsLinearIds || (payload.localIdDimensions > 1 && plan.lanes * 2 < device.registerBytes && plan.lanes > 8);
  const groupSizeSlot = derivesIds
    ? needs.payload.implicit(SystemValue.LocalSize, device.numbersGroupThreads ? 8 : 12)
    : undefined;
  const scratchFrameBytes = unit.privateMemory === "scratch" ? unit.privateBytesPerLane * plan.lanes : 0;
  const freeScratch = device.maxScratchBytes - alignUp(scratchFrameBytes, cacheLineBytes);
  const onePass = mostSpillBytes(live, calls, plan);
  const mayOverflow =
    frame === undefined &&
    (calls.isRecursive ? recursiveSpillBytes(onePass, plan.lanes, freeScratch, unit.enlargedStackBytes) : onePass) >
      freeScratch;
  const privateBaseSlot = mayOverflow ? needs.payload.implicit(SystemValue.PrivateBase, 8) : undefined;
  if (derivesIds || mayOverflow) {
    payload = needs.payload.lay();
    const passedUnits = needs.passedUnits + (mayOverflow ? spillBufferUnits : 0);
    plan = planRegisters({ ...request, payload, passedUnits }, plan.lanes);
  }

  context.onPressure?.(unit.name, pressureOf(live[0]!, plan, context));
  // What a callee adds to its pressure, its callers would have to save.
  if (live[0]!.flow.func.kernel) hoistLoads(live[0]!, plan.capacity);
  const routines: AllocatedRoutine[] = [];
  for (const routine of calls.order)
    routines[routine] = allocate(live[routine]!, plan.capacity, (callee) => routines[callee]?.clobbers, plan.stageBank);
  if (context.verify) for (const routine of routines) checkAllocation(routine, (callee) => routines[callee]!.clobbers);
  return { needs, payload, groupSizeSlot, privateBaseSlot, demand, plan, calls, routines, ...unit };
}
