/** Reads through a sampler: the message that each needs, and the hardware's faults at an image's border. */
import {
  ImageProperty,
  type ImageShape,
  Op,
  SamplerBits,
  Type,
  dimensionsOf,
  floatValue,
  hasLayers,
  isFloat,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch } from "../flow.ts";
import { elementsOf } from "../memory/access.ts";
import type { Term } from "../term.ts";
import { addressingBits, firstSamplerArgument } from "./handles.ts";
import { propertyOf } from "./bindless.ts";

const axes = 3;
/** Every integer up to this is a float. */
const largestExact = 2 ** 24;

export interface SampledRead {
  /** Of the four components. */
  readonly type: Type;
  readonly shape: ImageShape;
  /** Lowered handles. */
  readonly image: Term;
  readonly sampler: Term;
}

/** The `SamplerBits` of a sampler that is a constant of the program. */
function inlineBits({ emitter: { func }, value }: Term): number | undefined {
  return func.isConstant(value) && func.immediate(value) < firstSamplerArgument ? func.immediate(value) : undefined;
}

/** `operands` are three coordinates, then a level or two gradients of three numbers. Gives the four components. */
export function sample(emitter: Emitter, read: SampledRead, operands: readonly Term[]): Term[] {
  const coordinates = operands.slice(0, axes);
  const level = operands.length > axes + 1 ? levelFor(read, operands.slice(axes)) : operands[axes]!;
  const isBase = level.isConstant && floatValue(emitter.func, level.value) === 0;
  const bits = inlineBits(read.sampler);
  const send = (at: readonly Term[]): Term[] =>
    message(emitter, Op.SampleL, read, [read.image, read.sampler, ...at, isBase ? level.like(0) : level]);
  if (!read.sampler.isConstant) return send(coordinates);
  const isNearestWithBorder =
    bits === undefined
      ? propertyOf(read.sampler, ImageProperty.SamplerSnaps).ne(0)
      : emitter.number(Type.I1, Number((bits & ~SamplerBits.Normalized) === (SamplerBits.Nearest | SamplerBits.Clamp)));

  // A fetch outside the image gives the border colour. A sample does not, if the format holds integers.
  if (isBase && (!isFloat(read.type) || isPlainFetch(read, coordinates))) {
    const fetch = (): Term[] => fetchNearest(emitter, read, coordinates);
    return isPlainFetch(read, coordinates) ? fetch() : branch(isNearestWithBorder, fetch, () => send(coordinates));
  }
  if (bits !== undefined && emitter.func.immediate(isNearestWithBorder.value) === 0) return send(coordinates);
  // The sampler rounds a tiny negative coordinate into the first pixel, so each negative one is moved well outside.
  const bound = isNearestWithBorder.select(level.like(0), -Infinity);
  return send(
    coordinates.map((at, axis) => (axis >= dimensionsOf(read.shape) || isWhole(at) ? at : at.unless(at.lt(bound), -1))),
  );
}

function message(emitter: Emitter, op: Op, { type, shape }: SampledRead, operands: readonly Term[]): Term[] {
  const values = operands.map(({ value }) => value);
  return elementsOf(emitter, emitter.emitList(op, type, values, shape));
}

/** Whether a coordinate was an integer before it was a float. */
function isWhole({ emitter: { func }, value }: Term): boolean {
  if (func.isConstant(value)) return Number.isInteger(floatValue(func, value) % largestExact);
  return (func.op(value) === Op.SIToFP || func.op(value) === Op.UIToFP) && func.type(func.arg(value, 0)) === Type.I32;
}

/** Whether the sampler would do nothing that a fetch does not, so that the coordinates need not become floats. */
function isPlainFetch({ sampler, shape }: SampledRead, coordinates: readonly Term[]): boolean {
  const bits = inlineBits(sampler) ?? 0;
  const addressing = bits & addressingBits;
  const isUnfiltered = bits - addressing === SamplerBits.Nearest;
  const hasBorder = addressing === 0 || addressing === SamplerBits.Clamp;
  return isUnfiltered && hasBorder && !hasLayers(shape) && coordinates.every(isWhole);
}

function fetchNearest(emitter: Emitter, read: SampledRead, coordinates: readonly Term[]): Term[] {
  const { func } = emitter;
  const { image, sampler, shape } = read;
  const zero = emitter.number(Type.I32, 0);
  const bits = inlineBits(sampler);
  const isNormalized =
    bits !== undefined
      ? emitter.number(Type.I1, bits & SamplerBits.Normalized)
      : propertyOf(sampler, ImageProperty.SamplerNormalizes).ne(0);
  const neverScales = isNormalized.isConstant && func.immediate(isNormalized.value) === 0;
  const rounded = (at: Term, rounding: Op): Term =>
    isWhole(at) && !at.isConstant ? emitter.term(func.arg(at.value, 0)) : at.unary(rounding).cast(Op.FPToSI, Type.I32);
  const pixel = coordinates.map((at, axis) => {
    if (axis < dimensionsOf(shape))
      return rounded(neverScales ? at : at.mul(isNormalized.select(extent(image, axis), 1)), Op.Floor);
    if (axis > dimensionsOf(shape) || !hasLayers(shape)) return zero;
    return rounded(at, Op.RoundEven).clamp(0, propertyOf(image, ImageProperty.ArraySize).sub(1));
  });
  return message(emitter, Op.SamplerLoad, read, [image, ...pixel, zero]);
}

const extent = (image: Term, axis: number): Term =>
  propertyOf(image, ImageProperty.Width + axis).cast(Op.SIToFP, Type.F32);

/** The message that takes gradients has only 16 lanes, and no OpenCL sampler is anisotropic: a level does as well. */
function levelFor({ image, shape }: SampledRead, gradients: readonly Term[]): Term {
  const squaredLength = (first: number): Term =>
    gradients
      .slice(first, first + dimensionsOf(shape))
      .map((slope, axis) => slope.mul(extent(image, axis)))
      .map((pixels) => pixels.mul(pixels))
      .reduce((sum, square) => sum.add(square));
  return squaredLength(0).max(squaredLength(axes)).max(1).unary(Op.Log2).mul(0.5);
}
