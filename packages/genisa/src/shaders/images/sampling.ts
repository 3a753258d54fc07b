/** Brings a sample or a gather to a form for which the device has a message. */
import {
  ImageShape,
  Op,
  Type,
  coordinateNames,
  dimensionsOf,
  floatValue,
  hasLayers,
  isCube,
  isGather,
  offsetNames,
  signedValue,
  slopeNames,
  takesDerivatives,
} from "@spv2gen/ir";
import { laneOffsetsBits, packedLayerMask, samplerOffsetBits, samplerOffsetShifts } from "@spv2gen/machine";
import { forEachDistinct } from "../../groups/distinct.ts";
import type { Term } from "../../term.ts";
import type { ImageAccess, Terms } from "./access.ts";
import { laneId } from "../../groups/subgroups.ts";
import { extended } from "@spv2gen/stage";

/** What is sent, as each step changes it. */
export interface Sampling {
  op: Op;
  readonly terms: Terms;
}

const offsetReach = 2 ** (samplerOffsetBits - 1);

const isHeaderOffset = ({ isConstant, emitter, value }: Term): boolean =>
  isConstant && signedValue(emitter.func, value) >= -offsetReach && signedValue(emitter.func, value) < offsetReach;
const isZeroLevel = ({ isConstant, emitter, value }: Term): boolean =>
  isConstant && floatValue(emitter.func, value) === 0;
const squaredLength = (vector: readonly Term[]): Term =>
  vector.slice(1).reduce((sum, part) => part.fma(part, sum), vector[0]!.mul(vector[0]!));
const coordinatesOf = (terms: Terms): Term[] => coordinateNames.map((name) => terms[name]!);

/** The slopes on the face that the direction points at, which spans 1. */
function faceSlopes(terms: Terms, slopes: readonly Term[][]): Term[][] {
  const direction = coordinatesOf(terms);
  const [u, v, r] = direction.map((part) => part.abs()) as [Term, Term, Term];
  const [isAlongR, isAlongV] = [r.ge(u.max(v)), v.ge(u)];
  const majorLast = ([x, y, z]: readonly Term[]): [Term, Term, Term] => {
    const [minor, major] = [isAlongV.select(x!, y!), isAlongV.select(y!, x!)];
    return [minor, isAlongR.select(major, z!), isAlongR.select(z!, major)];
  };
  const [first, second, major] = majorLast(direction);
  const inverse = major.unary(Op.Reciprocal);
  const [half, onFace] = [inverse.mul(0.5), [first.mul(inverse).neg(), second.mul(inverse).neg()]];
  return slopes.map(majorLast).map((slope) => onFace.map((at, axis) => at.fma(slope[2], slope[axis]!).mul(half)));
}

function levelFromSlopes(access: ImageAccess, terms: Terms): Term {
  const { shape } = access;
  const given = slopeNames.map((names) => names.slice(0, dimensionsOf(shape)).map((name) => terms[name]!));
  const extents = access.extents();
  const [alongX, alongY] = (isCube(shape) ? faceSlopes(terms, given) : given).map((slopes) =>
    squaredLength(slopes.map((slope, axis) => slope.mul(extents[axis] ?? extents[0]!))),
  );
  return alongX!.max(alongY!).unary(Op.Log2).mul(0.5);
}

function useLevel(sampling: Sampling, level: Term): void {
  const { terms } = sampling;
  sampling.op = terms.reference ? Op.SampleLC : Op.SampleL;
  terms.level = terms.minLevel ? level.max(terms.minLevel) : level;
  terms.minLevel = undefined;
}

function useSlopes(sampling: Sampling, dimensions: number): void {
  const { terms } = sampling;
  const { emitter } = terms.u!;
  const scale = terms.level?.unary(Op.Exp2);
  [Op.GradientX, Op.GradientY].forEach((gradient, side) => {
    for (let axis = 0; axis < dimensions; axis++) {
      const slope = emitter.term(emitter.keep(gradient, Type.F32, terms[coordinateNames[axis]!]!.value));
      terms[slopeNames[side]![axis]!] = scale ? slope.mul(scale) : slope;
    }
  });
  sampling.op = terms.reference ? Op.SampleDC : Op.SampleD;
  terms.level = undefined;
}

/** The sampler takes the face's coordinates as they are, so the largest must be 1. */
function normalizeDirection(terms: Terms): void {
  const largest = coordinatesOf(terms)
    .map((part) => part.abs())
    .reduce((most, part) => most.max(part));
  const inverse = largest.unary(Op.Reciprocal);
  for (const name of coordinateNames) terms[name] = terms[name]!.mul(inverse);
}

const wholeLayer = (layer: Term, most: number): Term =>
  layer.unary(Op.RoundEven).cast(Op.FPToUI, Type.I32).binary(Op.UMin, most);
const withLowBits = (level: Term, mask: number, bits: Term): Term =>
  level.cast(Op.BitCast, Type.I32).and(~mask).or(bits).cast(Op.BitCast, Type.F32);

function placeGatherOffsets(access: ImageAccess, sampling: Sampling, fitsHeader: boolean): void {
  const { terms } = sampling;
  const isProgrammed = !fitsHeader && access.emitter.device.hasGatherOffsets;
  if (terms.reference) sampling.op = isProgrammed ? Op.Gather4POC : Op.Gather4C;
  else sampling.op = isProgrammed ? Op.Gather4PO : Op.Gather4;
  if (fitsHeader || isProgrammed) return;
  access.extents().forEach((extent, axis) => {
    const [coordinate, offset] = [coordinateNames[axis]!, offsetNames[axis]!];
    terms[coordinate] =
      terms[offset]?.cast(Op.SIToFP, Type.F32).fma(extent.unary(Op.Reciprocal), terms[coordinate]!) ??
      terms[coordinate];
    terms[offset] = undefined;
  });
}

/** Nothing if they are all 0. */
function takeOffsets(terms: Terms, shiftOf: (axis: number) => number): Term | undefined {
  let packed: Term | undefined;
  offsetNames.forEach((name, axis) => {
    const field = terms[name]?.and(2 * offsetReach - 1).shl(shiftOf(axis));
    packed = packed && field ? packed.or(field) : (packed ?? field);
    terms[name] = undefined;
  });
  return packed;
}

const takeHeaderOffsets = (terms: Terms): Term | undefined => takeOffsets(terms, (axis) => samplerOffsetShifts[axis]!);

const takesLaneOffsets = ({ emitter }: ImageAccess, op: Op): boolean =>
  emitter.device.hasLaneOffsets && !isGather(op) && op !== Op.SampleBC && op !== Op.SampleDC;

function packLaneOffsets(shape: ImageShape, { op, terms }: Sampling): void {
  const mask = 2 ** laneOffsetsBits - 1;
  const offsets = takeOffsets(terms, (axis) => axis * samplerOffsetBits)!;
  terms.laneOffsets = offsets;
  if (terms.level && !isZeroLevel(terms.level)) terms.level = withLowBits(terms.level, mask, offsets);
  else if (terms.reference || op === Op.SampleD)
    terms.laneOffsets = offsets
      .shl(laneOffsetsBits)
      .or(shape === ImageShape.PlaneArray ? wholeLayer(terms.r!, mask) : 0);
}

/** `hasQuads` says whether the lanes are pixels, with neighbours. */
export function lowerSampling(access: ImageAccess, type: Type, sampling: Sampling, hasQuads: boolean): Term[] {
  const { emitter, shape } = access;
  const { device } = emitter;
  const { terms } = sampling;
  const zero = emitter.number(Type.F32, 0);
  if (sampling.op === Op.QueryLod && !hasQuads)
    emitter.refuse(sampling.op, "only a fragment shader can ask for a level");
  const offsets = offsetNames.flatMap((name) => terms[name] ?? []);
  const fitsHeader = offsets.every(isHeaderOffset);
  if (isGather(sampling.op)) placeGatherOffsets(access, sampling, fitsHeader);
  else if (offsets.some((offset) => offset.isConstant && !isHeaderOffset(offset)))
    emitter.refuse(sampling.op, `a texel offset must be from ${-offsetReach} to ${offsetReach - 1}`);

  // A loop over the offsets would part the pixels of a quad. No message has a comparison, a bias and a least level.
  const needsSlopes =
    (!fitsHeader && !takesLaneOffsets(access, sampling.op)) || (sampling.op === Op.SampleBC && terms.minLevel);
  if (needsSlopes && hasQuads && takesDerivatives(sampling.op)) useSlopes(sampling, dimensionsOf(shape));
  if (sampling.op === Op.SampleD || sampling.op === Op.SampleDC) {
    const isDeep = shape === ImageShape.Volume || hasLayers(shape);
    if (isCube(shape) || terms.minLevel || (isDeep && !device.hasVolumeGradients))
      useLevel(sampling, levelFromSlopes(access, terms));
  }
  if (isCube(shape)) normalizeDirection(terms);
  if (takesDerivatives(sampling.op) && !hasQuads) useLevel(sampling, terms.level ?? zero);
  if (terms.level && isZeroLevel(terms.level)) terms.level = zero;
  else if (terms.level && shape === ImageShape.CubeArray && device.packsCubeLayers) {
    terms.level = withLowBits(terms.level, packedLayerMask, wholeLayer(terms.layer ?? zero, packedLayerMask));
    terms.layer = undefined;
  }

  const { op } = sampling;
  if (!fitsHeader && takesLaneOffsets(access, op)) packLaneOffsets(shape, sampling);
  const headerOffsets = op === Op.Gather4PO || op === Op.Gather4POC ? undefined : takeHeaderOffsets(terms);
  if (headerOffsets?.isConstant !== false) return access.send(op, type, extended(terms, { headerOffsets }));
  return forEachDistinct([headerOffsets], ([shared]) =>
    access.send(op, type, extended(terms, { headerOffsets: shared })),
  );
}

/** No message with a level of its own reports the chroma key, so in any stage the level comes from each four lanes. */
export function lowerKeyedSample(access: ImageAccess, type: Type, terms: Terms): Term[] {
  const { emitter } = access;
  if (!offsetNames.flatMap((name) => terms[name] ?? []).every(isHeaderOffset))
    emitter.refuse(Op.SampleKillPix, `a texel offset must be a constant from ${-offsetReach} to ${offsetReach - 1}`);
  if (isCube(access.shape)) normalizeDirection(terms);
  const headerOffsets = takeOffsets(terms, (axis) => samplerOffsetShifts[axis]!);
  const results = access.send(Op.SampleKillPix, type, extended(terms, { headerOffsets }));
  const mask = results.pop()!;
  const lane = laneId(emitter).and(emitter.device.simdWidths[0]! - 1);
  return [...results, mask.cast(Op.BitCast, Type.I32).lshr(lane).and(1).neg().cast(Op.BitCast, mask.type)];
}
