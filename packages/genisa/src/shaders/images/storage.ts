/** A shader's storage images: what the typed messages of some devices cannot do themselves. */
import {
  AtomicOperation,
  ImageShape,
  Op,
  TexelFormat,
  Type,
  atomicArithmetic,
  hasLayers,
  isFloat,
  isMultisampled,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { ImageView, extended } from "@spv2gen/stage";
import { repeat } from "../../flow.ts";
import type { Term } from "../../term.ts";
import { type ImageAccess, type Terms, fourWords } from "./access.ts";

const { F16, F32, I16, I32 } = Type;
const halfMagnitudeBits = 15;

const field = (word: Term, shift: number, bits: number): Term => word.lshr(shift).and(2 ** bits - 1);
const unsignedFraction = (bits: Term, width: number): Term => bits.cast(Op.UIToFP, F32).mul(1 / (2 ** width - 1));

function signedFraction(bits: Term, width: number): Term {
  const whole = bits.resize(width === 8 ? Type.I8 : I16, false).resize(I32, true);
  return whole
    .cast(Op.SIToFP, F32)
    .mul(1 / (2 ** (width - 1) - 1))
    .max(-1);
}

/** It is a half with no sign and a shorter mantissa. */
const smallFloat = (word: Term, shift: number, bits: number): Term =>
  field(word, shift, bits)
    .shl(halfMagnitudeBits - bits)
    .resize(I16, false)
    .cast(Op.BitCast, F16)
    .cast(Op.FPExt, F32);

/** From the words of `ImageView.Bits`. */
function convert(format: TexelFormat, words: readonly Term[]): Term[] {
  const word = words[0]!;
  const widths = [10, 10, 10, 2];
  switch (format) {
    case TexelFormat.Unorm8:
    case TexelFormat.Unorm16:
      return words.map((bits) => unsignedFraction(bits, format === TexelFormat.Unorm8 ? 8 : 16));
    case TexelFormat.Snorm8:
    case TexelFormat.Snorm16:
      return words.map((bits) => signedFraction(bits, format === TexelFormat.Snorm8 ? 8 : 16));
    case TexelFormat.Rgb10A2Unorm:
      return widths.map((width, channel) => unsignedFraction(field(word, 10 * channel, width), width));
    case TexelFormat.Rgb10A2Uint:
      return widths.map((width, channel) => field(word, 10 * channel, width));
    default:
      return [smallFloat(word, 0, 11), smallFloat(word, 11, 11), smallFloat(word, 22, 10), word.emitter.number(F32, 1)];
  }
}

const convertsItself = (device: Device, format: TexelFormat): boolean =>
  format === TexelFormat.Other ||
  (format >= TexelFormat.Rgb10A2Unorm ? device.readsPackedTexels : device.readsNormalizedTexels);

type Send = (op: Op, type: Type, more?: Terms) => Term[];

/** In any view but the whole one, each sample is a layer. */
function sender(access: ImageAccess, terms: Terms, view: ImageView): Send {
  if (view === ImageView.Whole || !isMultisampled(access.shape))
    return (op, type, more) => access.send(op, type, extended(terms, { ...more }), view);
  const samples = (): Term => access.send(Op.QuerySamples, fourWords, {})[0]!;
  const r = hasLayers(access.shape) ? terms.r!.mul(samples()).add(terms.level!) : terms.level;
  return (op, type, more) =>
    access.send(op, type, extended(terms, { r, level: undefined, ...more }), view, ImageShape.PlaneArray);
}

const viewFor = ({ shape }: ImageAccess, reachesSamples: boolean): ImageView =>
  isMultisampled(shape) && !reachesSamples ? ImageView.Layers : ImageView.Whole;

export function lowerTypedTransfer(access: ImageAccess, op: Op, type: Type, terms: Terms): Term[] {
  const { device, func } = access.emitter;
  const format: TexelFormat = terms.format?.isConstant ? func.immediate(terms.format.value) : TexelFormat.Other;
  if (convertsItself(device, format)) return sender(access, terms, viewFor(access, !device.hasDataPort))(op, type);
  const texel = convert(format, sender(access, terms, ImageView.Bits)(op, fourWords, { format: undefined }));
  if (isFloat(texel[0]!.type) !== isFloat(type)) access.emitter.refuse(op, "the texel's type does not fit its format");
  return texel;
}

export function lowerTypedAtomic(access: ImageAccess, op: Op, type: Type, terms: Terms): Term[] {
  const { emitter } = access;
  const send = sender(access, terms, viewFor(access, false));
  if (type === I32 || !emitter.device.hasDataPort) return send(op, type);
  // The data port has no float atomics on images.
  const operation: AtomicOperation = emitter.func.immediate(terms.operation!.value);
  const guess = emitter.number(I32, 0);
  const [old] = repeat([guess], (expected) => {
    const desired = expected.cast(Op.BitCast, F32).binary(atomicArithmetic[operation]!, terms.x!).cast(Op.BitCast, I32);
    const found = send(Op.CompareExchangeTyped, I32, { x: expected, y: desired })[0]!;
    return { next: [found], again: found.ne(expected) };
  });
  return [old.cast(Op.BitCast, F32)];
}
