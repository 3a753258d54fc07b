/** Reads through a sampler: the message that each needs, and the hardware's faults at an image's border. */
import {
  ImageProperty,
  type ImageShape,
  Op,
  SamplerBits,
  Type,
  type Value,
  dimensionsOf,
  floatValue,
  hasLayers,
  isFloat,
  noValue,
} from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { branch } from "../flow.ts";
import { elementsOf } from "../memory/access.ts";
import type { Term } from "../term.ts";
import { addressingBits, firstSamplerArgument } from "./handles.ts";

const axes = 3;
/** Every integer up to this is a float. */
const largestExact = 2 ** 24;

export interface SampledRead {
  /** Of the four components. */
  readonly type: Type;
  readonly shape: ImageShape;
  readonly image: number;
  readonly sampler: number;
}

/** `operands` are three coordinates, then a level or two gradients of three numbers. Gives the four components. */
export function sample(emitter: Emitter, read: SampledRead, operands: readonly Term[]): Term[] {
  const coordinates = operands.slice(0, axes);
  const level = operands.length > axes + 1 ? levelFor(emitter, read, operands.slice(axes)) : operands[axes]!;
  const isBase = level.isConstant && floatValue(emitter.func, level.value) === 0;
  const isInline = read.sampler < firstSamplerArgument;
  const send = (at: readonly Term[]): Term[] => {
    const handles = [read.image, read.sampler].map((handle) => emitter.number(Type.I64, handle));
    return message(emitter, Op.SampleL, read, [...handles, ...at, isBase ? level.like(0) : level]);
  };
  const isNearestWithBorder = isInline
    ? emitter.number(
        Type.I1,
        Number((read.sampler & ~SamplerBits.Normalized) === (SamplerBits.Nearest | SamplerBits.Clamp)),
      )
    : property(emitter, read.sampler, ImageProperty.SamplerSnaps).ne(0);

  // A fetch outside the image gives the border colour. A sample does not, if the format holds integers.
  if (isBase && (!isFloat(read.type) || isPlainFetch(read, coordinates))) {
    const fetch = (): Term[] => fetchNearest(emitter, read, coordinates);
    return isPlainFetch(read, coordinates) ? fetch() : branch(isNearestWithBorder, fetch, () => send(coordinates));
  }
  if (isInline && emitter.func.immediate(isNearestWithBorder.value) === 0) return send(coordinates);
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

function property(emitter: Emitter, handle: number, which: ImageProperty): Term {
  const constant: Value = emitter.integer(Type.I64, handle);
  return emitter.term(emitter.keep(Op.ImageProperty, Type.I32, constant, noValue, noValue, which));
}

/** Whether a coordinate was an integer before it was a float. */
function isWhole({ emitter: { func }, value }: Term): boolean {
  if (func.isConstant(value)) return Number.isInteger(floatValue(func, value) % largestExact);
  return (func.op(value) === Op.SIToFP || func.op(value) === Op.UIToFP) && func.type(func.arg(value, 0)) === Type.I32;
}

/** Whether the sampler would do nothing that a fetch does not, so that the coordinates need not become floats. */
function isPlainFetch({ sampler, shape }: SampledRead, coordinates: readonly Term[]): boolean {
  const addressing = sampler & addressingBits;
  const isUnfiltered = sampler - addressing === SamplerBits.Nearest;
  const hasBorder = addressing === 0 || addressing === SamplerBits.Clamp;
  return isUnfiltered && hasBorder && !hasLayers(shape) && coordinates.every(isWhole);
}

function fetchNearest(emitter: Emitter, read: SampledRead, coordinates: readonly Term[]): Term[] {
  const { func } = emitter;
  const { image, sampler, shape } = read;
  const zero = emitter.number(Type.I32, 0);
  const isNormalized =
    sampler < firstSamplerArgument
      ? emitter.number(Type.I1, sampler & SamplerBits.Normalized)
      : property(emitter, sampler, ImageProperty.SamplerNormalizes).ne(0);
  const neverScales = isNormalized.isConstant && func.immediate(isNormalized.value) === 0;
  const rounded = (at: Term, rounding: Op): Term =>
    isWhole(at) && !at.isConstant ? emitter.term(func.arg(at.value, 0)) : at.unary(rounding).cast(Op.FPToSI, Type.I32);
  const pixel = coordinates.map((at, axis) => {
    if (axis < dimensionsOf(shape))
      return rounded(neverScales ? at : at.mul(isNormalized.select(extent(emitter, image, axis), 1)), Op.Floor);
    if (axis > dimensionsOf(shape) || !hasLayers(shape)) return zero;
    return rounded(at, Op.RoundEven).clamp(0, property(emitter, image, ImageProperty.ArraySize).sub(1));
  });
  return message(emitter, Op.SamplerLoad, read, [emitter.number(Type.I64, image), ...pixel, zero]);
}

const extent = (emitter: Emitter, image: number, axis: number): Term =>
  property(emitter, image, ImageProperty.Width + axis).cast(Op.SIToFP, Type.F32);

/** The message that takes gradients has only 16 lanes, and no OpenCL sampler is anisotropic: a level does as well. */
function levelFor(emitter: Emitter, { image, shape }: SampledRead, gradients: readonly Term[]): Term {
  const squaredLength = (first: number): Term =>
    gradients
      .slice(first, first + dimensionsOf(shape))
      .map((slope, axis) => slope.mul(extent(emitter, image, axis)))
      .map((pixels) => pixels.mul(pixels))
      .reduce((sum, square) => sum.add(square));
  return squaredLength(0).max(squaredLength(axes)).max(1).unary(Op.Log2).mul(0.5);
}
