/** A subgroup's blocks fill whole registers, so their sizes follow from the SIMD width. They ignore the execution mask. */
import {
  AddressModel,
  DataSize,
  DataType,
  type Instruction,
  Opcode,
  SharedFunction,
  bindlessSurface,
  dataPortBlock,
  flatSurface,
  immediate,
  lscAddressModelOf,
  lscAddressSizeOf,
  lscCacheControlOf,
  lscDescriptor,
  lscExtendedDescriptor,
  lscOperationOf,
  lscTransposed,
  mediaBlockBytes,
  mediaBlockHeader,
  mediaBlockMessage,
  mediaBlockPitch,
  noOperand,
  withLengths,
} from "@spv2gen/machine";
import { rowStart } from "../virtual/rows.ts";
import { Mode, type Step } from "../virtual/step.ts";
import { aimAtBindless } from "./bindless.ts";
import { type Emitter, packed } from "./emitter.ts";
import { guardAgainstNoLanes } from "./fused.ts";
import { createSend, noRegister, wholeRegisters } from "./sends.ts";

const { UD } = DataType;
const dataPortLanes = 8;

/** The registers that a step reads into or writes from. */
function dataOf(emitter: Emitter, step: Step): { writes: boolean; first: number; registers: number } {
  const { code, plan } = emitter;
  const writes = code.resultCount(step) === 0;
  const slot = writes ? rowStart(code, step, 1) : code.resultSlot(step);
  const count = writes ? code.endSlot(step) - slot : code.resultCount(step);
  return { writes, first: emitter.registerOf(slot), registers: count * code.unitsAt(slot) * plan.unitRegisters };
}

/** `descriptor` has no lengths. */
function blockSend(
  emitter: Emitter,
  { unit, descriptor }: { unit: SharedFunction; descriptor: number },
  header: number,
  { writes, first, registers }: ReturnType<typeof dataOf>,
): Instruction {
  const mode = guardAgainstNoLanes(emitter, Mode.Scalar);
  const complete = withLengths(descriptor, 1, writes ? 0 : registers);
  const send = createSend(emitter, unit, mode, complete, writes ? noRegister : first, header);
  if (unit === SharedFunction.DataCache0 || unit === SharedFunction.DataCache1) send.lanes = dataPortLanes;
  if (!writes) return send;
  emitter[unit === SharedFunction.Slm ? "writesLocal" : "writesGlobal"] = true;
  send.src1 = wholeRegisters(first);
  send.src1Length = registers;
  return send;
}

export function emitSubgroupBlock(emitter: Emitter, step: Step): void {
  const { code, device } = emitter;
  const data = dataOf(emitter, step);
  const bytes = data.registers * device.registerBytes;
  const model = code.descriptor(step);
  const isBindless = code.looseCount(step) > 0;
  const descriptor = lscDescriptor(
    lscOperationOf(model),
    lscAddressModelOf(model),
    lscAddressSizeOf(model),
    DataSize.D32,
    bytes / 4,
    lscCacheControlOf(model),
  );
  const message = device.hasLoadStoreCache
    ? { unit: code.detail(step), descriptor: lscTransposed(descriptor) }
    : dataPortBlock(data.writes, isBindless ? bindlessSurface : flatSurface, bytes);
  const send = blockSend(emitter, message, emitter.registerOf(rowStart(code, step, 0)), data);
  if (isBindless) aimAtBindless(emitter, send, code.sourceSlot(step));
  emitter.stream.add(send);
}

/** A row that is wider than a register takes a message for each register. Rows that find no room are left out. */
export function emitMediaBlock(emitter: Emitter, step: Step): void {
  const { code, device, plan, stream } = emitter;
  const { registerBytes } = device;
  const data = dataOf(emitter, step);
  const width = code.descriptor(step) < 0 ? -code.descriptor(step) * plan.lanes : code.descriptor(step);
  const pitch = mediaBlockPitch(width);
  const height = code.offset(step);
  const room = data.registers * registerBytes;
  const surface = code.binding(step);
  const sources = code.sourceSlot(step);
  const { first, heightShift } = mediaBlockHeader(device);
  const field = (index: number): number => 4 * (first + index);
  const setCoordinate = (axis: number, more: number): void =>
    stream.unmasked(
      Opcode.Add,
      1,
      emitter.temporary(field(axis), UD, packed),
      emitter.source(sources + axis, 0, UD),
      immediate(UD),
      more,
    );
  const partBytes = pitch > registerBytes ? registerBytes : mediaBlockBytes;
  stream.unmasked(Opcode.Mov, registerBytes / 4, emitter.temporary(0, UD, packed), immediate(UD));
  for (let byte = 0; byte < Math.min(room, pitch * height); byte += partBytes) {
    const [x, y] = [byte % pitch, Math.floor(byte / pitch)];
    if (x >= width) continue;
    const rows = Math.min(height - y, Math.ceil(Math.min(partBytes, room - byte) / pitch));
    const size = ((rows - 1) << heightShift) | (Math.min(width - x, registerBytes) - 1);
    setCoordinate(0, x);
    setCoordinate(1, y);
    stream.unmasked(Opcode.Mov, 1, emitter.temporary(field(2), UD, packed), immediate(UD), noOperand, size);
    const send = blockSend(emitter, mediaBlockMessage(device, data.writes, surface), plan.temporary, {
      writes: data.writes,
      first: data.first + byte / registerBytes,
      registers: Math.ceil((rows * Math.min(pitch, registerBytes)) / registerBytes),
    });
    if (surface === bindlessSurface) aimAtBindless(emitter, send, sources + 2);
    else if (!device.hasDataPort)
      send.extendedDescriptor = lscExtendedDescriptor(AddressModel.BindingTable, surface, 0);
    stream.add(send);
  }
}
