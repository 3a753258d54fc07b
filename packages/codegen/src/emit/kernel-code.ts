import type { LoweredKernel } from "@spv2gen/genisa";
import type { Instruction } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { alignUp } from "../align.ts";
import type { AllocatedRoutine } from "../allocate/scan.ts";
import type { CallGraph } from "../call-graph.ts";
import type { PayloadLayout } from "../payload.ts";
import type { RegisterPlan } from "../register-plan.ts";
import type { KernelNeeds } from "../select/selector.ts";
import { Shape } from "../virtual/ref.ts";
import { type AddressUse, Emitter } from "./emitter.ts";
import { emitCrossThreadLoad, emitFloatMode, emitLocalIdLoad, emitScratchSurface, localIdBytes } from "./prologue.ts";
import { emitRoutine } from "./routine.ts";
import { SpillFrame, emitSpillAddresses } from "./spills.ts";
import { Label } from "./stream.ts";

export interface AllocatedKernel {
  readonly lowered: LoweredKernel;
  readonly needs: KernelNeeds;
  readonly payload: PayloadLayout;
  readonly plan: RegisterPlan;
  readonly calls: CallGraph;
  readonly routines: readonly AllocatedRoutine[];
}

export interface KernelCode {
  /** Branch targets are indices into this. */
  readonly instructions: readonly Instruction[];
  /** The index of the second entry; -1 if there is only one. */
  readonly secondEntry: number;
  readonly addressUses: readonly AddressUse[];
  readonly localIdBytes: number;
  readonly spillBytes: number;
  readonly scratchBytes: number;
}

/** The spill stack of a recursive kernel, for each lane. */
const recursiveStackBytes = 4096;

export function emitKernel({ lowered, needs, payload, plan, calls, routines }: AllocatedKernel): KernelCode {
  const { device } = needs;
  const laneStride = routines.some(({ spillSlots }) => spillSlots[Shape.Lanes64]! > 0) ? 8 : 4;
  const frames = routines.map(({ spillSlots }) => new SpillFrame(spillSlots, plan.lanes, laneStride));
  const stacks = frames.map(() => 0);
  for (const routine of calls.order) {
    stacks[routine] =
      frames[routine]!.bytes + calls.callees[routine]!.reduce((most, callee) => Math.max(most, stacks[callee]!), 0);
  }
  const privateBytes = lowered.privateMemory === "scratch" ? alignUp(lowered.privateBytesPerLane * plan.lanes, 64) : 0;
  const deepest = calls.isRecursive
    ? Math.min(recursiveStackBytes * plan.lanes, device.maxScratchBytes - privateBytes)
    : 0;
  const spillBytes = Math.max(stacks[0]!, deepest);
  const scratchBytes = privateBytes + spillBytes;
  if (scratchBytes > device.maxScratchBytes) {
    refuse(
      "limit",
      `${scratchBytes} bytes of scratch memory for each thread; ${device.name} has ${device.maxScratchBytes}`,
      { function: lowered.func.name },
    );
  }

  const emitter = new Emitter(device, plan, payload, routines[0]!.code);
  const { stream } = emitter;
  if (payload.localIdDimensions > 0) emitLocalIdLoad(emitter);
  const secondEntry = stream.instructions.length || -1;
  emitCrossThreadLoad(emitter);
  if (needs.usesFloats) emitFloatMode(emitter);
  if (scratchBytes > 0) emitScratchSurface(emitter);
  if (spillBytes > 0) emitSpillAddresses(emitter, privateBytes, laneStride);
  const callees = routines.map((_, routine) => ({
    entry: new Label(),
    usesStack: calls.isRecursive || stacks[routine]! > 0,
  }));
  routines.forEach((routine, number) => {
    if (number > 0) stream.enter(callees[number]!.entry);
    emitRoutine(emitter, routine, frames[number]!, callees);
  });
  return {
    instructions: stream.finish(),
    secondEntry,
    addressUses: emitter.addressUses,
    localIdBytes: localIdBytes(emitter),
    spillBytes,
    scratchBytes,
  };
}
