import { wholeSpillStack } from "@spv2gen/ir";
import { type Code, RelocationKind, cacheLineBytes, checkCode, immediatePosition } from "@spv2gen/machine";
import { InternalError, alignUp, checkLimit, refuse } from "@spv2gen/stage";
import { recursiveSpillBytes, uncheckedPasses } from "../allocate/spill-slots.ts";
import type { AllocatedUnit, ModuleContext } from "../unit.ts";
import { Shape } from "../virtual/ref.ts";
import { Emitter } from "./emitter.ts";
import { LineRecorder } from "./lines.ts";
import { emitDerivedLocalIds } from "./local-ids.ts";
import {
  emitCrossThreadLoad,
  emitFloatMode,
  emitInlineDataMove,
  emitLocalIdLoad,
  emitScratchSurface,
  localIdBytes,
} from "./prologue.ts";
import { emitRoutine } from "./routine.ts";
import { SpillBuffer } from "./spill-buffer.ts";
import { SpillFrame, emitSpillAddresses } from "./spills.ts";
import { Label } from "./stream.ts";

export interface UnitCode {
  readonly code: Code;
  /** Where each routine starts, in bytes, and then where the last one ends. */
  readonly starts: readonly number[];
  readonly secondEntryOffset: number;
  readonly localIdBytes: number;
  readonly spillBytes: number;
  readonly scratchBytes: number;
  /** Of the driver's private buffer, for each thread. */
  readonly bufferBytes: number;
  readonly instructions: number;
  readonly messages: number;
}

/** A thread's scratch memory: the private frames, then a stack of spill frames. */
interface Scratch {
  readonly privateBytes: number;
  readonly spillBytes: number;
  readonly scratchBytes: number;
  /** The private frames that are in the driver's buffer. Spills that scratch cannot hold follow them there. */
  readonly bufferFrameBytes: number;
  readonly spillsToBuffer: boolean;
  readonly laneStride: number;
  readonly frames: readonly SpillFrame[];
  /** For each routine, its frame and the deepest of its callees'. */
  readonly stacks: readonly number[];
}

function layOutScratch({
  name,
  needs,
  plan,
  calls,
  routines,
  privateMemory,
  privateBytesPerLane,
  enlargedStackBytes,
}: AllocatedUnit): Scratch {
  const { maxScratchBytes } = needs.device;
  const laneStride = routines.some(({ spillSlots }) => spillSlots[Shape.Lanes64]! > 0) ? 8 : 4;
  const frames = routines.map(({ spillSlots }) => new SpillFrame(spillSlots, plan.lanes, laneStride, needs.device));
  const stacks = frames.map(() => 0);
  for (const routine of calls.order) {
    stacks[routine] =
      frames[routine]!.bytes + calls.callees[routine]!.reduce((most, callee) => Math.max(most, stacks[callee]!), 0);
  }
  const privateBytes = privateMemory === "scratch" ? alignUp(privateBytesPerLane * plan.lanes, cacheLineBytes) : 0;
  const stackBytes = calls.isRecursive
    ? recursiveSpillBytes(stacks[0]!, plan.lanes, maxScratchBytes - privateBytes, enlargedStackBytes)
    : stacks[0]!;
  const spillsToBuffer = privateBytes + stackBytes > maxScratchBytes;
  const bufferFrameBytes = privateMemory === "global" ? privateBytesPerLane * plan.lanes : 0;
  // The next thread's frames must stay aligned.
  const spillBytes =
    spillsToBuffer && bufferFrameBytes > 0
      ? alignUp(stackBytes, privateBytesPerLane & -privateBytesPerLane)
      : stackBytes;
  checkLimit("privateBytes", Math.ceil((bufferFrameBytes + spillBytes) / plan.lanes), { function: name });
  const scratchBytes = privateBytes + (spillsToBuffer ? 0 : spillBytes);
  return { privateBytes, spillBytes, scratchBytes, bufferFrameBytes, spillsToBuffer, laneStride, frames, stacks };
}

/** Returns the index of the second entry, or -1 if there is only one. */
function emitPrologue(
  emitter: Emitter,
  unit: AllocatedUnit,
  { privateBytes, spillBytes, scratchBytes, bufferFrameBytes, laneStride }: Scratch,
): number {
  const { payload, groupSizeSlot } = unit;
  const { hardwareLoadsPayload, inlineDataBytes, hasScratchSurface } = emitter.device;
  const receivesIds = payload.localIdDimensions > 0 && groupSizeSlot === undefined && !hardwareLoadsPayload;
  if (payload.localIdDimensions > 0 && inlineDataBytes > 0) emitInlineDataMove(emitter);
  if (receivesIds) {
    emitLocalIdLoad(emitter);
    emitter.stream.alignEntry();
  }
  const secondEntry = receivesIds ? emitter.stream.count : -1;
  if (!hardwareLoadsPayload && !emitter.frame) emitCrossThreadLoad(emitter);
  if (groupSizeSlot !== undefined) emitDerivedLocalIds(emitter, groupSizeSlot);
  if (unit.needs.usesFloats && unit.info.shader?.keepsDenormals !== false) emitFloatMode(emitter);
  if (scratchBytes > 0 && hasScratchSurface) emitScratchSurface(emitter);
  if (emitter.spillBuffer)
    emitter.spillBuffer.emitSetUp(unit.privateBaseSlot!, bufferFrameBytes, spillBytes, laneStride);
  else if (spillBytes > 0) emitSpillAddresses(emitter, privateBytes, laneStride);
  emitter.frame?.emitPrologue?.(emitter);
  if (emitter.device.workarounds.startWithNoMask && emitter.stream.count === Math.max(0, secondEntry))
    emitter.stream.startUnmasked();
  return secondEntry;
}

export function emitUnit(
  unit: AllocatedUnit,
  { device, verify, symbolNames, lineTable, sourceLines }: ModuleContext,
): UnitCode {
  const { plan, calls, routines } = unit;
  const scratch = layOutScratch(unit);
  const emitter = new Emitter(device, plan, unit.payload, routines[0]!.code);
  const { stream } = emitter;
  if (verify) stream.kept = [];
  emitter.frame = unit.needs.frame;
  if (
    emitter.frame &&
    (unit.localBytes > 0 ||
      unit.payload.rows.some(({ kind }) => kind !== "pushed_data" && kind !== "private_base_stateless"))
  )
    refuse("invalid", "a graphics stage has no work-group, and no kernel's services", { function: unit.name });
  if (emitter.frame && (scratch.spillsToBuffer || scratch.bufferFrameBytes > 0))
    refuse("limit", `the shader needs more scratch memory than ${device.name} has`, { function: unit.name });
  emitter.keepsScratchSurface =
    device.hasScratchSurface && (scratch.scratchBytes > 0 || !routines[0]!.flow.func.kernel);
  // Callees are emitted after the end of the kernel.
  emitter.writesGlobal = emitter.writesLocal = routines.length > 1;
  stream.changesAccumulator = routines.length > 1;
  if (routines.length > 1) emitter.writtenFlags = -1;
  if (scratch.spillsToBuffer) emitter.spillBuffer = new SpillBuffer(emitter);
  const secondEntry = routines[0]!.flow.func.kernel ? emitPrologue(emitter, unit, scratch) : -1;
  const callees = scratch.stacks.map((bytes) => ({ entry: new Label(), usesStack: calls.isRecursive || bytes > 0 }));
  const lines = lineTable ? new LineRecorder(sourceLines) : undefined;
  routines.forEach((routine, number) => {
    if (!routine.flow.func.kernel) stream.enter(callees[number]!.entry);
    const checkedBytes = scratch.spillBytes - uncheckedPasses * scratch.stacks[0]!;
    const share = calls.isRecursive ? Math.ceil((scratch.frames[number]!.bytes * wholeSpillStack) / checkedBytes) : 0;
    routine.code.setData(routine.spillShare, share);
    emitRoutine(emitter, routine, scratch.frames[number]!, callees, lines);
  });

  const { code, offsets } = stream.finish();
  const problems = stream.kept ? checkCode(stream.kept, device, plan.registerCount, "indices") : [];
  if (problems.length > 0)
    throw new InternalError(`illegal code in ${unit.name}:\n${problems.slice(0, 10).join("\n")}`);
  const relocations = emitter.addressUses.map(({ index, global, isHigh }) => ({
    offset: offsets[index]! + immediatePosition(device),
    kind: isHigh ? RelocationKind.AddressHigh : RelocationKind.AddressLow,
    symbol: symbolNames[global]!,
  }));
  return {
    code: {
      code,
      relocations,
      lines: lines?.rows(offsets, stream.count),
      simdWidth: plan.lanes,
      registerCount: plan.registerCount,
      barrierCount: Number(unit.needs.usesBarrier),
    },
    starts: [...callees.map(({ entry }) => offsets[entry.index] ?? 0), code.length],
    secondEntryOffset: offsets[secondEntry] ?? 0,
    localIdBytes: unit.groupSizeSlot === undefined || !device.numbersGroupThreads ? localIdBytes(emitter) : 0,
    spillBytes: scratch.spillBytes,
    scratchBytes: scratch.scratchBytes,
    bufferBytes: scratch.bufferFrameBytes + (scratch.spillsToBuffer ? scratch.spillBytes : 0),
    instructions: stream.count,
    messages: stream.messages,
  };
}
