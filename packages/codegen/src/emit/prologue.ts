/** What a thread does before its kernel's first step: it fetches its payload, and sets up what the code relies on. */
import {
  AddressModel,
  AddressSize,
  ArchitectureRegister,
  constantCaching,
  registerOf,
  withRegion,
  DataSize,
  DataType,
  LscOperation,
  Opcode,
  type Operand,
  SharedFunction,
  architecture,
  general,
  immediate,
  lscDescriptor,
  lscExtendedDescriptor,
  lscOffsetFits,
  lscTransposed,
  scalarRegion,
  scratchOffsetMask,
  dataPortBlock,
  incoherentStatelessSurface,
  withLscLengths,
  InstructionOption,
} from "@spv2gen/machine";
import { localIdRegisters, scratchByte, subgroupIdByte } from "../payload.ts";
import { Mode } from "../virtual/step.ts";
import { type Emitter, consecutive, control, controlDestination, keepDenormals, packed } from "./emitter.ts";
import { scratchSurfaceDword } from "./messages.ts";
import { createSend } from "./sends.ts";
import { header } from "./threads.ts";

const { UD, UW } = DataType;
/** The entry of the binding table that reaches the payload in memory. */
const payloadBinding = 255;
const payloadAddressMask = ~63;
const scratchSurfaceShift = 4;
const largestBlockRegisters = 4;
/** Where the data port looks for the address in its header. */
const headerAddressByte = 8;

export const localIdBytes = ({ device, plan, payload }: Emitter): number =>
  payload.localIdDimensions * localIdRegisters(device, plan.lanes) * device.registerBytes;

/** With no local ids before it, the inline data arrives in `r1`. */
export function emitInlineDataMove({ stream, plan, device }: Emitter): void {
  stream.unmasked(
    Opcode.Mov,
    device.inlineDataBytes / 4,
    general(plan.inlineData, 0, UD, packed),
    general(1, 0, UD, consecutive),
  );
}

/** Starts a message's address register with the address of the payload in memory, and returns the dword that holds it. */
function emitPayloadAddress({ stream, device }: Emitter, register: number): Operand {
  if (device.hasDataPort) stream.unmasked(Opcode.Mov, 8, general(register, 0, UD, packed), immediate(UD));
  const address = general(register, device.hasDataPort ? headerAddressByte : 0, UD, scalarRegion);
  stream.unmasked(Opcode.And, 1, withRegion(address, packed), header(0), immediate(UD), payloadAddressMask);
  return address;
}

/** The first entry, for launches whose local ids the hardware does not make: they follow the cross-thread data. */
export function emitLocalIdLoad(emitter: Emitter): void {
  const { stream, plan, payload, device } = emitter;
  const address = emitPayloadAddress(emitter, plan.temporary);
  const thread = general(plan.temporary - 1, 0, UW, scalarRegion);
  stream.unmasked(Opcode.And, 1, withRegion(thread, packed), header(subgroupIdByte, UW), immediate(UW), 0xff);
  const mad = stream.create(Opcode.Mad, 1, InstructionOption.NoMask, withRegion(address, packed), address, thread);
  mad.src2 = immediate(UW);
  mad.immediateHigh = localIdBytes(emitter);
  stream.add(mad);
  loadBlocks(emitter, 1, address, Math.max(0, payload.totalBytes - device.inlineDataBytes), localIdBytes(emitter));
}

/** The second entry: the cross-thread data that did not arrive inline. */
export function emitCrossThreadLoad(emitter: Emitter): void {
  const { plan, payload, device } = emitter;
  const bytes = payload.usedBytes - device.inlineDataBytes;
  if (bytes <= 0) return;
  const first = plan.inlineData + Number(device.inlineDataBytes > 0);
  loadBlocks(emitter, first, emitPayloadAddress(emitter, plan.temporary - 2), 0, bytes);
}

function loadBlocks(emitter: Emitter, firstRegister: number, address: Operand, start: number, bytes: number): void {
  const { stream, device } = emitter;
  let offset = start;
  for (let done = 0; done < bytes;) {
    const size = Math.min(largestBlockRegisters * device.registerBytes, 1 << (31 - Math.clz32(bytes - done)));
    if (!lscOffsetFits(device, AddressModel.BindingTable, offset)) {
      stream.unmasked(Opcode.Add, 1, withRegion(address, packed), address, immediate(UD), offset);
      offset = 0;
    }
    const dst = firstRegister + done / device.registerBytes;
    if (device.hasDataPort) {
      const { unit, descriptor } = dataPortBlock(false, incoherentStatelessSurface, size);
      const send = createSend(emitter, unit, Mode.Scalar, descriptor, dst, registerOf(address));
      send.lanes = 8;
      stream.add(send);
    } else {
      const { BindingTable } = AddressModel;
      const load = lscDescriptor(
        LscOperation.Load,
        BindingTable,
        AddressSize.A32,
        DataSize.D32,
        size / 4,
        constantCaching(device),
      );
      const descriptor = withLscLengths(device, lscTransposed(load), 1, true);
      const send = createSend(emitter, SharedFunction.Ugm, Mode.Scalar, descriptor, dst, registerOf(address));
      send.extendedDescriptor = lscExtendedDescriptor(BindingTable, payloadBinding, offset);
      stream.add(send);
    }
    done += size;
    offset += size;
  }
}

export function emitFloatMode({ stream }: Emitter): void {
  stream.unmasked(Opcode.Or, 1, controlDestination, control, immediate(UD), keepDenormals);
}

/** Leaves in the temporary what leads to the thread's scratch memory. */
export function emitScratchOffset(emitter: Emitter): Operand {
  const offset = emitter.temporary(0, UD, scalarRegion);
  emitter.stream.unmasked(
    Opcode.And,
    1,
    withRegion(offset, packed),
    header(scratchByte),
    immediate(UD),
    scratchOffsetMask,
  );
  return offset;
}

export function emitScratchSurface(emitter: Emitter): void {
  const surface = architecture(ArchitectureRegister.Address, scratchSurfaceDword * 4, UD, packed);
  emitter.stream.unmasked(Opcode.Shr, 1, surface, emitScratchOffset(emitter), immediate(UD), scratchSurfaceShift);
}
