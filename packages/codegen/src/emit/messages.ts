/** Loads, stores and atomics. A step has the load-store cache's descriptor, which is put in the data port's terms if need be. */
import {
  AddressModel,
  AddressSize,
  type DataPortMessage,
  DataSize,
  InstructionOption,
  LscOperation,
  SharedFunction,
  addressBytes,
  atomicOperandCount,
  dataPortAtomic,
  dataPortBlock,
  dataPortBytes,
  dataPortFlatScattered,
  dataPortUntyped,
  elementBytes,
  flatSurface,
  isLscAtomic,
  localMemorySurface,
  lscAddressModelOf,
  lscAddressSizeOf,
  lscDataSizeOf,
  lscElementsOf,
  lscExtendedDescriptor,
  lscOperationOf,
  lscSrc1Length,
  memoryBytes,
  statelessSurface,
  withLscLengths,
} from "@spv2gen/machine";
import { isDataPortBlock, messageLanes } from "../virtual/message-lanes.ts";
import { Mode, type Step } from "../virtual/step.ts";
import type { Emitter } from "./emitter.ts";
import { guardAgainstNoLanes } from "./fused.ts";
import { createSend, emitInParts, noRegister, rowOf, wholeRegisters } from "./sends.ts";
import { emitByHighHalves } from "./high-halves.ts";

/** The dword of `a0` that holds the scratch surface, from the prologue on. */
export const scratchSurfaceDword = 2;

/** A message on flat, local or scratch memory. Each operand is its first register, or `noRegister`. */
export function emitAccess(
  emitter: Emitter,
  unit: SharedFunction,
  mode: number,
  descriptor: number,
  offset: number,
  dst: number,
  address: number,
  data: number,
  binding = 0,
): void {
  const { device } = emitter;
  const send = createSend(emitter, unit, mode, descriptor, dst, address);
  const lanes = Math.min(send.lanes, messageLanes(device, unit, descriptor));
  const returns = dst !== noRegister;
  const model = lscAddressModelOf(descriptor);
  const isBound = model === AddressModel.BindingTable;
  const isFlat = lscAddressSizeOf(descriptor) === AddressSize.A64;
  const operation = lscOperationOf(descriptor);
  if (operation !== LscOperation.Load) emitter[unit === SharedFunction.Slm ? "writesLocal" : "writesGlobal"] = true;
  if (device.hasLoadStoreCache) {
    send.descriptor = withLscLengths(device, descriptor, lanes, returns);
    send.src1Length = lscSrc1Length(device, descriptor, lanes);
    send.extendedDescriptor = lscExtendedDescriptor(model, isBound ? binding : scratchSurfaceDword, offset);
    if (model === AddressModel.SurfaceState) {
      send.options |= InstructionOption.ExtendedDescriptorInRegister;
      if (device.marksSurfaceOffsets) send.options |= InstructionOption.BindlessSurfaceOffset;
    }
    send.src1 = wholeRegisters(data);
    if (lanes === send.lanes && !device.workarounds.separateSendResult) return emitter.stream.add(send);
  } else {
    const surface = isFlat
      ? flatSurface
      : isBound
        ? binding
        : unit === SharedFunction.Slm
          ? localMemorySurface
          : statelessSurface;
    const message = dataPortFormOf(descriptor, surface, lanes, returns);
    send.subfunction = message.unit;
    send.descriptor = message.descriptor;
    send.src1Length = message.src1Length;
  }
  const isDwordOfBytes = lscDataSizeOf(descriptor) === DataSize.D8;
  const elements = isDwordOfBytes ? 1 : lscElementsOf(descriptor);
  const bytes = isDwordOfBytes ? 4 : elementBytes(lscDataSizeOf(descriptor));
  const inDwords = bytes === 8 && !isFlat && !device.hasLoadStoreCache;
  const rows = [
    rowOf(dst, elements, bytes, inDwords),
    rowOf(address, 1, addressBytes(lscAddressSizeOf(descriptor))),
    rowOf(data, isLscAtomic(operation) ? atomicOperandCount(operation) : elements, bytes, inDwords),
  ] as const;
  emitInParts(emitter, send, lanes, rows, device.hasLoadStoreCache || isDataPortBlock(descriptor));
}

function dataPortFormOf(descriptor: number, surface: number, lanes: number, returns: boolean): DataPortMessage {
  const operation = lscOperationOf(descriptor);
  const bytes = memoryBytes(lscDataSizeOf(descriptor));
  const elements = lscElementsOf(descriptor);
  const writes = operation === LscOperation.Store;
  if (isLscAtomic(operation)) return dataPortAtomic(operation, surface, lanes, bytes, returns)!;
  if (isDataPortBlock(descriptor)) return dataPortBlock(writes, surface, bytes * elements);
  if (bytes < 4) return dataPortBytes(writes, surface, lanes, bytes * elements);
  if (bytes === 8 && surface === flatSurface) return dataPortFlatScattered(writes, lanes, bytes, elements);
  return dataPortUntyped(writes, surface, lanes, (bytes * elements) / 4);
}

export function emitMessage(emitter: Emitter, step: Step): void {
  const { code } = emitter;
  const address = code.sourceSlot(step);
  const dst = code.resultCount(step) > 0 ? emitter.registerOf(code.resultSlot(step)) : noRegister;
  const data = code.sourceCount(step) > 1 ? emitter.registerOf(address + 1) : noRegister;
  const [mode, descriptor, addresses] = [code.mode(step), code.descriptor(step), emitter.registerOf(address)];
  const isPlainFlat = lscAddressSizeOf(descriptor) === AddressSize.A64 && !isLscAtomic(lscOperationOf(descriptor));
  if (emitter.device.workarounds.agreeInHighHalves && isPlainFlat && !(mode & Mode.Scalar)) {
    return emitByHighHalves(emitter, addresses, (guard) =>
      emitAccess(emitter, code.detail(step), guard, descriptor, 0, dst, addresses, data),
    );
  }
  const guarded = mode & Mode.Scalar || emitter.stream.ignoresMask ? guardAgainstNoLanes(emitter, mode) : mode;
  emitAccess(
    emitter,
    code.detail(step),
    guarded,
    descriptor,
    code.offset(step),
    dst,
    addresses,
    data,
    code.binding(step),
  );
}
