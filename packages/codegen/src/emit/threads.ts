/** How a thread waits for memory and for others, knows its place, and ends. */
import {
  ArchitectureRegister,
  DataPortFlush,
  DataType,
  FenceFlush,
  FenceScope,
  dataPortFence,
  localMemorySurface,
  lscFenceDescriptor,
  type Instruction,
  InstructionOption,
  Opcode,
  type Operand,
  SharedFunction,
  SyncFunction,
  architecture,
  barrierDescriptor,
  endOfThreadDescriptor,
  general,
  immediate,
  isLscUnit,
  noOperand,
  scalarRegion,
} from "@spv2gen/machine";
import { scratchByte } from "../payload.ts";
import { BarrierHalf, Mode, type Step } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { createSend, noRegister } from "./sends.ts";
import { nowhere } from "./workarounds.ts";

const { F, UB, UD, UW } = DataType;

export const header = (byte: number, type = UD): Operand => general(0, byte, type, scalarRegion);
const headerDwords = 8;

/** A fence is done when it writes its register, so reading that register waits for it. */
export function emitFence(emitter: Emitter, unit: SharedFunction, descriptor: number, opcode = Opcode.Send): void {
  const { stream, plan } = emitter;
  const send = createSend(emitter, unit, Mode.Scalar, descriptor, plan.temporary, 0);
  send.opcode = opcode;
  if (unit === SharedFunction.Slm && emitter.device.workarounds.awaitLocalLoadsBeforeFence) stream.awaitResults();
  if (!isLscUnit(unit) && unit !== SharedFunction.Urb) send.lanes = headerDwords;
  stream.add(send);
  stream.unmasked(Opcode.Mov, headerDwords, nowhere, emitter.temporary(0, UD, consecutive));
}

/** Barrier 0, with this thread as both producer and consumer. */
const barrierKind = 0x100;
const barrierByte = 8;
/** The byte of `r0` that counts the group's threads, and where the message wants it, twice. */
const threadCountByte = 11;
const barrierCountsByte = 10;

export function emitBarrier(emitter: Emitter, halves: BarrierHalf): void {
  if (halves & BarrierHalf.Signal) emitBarrierSignal(emitter);
  if (halves & BarrierHalf.Wait) emitBarrierWait(emitter);
}

/** One instruction reads both halves, so no carry can come between them. */
export function emitClock(emitter: Emitter, step: Step): void {
  const time = architecture(ArchitectureRegister.Timestamp, 0, UD, consecutive);
  emitter.stream.unmasked(Opcode.Mov, 2, emitter.at(emitter.byteOf(emitter.code.resultSlot(step)), UD, packed), time);
}

const notification = (shape = scalarRegion): Operand => architecture(ArchitectureRegister.Notification, 0, UD, shape);

/** Before Xe-HPG, a tessellation-control thread makes the dword that a kernel finds in `r0`. */
const patchBarrier = { enable: 1 << 15, oldIdMask: 0x1e000, oldIdShift: 11, oldCountShift: 9, countShift: 8 };

function emitPatchBarrierHeader(emitter: Emitter, threads: number): void {
  const { stream, device } = emitter;
  const { enable, oldIdMask, oldIdShift, oldCountShift, countShift } = patchBarrier;
  const isOld = !device.hasMultiPatchHull;
  const [whole, own] = [emitter.temporary(0, UD, packed), emitter.temporary(0, UD, consecutive)];
  const idMask = isOld ? oldIdMask : device.barrierIdMask | 0;
  stream.unmasked(Opcode.And, headerDwords, whole, header(barrierByte), immediate(UD), idMask);
  if (isOld) stream.unmasked(Opcode.Shl, headerDwords, whole, own, immediate(UD), oldIdShift);
  const count = threads << (isOld ? oldCountShift : countShift);
  stream.unmasked(Opcode.Or, headerDwords, whole, own, immediate(UD), count | enable);
}

function emitBarrierSignal(emitter: Emitter): void {
  const patchThreads = emitter.frame?.barrierThreads;
  const { stream, plan, device } = emitter;
  if (device.hasNamedBarriers) {
    const kind = device.hasActiveOnlyBarriers ? barrierKind : 0;
    stream.unmasked(Opcode.Mov, 1, emitter.temporary(barrierByte, UD, packed), immediate(UD), noOperand, kind);
    stream.unmasked(Opcode.Mov, 2, emitter.temporary(barrierCountsByte, UB, packed), header(threadCountByte, UB));
  } else if (patchThreads !== undefined) emitPatchBarrierHeader(emitter, patchThreads);
  else {
    const whole = emitter.temporary(0, UD, packed);
    stream.unmasked(Opcode.And, headerDwords, whole, header(barrierByte), immediate(UD), device.barrierIdMask | 0);
  }
  if (device.workarounds.clearNotificationBeforeBarrier)
    stream.unmasked(Opcode.Mov, 1, notification(packed), immediate(UD));
  stream.add(createSend(emitter, SharedFunction.Gateway, Mode.Scalar, barrierDescriptor, noRegister, plan.temporary));
}

function emitBarrierWait({ stream, device }: Emitter): void {
  if (!device.hasSoftwareScoreboard) return stream.unmasked(Opcode.Wait, 1, noOperand, notification());
  const id = device.hasDataPort ? noOperand : immediate(UD);
  const wait = stream.create(Opcode.Sync, 1, InstructionOption.NoMask, noOperand, id);
  wait.subfunction = SyncFunction.Barrier;
  stream.add(wait);
}

const threadNumberSources = {
  "r0.5": header(scratchByte),
  "sr0.0": architecture(ArchitectureRegister.State, 0, UD, scalarRegion),
  "msg0.0": architecture(ArchitectureRegister.Message, 0, UD, scalarRegion),
};

/** Leaves the thread's number on the chip in the temporary's first dword, and spoils the second. */
export function emitThreadNumber(emitter: Emitter): Operand {
  const { stream, device } = emitter;
  const read = (byte: number): Operand => emitter.temporary(byte, UD, scalarRegion);
  device.threadNumberFields.forEach(({ source, shift, width, weight }, index) => {
    const byte = index === 0 ? 0 : 4;
    const field = emitter.temporary(byte, UD, packed);
    stream.unmasked(Opcode.Mov, 1, field, threadNumberSources[source]);
    if (shift > 0) stream.unmasked(Opcode.Shr, 1, field, read(byte), immediate(UD), shift);
    stream.unmasked(Opcode.And, 1, field, read(byte), immediate(UD), 2 ** width - 1);
    if (weight > 1) stream.unmasked(Opcode.Mul, 1, field, read(byte), immediate(UW), weight);
    if (index > 0) stream.unmasked(Opcode.Add, 1, emitter.temporary(0, UD, packed), read(0), read(4));
  });
  return read(0);
}

/** Some devices may lose a write that is in flight when its thread ends. */
function emitFinalFences(emitter: Emitter): void {
  const { fenceWritesBeforeEnd, fenceUncachedWritesBeforeEnd } = emitter.device.workarounds;
  if (fenceUncachedWritesBeforeEnd && emitter.writesGlobal)
    emitFence(emitter, SharedFunction.Ugm, lscFenceDescriptor(FenceScope.Tile, FenceFlush.Nothing));
  if (!fenceWritesBeforeEnd) return;
  const fence = (surface: number): void => {
    const { unit, descriptor } = dataPortFence(surface, DataPortFlush.None);
    emitFence(emitter, unit, descriptor);
  };
  if (emitter.writesGlobal) fence(0);
  if (emitter.writesLocal) fence(localMemorySurface);
}

/** The temporary is at the end of the file, where the hardware wants this message's copy of `r0`. */
export function emitEndOfThread(emitter: Emitter): void {
  const { stream, plan, device } = emitter;
  emitFinalFences(emitter);
  const copy = emitter.temporary(0, UD, packed);
  stream.unmasked(Opcode.Mov, device.registerBytes / 4, copy, general(0, 0, UD, consecutive));
  const unit = device.endOfThreadUnit;
  endThread(emitter, createSend(emitter, unit, Mode.Scalar, endOfThreadDescriptor, noRegister, plan.temporary));
}

/** Ends a graphics stage's thread with a message of its own. */
export function emitLastMessage(emitter: Emitter, send: Instruction): void {
  emitFinalFences(emitter);
  endThread(emitter, send);
}

function endThread(emitter: Emitter, send: Instruction): void {
  const { stream, device } = emitter;
  const { workarounds } = device;
  if (workarounds.clearAccumulatorBeforeEnd && (!emitter.frame || stream.changesAccumulator))
    stream.unmasked(Opcode.Mov, 16, architecture(ArchitectureRegister.Accumulator, 0, F, packed), immediate(F));
  for (let flag = 0; workarounds.settleFlagsBeforeEnd && flag < device.flagRegisters; flag++) {
    if (emitter.writtenFlags & (1 << flag))
      stream.unmasked(Opcode.Mov, 1, nowhere, architecture(ArchitectureRegister.Flag + flag, 0, UD, scalarRegion));
  }
  send.options |= InstructionOption.EndOfThread;
  stream.add(send);
  if (workarounds.nopAfterEnd) stream.add(stream.create(Opcode.Nop, 1, InstructionOption.None));
}
