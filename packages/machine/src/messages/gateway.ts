import { bits, placed, valueIn } from "../encoding/field.ts";
import { withLengths } from "./descriptor.ts";

export enum GatewayOperation {
  EndOfThread = 0,
  SignalBarrier = 4,
}

const operation = bits(3, 0);
/** The thread spawner's "do not dereference the URB", which IGC still sets. */
const keepResource = bits(4);

export const gatewayOperationOf = (descriptor: number): GatewayOperation => valueIn(descriptor, operation);

/** Its payload is a copy of r0. */
export const endOfThreadDescriptor: number = withLengths(placed(keepResource, 1), 1, 0);

/** Dword 2 of its one register holds the barrier's id in byte 0, and counts of threads in bytes 2 and 3. */
export const barrierDescriptor: number = withLengths(placed(operation, GatewayOperation.SignalBarrier), 1, 0);
