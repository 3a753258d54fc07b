import {
  AddressModel,
  DataType,
  type Instruction,
  Opcode,
  SamplerOperation,
  SharedFunction,
  bindlessSamplerBit,
  bindlessSurface,
  dataPortTyped,
  dataPortTypedAtomic,
  general,
  immediate,
  isLscAtomic,
  isLscLoad,
  lscChannelsOf,
  lscExtendedDescriptor,
  lscOperationOf,
  needsShortParameters,
  noOperand,
  samplerDescriptor,
  samplerHeaderControlDword,
  scalarRegion,
  withLengths,
  withLscAddressModel,
} from "@spv2gen/machine";
import { messageLanes } from "../virtual/message-lanes.ts";
import {
  type SamplerUse,
  bindlessSampler,
  noSampler,
  samplersWithoutHeader,
  unpackSamplerForm,
  unpackSamplerUse,
} from "../virtual/sampler-use.ts";
import type { Step } from "../virtual/step.ts";
import { type Emitter, packed } from "./emitter.ts";
import { type Row, createSend, emitInParts, noRegister, noRow, rowOf } from "./sends.ts";
import { rowStart } from "../virtual/rows.ts";
import { aimAtBindless } from "./bindless.ts";
import { emitShortMessage } from "./short-messages.ts";
import { extended } from "@spv2gen/stage";

const { UD } = DataType;

/** Where `r0` and a header hold the address of the sampler table. Its low bits mean something else in each. */
const samplerTableByte = 12;
const samplerTableMask = ~0x1f;
const samplerStateBytes = 16;

export const isImageUnit = (unit: SharedFunction): boolean =>
  unit === SharedFunction.Sampler || unit === SharedFunction.Tgm;

/** Each of these gives the surface that the send names. */
function describeTyped({ code, device }: Emitter, step: Step, send: Instruction): number {
  const surface = code.offset(step);
  const descriptor = code.descriptor(step);
  const operation = lscOperationOf(descriptor);
  if (device.hasDataPort) {
    const returns = code.resultCount(step) > 0;
    const message = isLscAtomic(operation)
      ? dataPortTypedAtomic(operation, surface, returns, code.addressCount(step))
      : dataPortTyped(!returns, surface, lscChannelsOf(descriptor), code.addressCount(step));
    send.subfunction = message.unit;
    send.descriptor = message.descriptor;
  } else if (surface === bindlessSurface)
    send.descriptor = withLscAddressModel(descriptor, AddressModel.BindlessSurfaceState);
  else {
    send.descriptor = descriptor;
    send.extendedDescriptor = lscExtendedDescriptor(AddressModel.BindingTable, surface, 0);
  }
  return surface;
}

function describeSampling(emitter: Emitter, step: Step, send: Instruction, lanes: number): number {
  const { code, device } = emitter;
  const { operation, control } = unpackSamplerForm(code.descriptor(step));
  const use = unpackSamplerUse(code.offset(step));
  const hasHeader = code.addressCount(step) === 0;
  if (hasHeader) emitHeader(emitter, step, use, control);
  const sampler = use.sampler >= noSampler ? 0 : use.sampler % samplersWithoutHeader;
  send.descriptor = samplerDescriptor(device, operation, lanes, use.binding, sampler, hasHeader);
  return use.binding;
}

export function emitImageMessage(emitter: Emitter, step: Step): void {
  const { code, plan, device } = emitter;
  const unit: SharedFunction = code.detail(step);
  const addresses = code.addressCount(step);
  const rowsStart = rowStart(code, step, 0);
  const data = code.endSlot(step) - rowsStart - addresses;
  const results = code.resultCount(step);
  const descriptor = code.descriptor(step);
  const samples = unit === SharedFunction.Sampler;
  if (samples && needsShortParameters(device, unpackSamplerForm(descriptor).operation))
    return emitShortMessage(emitter, step);
  const lanes = Math.min(plan.lanes, messageLanes(device, unit, descriptor));
  const registers = (lanes * 4) / device.registerBytes;
  const send = createSend(emitter, unit, code.mode(step), 0, noRegister, noRegister);
  const surface = samples ? describeSampling(emitter, step, send, lanes) : describeTyped(emitter, step, send);
  send.descriptor = withLengths(send.descriptor, addresses * registers || 1, results * registers);
  send.src1Length = data * registers;
  emitter.writesGlobal ||= !samples && !isLscLoad(lscOperationOf(descriptor));
  if (surface === bindlessSurface) aimAtBindless(emitter, send, code.sourceSlot(step));
  const rowAt = (slot: number, count: number): Row => (count > 0 ? rowOf(emitter.registerOf(slot), count, 4) : noRow);
  const rows = [
    extended(rowAt(code.resultSlot(step), results), {
      endsInMask: samples && unpackSamplerForm(descriptor).operation === SamplerOperation.SampleKeyed,
    }),
    addresses === 0 ? rowOf(plan.temporary, 1, 0) : rowAt(rowsStart, addresses),
    rowAt(rowsStart + addresses, data),
  ] as const;
  emitInParts(emitter, send, lanes, rows, false);
}

function emitHeader(emitter: Emitter, step: Step, { binding, sampler }: SamplerUse, bits: number): void {
  const { code, stream, device } = emitter;
  const control = emitter.temporary(samplerHeaderControlDword * 4, UD, packed);
  const table = emitter.temporary(samplerTableByte, UD, packed);
  const offsets = code.sourceSlot(step) + Number(binding === bindlessSurface);
  const handle = rowStart(code, step, 0) - Number(sampler === bindlessSampler);
  stream.unmasked(Opcode.Mov, device.registerBytes / 4, emitter.temporary(0, UD, packed), immediate(UD));
  if (offsets < handle) stream.unmasked(Opcode.Or, 1, control, emitter.source(offsets, 0, UD), immediate(UD), bits);
  else if (bits !== 0) stream.unmasked(Opcode.Mov, 1, control, immediate(UD), noOperand, bits);
  if (sampler === noSampler) return;
  if (sampler === bindlessSampler) {
    const heap = device.hasBindlessSamplerHeap ? bindlessSamplerBit : 0;
    return stream.unmasked(Opcode.Or, 1, table, emitter.source(handle, 0, UD), immediate(UD), heap);
  }
  const ownTable = general(0, samplerTableByte, UD, scalarRegion);
  stream.unmasked(Opcode.And, 1, table, ownTable, immediate(UD), samplerTableMask);
  const skippedBytes = (sampler - (sampler % samplersWithoutHeader)) * samplerStateBytes;
  if (skippedBytes === 0) return;
  const start = emitter.temporary(samplerTableByte, UD, scalarRegion);
  stream.unmasked(Opcode.Add, 1, table, start, immediate(UD), skippedBytes);
}
