/** The instructions that only the stages before the rasteriser have. */
import {
  AddressModel,
  ArchitectureRegister,
  DataType,
  Opcode,
  SharedFunction,
  UrbOperation,
  architecture,
  immediate,
  indirect,
  lscExtendedDescriptor,
  lscUrbDescriptor,
  lscUrbMaskedDescriptor,
  perRowAddress,
  region,
  scalarRegion,
  urbDescriptor,
} from "@spv2gen/machine";
import { slotOf } from "@spv2gen/stage";
import { type Emitter, consecutive, packed } from "../emit/emitter.ts";
import { emitScratchSurface } from "../emit/prologue.ts";
import { createSend, noRegister, wholeRegisters } from "../emit/sends.ts";
import { emitLastMessage } from "../emit/threads.ts";
import { pitchOf } from "../virtual/ref.ts";
import { Mode, type Step } from "../virtual/step.ts";

const { UD, UW } = DataType;
const dwordBytes = 4;

/** What a step has as its descriptor. `channels` is the mask itself on Xe2, and before that 1 if registers hold masks. */
export const urbForm = (hasLaneOffsets: boolean, channels: number): number => Number(hasLaneOffsets) | (channels << 1);

/** The step's offset is in words. */
export function emitUrbMessage(emitter: Emitter, step: Step): void {
  const { code, device } = emitter;
  const results = code.resultCount(step);
  const addresses = code.addressCount(step);
  const data = code.sourceCount(step) - addresses;
  const channels = code.descriptor(step) >> 1;
  const dst = results > 0 ? emitter.registerOf(code.resultSlot(step)) : noRegister;
  const handles = emitter.registerOf(code.sourceSlot(step));
  const send = createSend(emitter, SharedFunction.Urb, code.mode(step), 0, dst, handles);
  if (device.hasLscUrb) {
    send.descriptor = channels === 0 ? lscUrbDescriptor(data > 0, data + results) : lscUrbMaskedDescriptor(channels);
    send.extendedDescriptor = lscExtendedDescriptor(AddressModel.Flat, 0, code.offset(step) * dwordBytes);
  } else {
    const message = {
      operation: data > 0 ? UrbOperation.Write : UrbOperation.Read,
      slotOffset: slotOf(code.offset(step)),
      hasLaneOffsets: (code.descriptor(step) & 1) !== 0,
      hasChannelMasks: channels !== 0,
    };
    send.descriptor = urbDescriptor(message, results);
  }
  if (data > 0) send.src1 = wholeRegisters(emitter.registerOf(code.sourceSlot(step) + addresses));
  send.src1Length = data;
  if (code.mode(step) & Mode.EndsThread) emitLastMessage(emitter, send);
  else emitter.stream.add(send);
}

/** Sources: the start of some bytes of the payload, which `detail` counts, and an offset into them. */
export function emitIndexedRead(emitter: Emitter, step: Step): void {
  const { code, stream, device } = emitter;
  const table = code.sourceSlot(step);
  const start = emitter.byteOf(table);
  const hasLanes = (slot: number): boolean => pitchOf(code.shapeOf(code.ref(slot))) > 0;
  const addresses = architecture(ArchitectureRegister.Address, 0, UW, packed);
  const lanes = emitter.lanesOf(code.mode(step));
  const isScattered = hasLanes(table + 1);
  // Even a lane that is off must have an address within the register file.
  if (isScattered) stream.unmasked(Opcode.Mov, device.addressSubregisters, addresses, immediate(UW), undefined, start);
  const add = emitter.begin(Opcode.Add, isScattered ? Mode.None : Mode.Scalar, isScattered ? lanes : 1, 0);
  [add.dst, add.src0, add.src1, add.immediate] = [addresses, emitter.source(table + 1, 0, UW), immediate(UW), start];
  stream.add(add);
  const move = emitter.begin(Opcode.Mov, code.mode(step), lanes, 0);
  move.dst = emitter.destination(code.resultSlot(step), 0);
  move.src0 = indirect(
    0,
    0,
    UD,
    isScattered ? region(perRowAddress, 1, 0) : hasLanes(table) ? consecutive : scalarRegion,
  );
  stream.setIndirectReach(start, code.detail(step));
  stream.add(move);
  if (isScattered && emitter.keepsScratchSurface) emitScratchSurface(emitter);
}
