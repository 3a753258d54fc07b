/** What a thread does before its kernel's first step: it fetches its payload, and sets up what the code relies on. */
import {
  AddressModel,
  AddressSize,
  ArchitectureRegister,
  CacheControl,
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
  withLscLengths,
  InstructionOption,
} from "@spv2gen/machine";
import { localIdRegisters } from "../payload.ts";
import { Mode } from "../virtual/step.ts";
import { type Emitter, consecutive, control, controlDestination, packed } from "./emitter.ts";
import { createSend, scratchSurfaceDword } from "./messages.ts";

const { UD, UW } = DataType;
/** The entry of the binding table that reaches the payload in memory. */
const payloadBinding = 255;
const payloadAddressMask = ~63;
const scratchSurfaceMask = ~1023;
const scratchSurfaceShift = 4;
/** In `cr0`: keep denormal doubles, floats and halves. */
const keepDenormals = 0x4c0;
const largestBlockBytes = 256;

const header = (byte: number, type = UD): Operand => general(0, byte, type, scalarRegion);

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

/** The first entry, for launches whose local ids the hardware does not make: they follow the cross-thread data. */
export function emitLocalIdLoad(emitter: Emitter): void {
  const { stream, plan, payload, device } = emitter;
  const address = general(plan.temporary, 0, UD, packed);
  const addressValue = emitter.temporary(0, UD, scalarRegion);
  const crossThreadBytes = Math.max(0, payload.totalBytes - device.inlineDataBytes);
  const offset = lscOffsetFits(device, AddressModel.BindingTable, crossThreadBytes + localIdBytes(emitter))
    ? crossThreadBytes
    : 0;
  stream.unmasked(Opcode.And, 1, address, header(0), immediate(UD), payloadAddressMask);
  stream.unmasked(Opcode.And, 1, emitter.temporary(4, UD, packed), header(8), immediate(UD), 0xff);
  const mad = stream.create(
    Opcode.Mad,
    1,
    InstructionOption.NoMask,
    address,
    addressValue,
    emitter.temporary(4, UW, scalarRegion),
  );
  mad.src2 = immediate(UW);
  mad.immediateHigh = localIdBytes(emitter);
  stream.add(mad);
  if (offset !== crossThreadBytes)
    stream.unmasked(Opcode.Add, 1, address, addressValue, immediate(UD), crossThreadBytes);
  loadBlocks(emitter, 1, plan.temporary, offset, localIdBytes(emitter));
}

/** The second entry: the cross-thread data that did not arrive inline. */
export function emitCrossThreadLoad(emitter: Emitter): void {
  const { stream, plan, payload, device } = emitter;
  const bytes = payload.usedBytes - device.inlineDataBytes;
  if (bytes <= 0) return;
  const address = plan.temporary - 1;
  stream.unmasked(Opcode.And, 1, general(address, 0, UD, packed), header(0), immediate(UD), payloadAddressMask);
  loadBlocks(emitter, plan.inlineData + 1, address, 0, bytes);
}

function loadBlocks(emitter: Emitter, firstRegister: number, address: number, start: number, bytes: number): void {
  const { stream, device } = emitter;
  let offset = start;
  for (let done = 0; done < bytes;) {
    const size = Math.min(largestBlockBytes, 1 << (31 - Math.clz32(bytes - done)));
    if (!lscOffsetFits(device, AddressModel.BindingTable, offset)) {
      stream.unmasked(
        Opcode.Add,
        1,
        general(address, 0, UD, packed),
        general(address, 0, UD, scalarRegion),
        immediate(UD),
        offset,
      );
      offset = 0;
    }
    const load = lscDescriptor(
      LscOperation.Load,
      AddressModel.BindingTable,
      AddressSize.A32,
      DataSize.D32,
      size / 4,
      CacheControl.CachedConstant,
    );
    const descriptor = withLscLengths(device, lscTransposed(load), 1, true);
    const send = createSend(
      emitter,
      SharedFunction.Ugm,
      Mode.Scalar,
      descriptor,
      firstRegister + done / device.registerBytes,
      address,
    );
    send.extendedDescriptor = lscExtendedDescriptor(AddressModel.BindingTable, payloadBinding, offset);
    stream.add(send);
    done += size;
    offset += size;
  }
}

export function emitFloatMode({ stream }: Emitter): void {
  stream.unmasked(Opcode.Or, 1, controlDestination, control, immediate(UD), keepDenormals);
}

export function emitScratchSurface(emitter: Emitter): void {
  const { stream } = emitter;
  const surface = architecture(ArchitectureRegister.Address, scratchSurfaceDword * 4, UD, packed);
  stream.unmasked(Opcode.And, 1, emitter.temporary(0, UD, packed), header(20), immediate(UD), scratchSurfaceMask);
  stream.unmasked(Opcode.Shr, 1, surface, emitter.temporary(0, UD, scalarRegion), immediate(UD), scratchSurfaceShift);
}
