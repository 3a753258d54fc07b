import {
  AddressModel,
  DataType,
  Opcode,
  SharedFunction,
  general,
  immediate,
  lscExtendedDescriptor,
  noOperand,
  samplerDescriptor,
  samplerHeaderControl,
  samplerHeaderControlDword,
  scalarRegion,
  withLengths,
} from "@spv2gen/machine";
import { type SamplerUse, samplersWithoutHeader, unpackSamplerUse } from "../virtual/sampler-use.ts";
import type { Step } from "../virtual/step.ts";
import { type Emitter, packed } from "./emitter.ts";
import { createSend, noRegister, wholeRegisters } from "./messages.ts";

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
  const rowAt = (slot: number, count: number): number => (count > 0 ? emitter.registerOf(slot) : noRegister);
  const hasHeader = addresses === 0;
  let descriptor = code.descriptor(step);
  if (unit === SharedFunction.Sampler) {
    const use = unpackSamplerUse(code.offset(step));
    if (hasHeader) emitHeader(emitter, use);
    const sampler = use.sampler % samplersWithoutHeader;
    descriptor = samplerDescriptor(device, descriptor, plan.lanes, use.binding, sampler, hasHeader);
  }
  const send = createSend(
    emitter,
    unit,
    code.mode(step),
    withLengths(descriptor, hasHeader ? 1 : addresses * plan.unitRegisters, results * plan.unitRegisters),
    rowAt(code.resultSlot(step), results),
    hasHeader ? plan.temporary : emitter.registerOf(code.sourceSlot(step)),
  );
  send.src1 = wholeRegisters(rowAt(code.sourceSlot(step) + addresses, data));
  send.src1Length = data * plan.unitRegisters;
  if (unit === SharedFunction.Tgm)
    send.extendedDescriptor = lscExtendedDescriptor(AddressModel.BindingTable, code.offset(step), 0);
  emitter.stream.add(send);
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
