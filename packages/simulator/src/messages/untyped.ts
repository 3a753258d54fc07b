/** The load-store cache's loads, stores and atomics on global, local and scratch memory. */
import {
  LscOperation,
  atomicOperandCount,
  elementBytes,
  isLscAtomic,
  isLscLoad,
  isLscQuad,
  lscChannelsOf,
  lscDataSizeOf,
  lscElementsOf,
  lscIsTransposed,
  lscOperationOf,
  memoryBytes,
} from "@spv2gen/machine";
import { unimplemented } from "../fault.ts";
import { lscAddresses } from "./addressing.ts";
import { type Handler, type Message, type Payload, componentBytes, requireSize, setBits } from "./payload.ts";
import { prepareTransfer } from "./transfers.ts";

/** Which of a lane's elements in memory each component of the payload is. */
export function elementsOf(descriptor: number): number[] {
  if (isLscQuad(lscOperationOf(descriptor))) return setBits(lscChannelsOf(descriptor));
  return Array.from({ length: lscElementsOf(descriptor) }, (_, element) => element);
}

export function prepareUntyped(message: Message): Handler {
  const { descriptor, dst, src1, instruction } = message;
  const operation = lscOperationOf(descriptor);
  const isAtomic = isLscAtomic(operation);
  if (!isAtomic && operation !== LscOperation.Load && operation !== LscOperation.Store && !isLscQuad(operation))
    unimplemented(`the untyped message ${LscOperation[operation] ?? operation}`);
  const loads = isLscLoad(operation);
  // A load with no destination is a prefetch, which may point anywhere.
  if (loads && dst.size === 0) return () => {};
  const size = memoryBytes(lscDataSizeOf(descriptor));
  const laneBytes = elementBytes(lscDataSizeOf(descriptor));
  const transposed = lscIsTransposed(descriptor);
  const elements = isAtomic ? [0] : elementsOf(descriptor);
  const stride = transposed ? laneBytes : componentBytes(message, laneBytes);
  const components = (payload: Payload, count: number, what: string): number[] => {
    if (count > 0) requireSize(payload, (count - 1) * stride + instruction.lanes * laneBytes, what);
    return Array.from({ length: count }, (_, component) => payload.start + component * stride);
  };
  return prepareTransfer({
    operation: isAtomic ? operation : loads ? LscOperation.Load : LscOperation.Store,
    addresses: lscAddresses(message),
    alignment: transposed || elements.length > 1 ? size : 1,
    size,
    laneBytes,
    elements,
    sent: isAtomic
      ? components(src1, atomicOperandCount(operation), "operands")
      : components(src1, loads ? 0 : elements.length, "data"),
    returned: isAtomic
      ? components(dst, Number(dst.size > 0), "results")
      : components(dst, loads ? elements.length : 0, "data"),
    padding: 0,
  });
}
