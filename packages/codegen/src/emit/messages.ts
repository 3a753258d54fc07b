import {
  AddressModel,
  ArchitectureRegister,
  DataType,
  InstructionOption,
  type Instruction,
  Opcode,
  type Operand,
  SharedFunction,
  SyncFunction,
  architecture,
  barrierDescriptor,
  endOfThreadDescriptor,
  general,
  immediate,
  lscAddressModelOf,
  lscExtendedDescriptor,
  lscSrc1Length,
  noOperand,
  scalarRegion,
  withLscLengths,
} from "@spv2gen/machine";
import { Mode, type Step } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";

const { UB, UD } = DataType;

/** The dword of `a0` that holds the scratch surface, from the prologue on. */
export const scratchSurfaceDword = 2;
export const noRegister = -1;

export const wholeRegisters = (first: number): Operand =>
  first === noRegister ? noOperand : general(first, 0, UB, scalarRegion);

export function createSend(
  emitter: Emitter,
  unit: SharedFunction,
  mode: number,
  descriptor: number,
  dst: number,
  src0: number,
): Instruction {
  const send = emitter.begin(Opcode.Send, mode, emitter.lanesOf(mode), 0);
  send.subfunction = unit;
  send.descriptor = descriptor;
  send.dst = wholeRegisters(dst);
  send.src0 = wholeRegisters(src0);
  return send;
}

/** A load-store-cache message on flat or scratch memory. Each operand is its first register, or `noRegister`. */
export function emitAccess(
  emitter: Emitter,
  unit: SharedFunction,
  mode: number,
  descriptor: number,
  offset: number,
  dst: number,
  address: number,
  data: number,
): void {
  const { device } = emitter;
  const lanes = emitter.lanesOf(mode);
  const model = lscAddressModelOf(descriptor);
  const send = createSend(
    emitter,
    unit,
    mode,
    withLscLengths(device, descriptor, lanes, dst !== noRegister),
    dst,
    address,
  );
  send.src1 = wholeRegisters(data);
  send.src1Length = lscSrc1Length(device, descriptor, lanes);
  send.extendedDescriptor = lscExtendedDescriptor(model, scratchSurfaceDword, offset);
  if (model === AddressModel.SurfaceState) send.options |= InstructionOption.ExtendedDescriptorInRegister;
  emitter.stream.add(send);
}

export function emitMessage(emitter: Emitter, step: Step): void {
  const { code } = emitter;
  const address = code.sourceSlot(step);
  const dst = code.resultCount(step) > 0 ? emitter.registerOf(code.resultSlot(step)) : noRegister;
  const data = code.sourceCount(step) > 1 ? emitter.registerOf(address + 1) : noRegister;
  emitAccess(
    emitter,
    code.detail(step),
    code.mode(step),
    code.descriptor(step),
    code.offset(step),
    dst,
    emitter.registerOf(address),
    data,
  );
}

/** A fence is done when it writes its register, so reading that register waits for it. */
export function emitFence(emitter: Emitter, step: Step): void {
  const { code, stream, plan } = emitter;
  stream.add(createSend(emitter, code.detail(step), Mode.Scalar, code.descriptor(step), plan.temporary, 0));
  stream.unmasked(
    Opcode.Mov,
    8,
    architecture(ArchitectureRegister.Null, 0, UD, packed),
    emitter.temporary(0, UD, consecutive),
  );
}

/** Barrier 0, with this thread as both producer and consumer. */
const barrierKind = 0x100;
/** The byte of `r0` that counts the group's threads, and where the message wants it, twice. */
const threadCountByte = 11;
const barrierCountsByte = 10;

export function emitBarrier(emitter: Emitter): void {
  const { stream, plan } = emitter;
  stream.unmasked(Opcode.Mov, 1, emitter.temporary(8, UD, packed), immediate(UD), noOperand, barrierKind);
  stream.unmasked(
    Opcode.Mov,
    2,
    emitter.temporary(barrierCountsByte, UB, packed),
    general(0, threadCountByte, UB, scalarRegion),
  );
  stream.add(createSend(emitter, SharedFunction.Gateway, Mode.Scalar, barrierDescriptor, noRegister, plan.temporary));
  const wait = stream.create(Opcode.Sync, 1, InstructionOption.NoMask, noOperand, immediate(UD));
  wait.subfunction = SyncFunction.Barrier;
  stream.add(wait);
}

/** The temporary is the last register, where the hardware wants this message's copy of `r0`. */
export function emitEndOfThread(emitter: Emitter): void {
  const { stream, plan, device } = emitter;
  stream.unmasked(
    Opcode.Mov,
    device.registerBytes / 4,
    emitter.temporary(0, UD, packed),
    general(0, 0, UD, consecutive),
  );
  const send = createSend(
    emitter,
    SharedFunction.Gateway,
    Mode.Scalar,
    endOfThreadDescriptor,
    noRegister,
    plan.temporary,
  );
  send.options |= InstructionOption.EndOfThread;
  stream.add(send);
}
