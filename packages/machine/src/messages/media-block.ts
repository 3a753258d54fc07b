/** Messages that move a rectangle of an image's bytes: the data port's media blocks, and from Xe2 typed 2D blocks. */
import type { Device } from "../device.ts";
import { placed, valueIn } from "../encoding/field.ts";
import { SharedFunction } from "../opcodes.ts";
import { bindlessSurface } from "./bindless.ts";
import { binding, header, messageType } from "./data-port-fields.ts";
import { AddressModel, LscOperation, lscOperationOf, withLscAddressModel } from "./lsc.ts";

const readType = 0x04;
const writeType = 0x0a;

/** The most that one message moves, with its rows' padding. A row is at most one register. */
export const mediaBlockBytes = 256;

/** In the registers, each row takes this many bytes. */
export const mediaBlockPitch = (width: number): number => Math.max(4, 2 ** (32 - Math.clz32(width - 1)));

/** The header holds x in bytes from dword `first` on, then y, then the width and the height, each less one. */
export const mediaBlockHeader = ({ hasDataPort }: Device): { first: number; heightShift: number } =>
  hasDataPort ? { first: 0, heightShift: 16 } : { first: 5, heightShift: 8 };

/** Add `withLengths`. A typed message has its entry of the binding table in the extended descriptor. */
export function mediaBlockMessage(
  device: Device,
  writes: boolean,
  surface: number,
): { unit: SharedFunction; descriptor: number } {
  if (device.hasDataPort) {
    const descriptor =
      placed(header, 1) | placed(messageType, writes ? writeType : readType) | placed(binding, surface);
    return { unit: SharedFunction.DataCache1, descriptor };
  }
  const model = surface === bindlessSurface ? AddressModel.BindlessSurfaceState : AddressModel.BindingTable;
  const operation = writes ? LscOperation.StoreBlock2d : LscOperation.LoadBlock2d;
  return { unit: SharedFunction.Tgm, descriptor: withLscAddressModel(operation, model) };
}

/** Undefined for any other message. The surface is that which a data-port descriptor names. */
export function readMediaBlockMessage(
  unit: SharedFunction,
  descriptor: number,
): { writes: boolean; surface?: number } | undefined {
  if (unit === SharedFunction.Tgm) {
    const operation = lscOperationOf(descriptor);
    const writes = operation === LscOperation.StoreBlock2d;
    return writes || operation === LscOperation.LoadBlock2d ? { writes } : undefined;
  }
  const type = valueIn(descriptor, messageType);
  if (unit !== SharedFunction.DataCache1 || (type !== readType && type !== writeType)) return undefined;
  return { writes: type === writeType, surface: valueIn(descriptor, binding) };
}
