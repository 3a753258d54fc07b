import {
  AddressModel,
  DataType,
  Opcode,
  SharedFunction,
  dataPortTyped,
  general,
  lscChannelsOf,
  immediate,
  lscExtendedDescriptor,
  noOperand,
  samplerDescriptor,
  samplerHeaderControl,
  samplerHeaderControlDword,
  scalarRegion,
  withLengths,
} from "@spv2gen/machine";
import { messageLanes } from "../virtual/message-lanes.ts";
import { type SamplerUse, samplersWithoutHeader, unpackSamplerUse } from "../virtual/sampler-use.ts";
import type { Step } from "../virtual/step.ts";
import { type Emitter, packed } from "./emitter.ts";
import { type Row, createSend, emitInParts, noRegister, noRow, rowOf } from "./sends.ts";

const { UD } = DataType;

/** Where `r0` and a header hold the address of the sampler table. Its low bits mean something else in each. */
const samplerTableByte = 12;
const samplerTableMask = ~0x1f;
const samplerStateBytes = 16;

export const isImageUnit = (unit: SharedFunction): boolean =>
  unit === SharedFunction.Sampler || unit === SharedFunction.Tgm;

export function emitImageMessage(emitter: Emitter, step: Step): void {
  const { code, plan, device } = emitter;
  const unit: SharedFunction = code.detail(step);
  const addresses = code.addressCount(step);
  const data = code.sourceCount(step) - addresses;
  const results = code.resultCount(step);
  const rowAt = (slot: number, count: number): Row => (count > 0 ? rowOf(emitter.registerOf(slot), count, 4) : noRow);
  const hasHeader = addresses === 0;
  let descriptor = code.descriptor(step);
  const lanes = Math.min(plan.lanes, messageLanes(device, unit, descriptor));
  const registers = (lanes * 4) / device.registerBytes;
  const send = createSend(emitter, unit, code.mode(step), 0, noRegister, noRegister);
  if (unit === SharedFunction.Sampler) {
    const use = unpackSamplerUse(code.offset(step));
    if (hasHeader) emitHeader(emitter, use);
    const sampler = use.sampler % samplersWithoutHeader;
    descriptor = samplerDescriptor(device, descriptor, lanes, use.binding, sampler, hasHeader);
  } else if (device.hasDataPort) {
    const message = dataPortTyped(results === 0, code.offset(step), lscChannelsOf(descriptor), addresses);
    send.subfunction = message.unit;
    descriptor = message.descriptor;
  } else send.extendedDescriptor = lscExtendedDescriptor(AddressModel.BindingTable, code.offset(step), 0);
  send.descriptor = withLengths(descriptor, hasHeader ? 1 : addresses * registers, results * registers);
  emitter.writesGlobal ||= results === 0;
  send.src1Length = data * registers;
  const rows = [
    rowAt(code.resultSlot(step), results),
    hasHeader ? rowOf(plan.temporary, 1, 0) : rowAt(code.sourceSlot(step), addresses),
    rowAt(code.sourceSlot(step) + addresses, data),
  ] as const;
  emitInParts(emitter, send, lanes, rows, false);
}

function emitHeader(emitter: Emitter, { sampler, channels }: SamplerUse): void {
  const { stream, device } = emitter;
  const control = emitter.temporary(samplerHeaderControlDword * 4, UD, packed);
  const table = emitter.temporary(samplerTableByte, UD, packed);
  stream.unmasked(Opcode.Mov, device.registerBytes / 4, emitter.temporary(0, UD, packed), immediate(UD));
  stream.unmasked(Opcode.Mov, 1, control, immediate(UD), noOperand, samplerHeaderControl(channels));
  const ownTable = general(0, samplerTableByte, UD, scalarRegion);
  stream.unmasked(Opcode.And, 1, table, ownTable, immediate(UD), samplerTableMask);
  const skippedBytes = (sampler - (sampler % samplersWithoutHeader)) * samplerStateBytes;
  if (skippedBytes === 0) return;
  const start = emitter.temporary(samplerTableByte, UD, scalarRegion);
  stream.unmasked(Opcode.Add, 1, table, start, immediate(UD), skippedBytes);
}
