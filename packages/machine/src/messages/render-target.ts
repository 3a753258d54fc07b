/** Messages to the render cache. They go by `sendc`, which waits for earlier threads at the same pixels. */
import type { Device } from "../device.ts";
import { type Field, bits, placed, valueIn } from "../encoding/field.ts";

export enum RenderOperation {
  Write = 12,
  Read,
}

const binding = bits(7, 0);
const form = bits(10, 8);
const secondHalf = bits(11);
const last = bits(12);
const perSample = bits(13);
const operation = bits(17, 14);
const hasHeader = bits(19);

const narrowTarget = bits(14, 12);
const wideTarget = bits(23, 21);
const nullTarget = bits(20);
const hasMask = bits(12);
const hasDepth = bits(13);
const hasStencil = bits(14);
const hasAlpha = bits(15);

/** From Xe2 on, `Replicated` is a write of 32 lanes, and `DualLow` one of 16. */
enum WriteForm {
  Sixteen,
  Replicated,
  DualLow,
  DualHigh,
  Eight,
}

/**
 * The payload's parts, each in whole registers and in this order: the header; the first target's alpha; a word of sample
 * mask for each lane of a register, by the lane's number in the thread; the colour's four channels; the second colour's;
 * depth; a byte of stencil for each lane. They may be split between src0 and src1 at any register.
 */
export interface RenderWrite {
  readonly binding: number;
  /** Which blend state applies. */
  readonly target: number;
  /** 8 or 16, or from Xe2 on 16 or 32. With two colours or stencil, only the lesser. */
  readonly lanes: number;
  readonly firstLane: number;
  /** The last write for these lanes. */
  readonly last: boolean;
  /** It writes no colour. */
  readonly isNull: boolean;
  readonly dualSource: boolean;
  /** Gen9 needs the header for a target but the first, for the alpha and for two colours. */
  readonly hasHeader: boolean;
  readonly hasAlpha: boolean;
  /** Before Xe2 the stage's state says these, not the message. */
  readonly hasMask: boolean;
  readonly hasDepth: boolean;
  readonly hasStencil: boolean;
}

/** The header is r0, then the half's register of the payload, with these changed. */
export const renderHeader = {
  alphaBit: 1 << 11,
  stencilBit: 1 << 14,
  targetDword: 2,
  pixelMaskByte: 60,
  bytes: 64,
} as const;

const flag = (field: Field, value: boolean): number => placed(field, Number(value));

function formOf({ lanes, firstLane, dualSource }: RenderWrite): WriteForm {
  if (dualSource) return firstLane % 16 === 0 ? WriteForm.DualLow : WriteForm.DualHigh;
  return lanes === 8 ? WriteForm.Eight : lanes === 16 ? WriteForm.Sixteen : WriteForm.Replicated;
}

/** Add `withLengths`. */
export const renderWriteDescriptor = (write: RenderWrite): number =>
  placed(binding, write.binding) |
  placed(form, formOf(write)) |
  placed(secondHalf, write.firstLane >> 4) |
  flag(last, write.last) |
  placed(operation, RenderOperation.Write) |
  flag(hasHeader, write.hasHeader);

export function renderWriteExtendedDescriptor(device: Device, write: RenderWrite): number {
  if (!device.hasRenderTargetDescriptor) return 0;
  const common = flag(nullTarget, write.isNull) | flag(hasAlpha, write.hasAlpha);
  if (!device.hasWidePixelPayload) return common | placed(narrowTarget, write.target);
  const parts = flag(hasMask, write.hasMask) | flag(hasDepth, write.hasDepth) | flag(hasStencil, write.hasStencil);
  return common | placed(wideTarget, write.target) | parts;
}

export const renderOperationOf = (descriptor: number): RenderOperation => valueIn(descriptor, operation);

/** What the descriptors say. `lanes` is 0 for a form that sends one colour for all lanes. */
export function readRenderWrite(device: Device, descriptor: number, extended: number): RenderWrite {
  const wide = device.hasWidePixelPayload;
  const kind: WriteForm = valueIn(descriptor, form);
  const has = (field: Field): boolean => device.hasRenderTargetDescriptor && valueIn(extended, field) !== 0;
  return {
    binding: valueIn(descriptor, binding),
    target: device.hasRenderTargetDescriptor ? valueIn(extended, wide ? wideTarget : narrowTarget) : 0,
    lanes: (wide ? [16, 32, 16] : [16, 0, 8, 8, 8])[kind] ?? 0,
    firstLane: 16 * valueIn(descriptor, secondHalf) + (kind === WriteForm.DualHigh ? 8 : 0),
    last: valueIn(descriptor, last) !== 0,
    isNull: has(nullTarget),
    dualSource: kind === WriteForm.DualLow || kind === WriteForm.DualHigh,
    hasHeader: valueIn(descriptor, hasHeader) !== 0,
    hasAlpha: has(hasAlpha),
    hasMask: wide && has(hasMask),
    hasDepth: wide && has(hasDepth),
    hasStencil: wide && has(hasStencil),
  };
}

/** It sends the header, with bits 11 to 14 of its first dword clear, and gets four channels. */
export interface RenderRead {
  readonly binding: number;
  /** 8 or 16. */
  readonly lanes: number;
  readonly firstLane: number;
  readonly perSample: boolean;
}

/** Add `withLengths`. */
export const renderReadDescriptor = (read: RenderRead): number =>
  placed(binding, read.binding) |
  placed(form, Number(read.lanes === 8)) |
  placed(secondHalf, read.firstLane >> 4) |
  flag(perSample, read.perSample) |
  placed(operation, RenderOperation.Read) |
  placed(hasHeader, 1);

export const readRenderRead = (descriptor: number): RenderRead => ({
  binding: valueIn(descriptor, binding),
  lanes: valueIn(descriptor, form) & 1 ? 8 : 16,
  firstLane: 16 * valueIn(descriptor, secondHalf),
  perSample: valueIn(descriptor, perSample) !== 0,
});
