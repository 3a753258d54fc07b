/** Lowers the fragment stage's rows to what its payload holds and its messages give. */
import {
  type Func,
  Op,
  PixelArea,
  PixelValue,
  PlaneWord,
  Type,
  type Value,
  floatValue,
  isDerivative,
  noValue,
  opName,
  pixelWord,
  vectorType,
  wordsPerPlane,
} from "@spv2gen/ir";
import { type WordField, polygonFieldsOf, setupPlacesOf } from "@spv2gen/machine";
import { type FragmentFacts, Interpolation, pointSlot, slotOf, slotWords } from "@spv2gen/stage";
import type { Emitter } from "../../emitter.ts";
import { forEachDistinct } from "../../groups/distinct.ts";
import type { Term } from "../../term.ts";

const { I32, F16, F32 } = Type;
const pairType = vectorType(F32, 2);
const sixteenths = 16;
const mostSamples = 16;

type Pair = readonly [Term, Term];
const pairOf = (make: (index: number) => Term): Pair => [make(0), make(1)];

export const isPixelOperation = (op: Op): boolean =>
  (op >= Op.Discard && op <= Op.RTDualBlendSource) ||
  (op >= Op.PixelValue && op <= Op.RTRead) ||
  op === Op.InputVec ||
  isDerivative(op);

export function isLoweredPixelOperation(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (isDerivative(op)) return func.type(value) === F32;
  if (func.kernel?.shader?.fragment === undefined) return false;
  if (op === Op.PixelValue) return func.immediate(value) < (PixelValue.BackFacing as number);
  if (op === Op.PullSnappedBarys) return func.type(func.arg(value, 0)) === I32;
  return [
    Op.PixelWord,
    Op.InitDiscardMask,
    Op.PullSampleIndexBarys,
    Op.RTWrite,
    Op.RTDualBlendSource,
    Op.RTRead,
  ].includes(op);
}

export function lowerPixelOperation(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  const immediate = func.immediate(value);
  const operand = (index: number): Term => emitter.term(func.arg(value, index));
  if (isDerivative(op)) return lowerDerivative(op, operand(0));
  const facts = func.kernel?.shader?.fragment ?? emitter.refuse(op, `only a fragment shader can have ${opName(op)}`);
  const vector = ([first, second]: Pair): Value => emitter.vector([first.value, second.value]);
  switch (op) {
    case Op.InputVec: {
      const mode: Interpolation = func.immediate(func.arg(value, 0));
      const component = componentOf(facts, slotOf(immediate), immediate % slotWords);
      if (mode === Interpolation.Flat)
        return sharedWord(emitter, I32, PixelArea.Setup, setupPlacesOf(emitter.device, component).base).value;
      const weights =
        func.argCount(value) > 1 ? pairOf((index) => operand(1 + index)) : usualWeights(emitter, facts, mode);
      return interpolate(component, weights).cast(Op.BitCast, I32).value;
    }
    case Op.PixelValue:
      return lowerPixelValue(emitter, facts, immediate);
    case Op.UpdateDiscardMask:
      return operand(0).and(operand(1).not()).value;
    case Op.PullCentroidBarys:
      return vector(payloadWeights(emitter, immediate + Interpolation.PerspectiveCentroid));
    case Op.PullSnappedBarys:
      return vector(weightsAtOffset(pairOf(operand), immediate));
    case Op.PullSampleIndexBarys:
      return vector(weightsAtSample(operand(0).and(mostSamples - 1), immediate));
    default:
      return noValue;
  }
}

function lowerDerivative(op: Op, source: Term): Value {
  if (source.type === F32) return noValue;
  if (source.type !== F16) source.emitter.refuse(op, "only floats of 16 and 32 bits have derivatives");
  const difference = source.emitter.keep(op, F32, source.cast(Op.FPExt, F32).value);
  return source.emitter.cast(Op.FPTrunc, F16, difference);
}

const laneValue = (emitter: Emitter, type: Type, which: PixelValue): Term =>
  emitter.term(emitter.keep(Op.PixelValue, type, noValue, noValue, noValue, which));

const sharedWord = (emitter: Emitter, type: Type, area: PixelArea, place: number): Term =>
  emitter.term(emitter.keep(Op.PixelWord, type, noValue, noValue, noValue, pixelWord(area, place)));

const componentOf = ({ attributes }: FragmentFacts, slot: number, component: number): number =>
  attributes.findIndex((attribute) => attribute.slot === slot) * slotWords + component;

function interpolate(component: number, [first, second]: Pair): Term {
  const { emitter } = first;
  const places = setupPlacesOf(emitter.device, component);
  const coefficient = (byte: number): Term => sharedWord(emitter, F32, PixelArea.Setup, byte);
  return coefficient(places.first).fma(first, coefficient(places.second).fma(second, coefficient(places.base)));
}

const payloadWeights = (emitter: Emitter, mode: Interpolation): Pair =>
  pairOf((index) => laneValue(emitter, F32, PixelValue.FirstWeight + 2 * mode + index));

/** An invocation for one sample has all its inputs there. */
function usualWeights(emitter: Emitter, { perSample }: FragmentFacts, mode: Interpolation): Pair {
  const centre = mode >= Interpolation.Linear ? Interpolation.Linear : Interpolation.Perspective;
  return payloadWeights(emitter, perSample ? centre + Interpolation.PerspectiveSample : mode);
}

/** With `isTest`, the field stays where it is in its word. */
function headerField(emitter: Emitter, { byte, shift, width }: WordField, isTest = false): Term {
  const word = sharedWord(emitter, I32, PixelArea.Header, byte - (byte % 4));
  const first = shift + 8 * (byte % 4);
  return isTest ? word.and(1 << first) : word.lshr(first).and(2 ** width - 1);
}

const sampleIdOf = (emitter: Emitter, { perSample }: FragmentFacts): Term =>
  perSample ? laneValue(emitter, I32, PixelValue.SampleId).and(mostSamples - 1) : emitter.number(I32, 0);

function lowerPixelValue(emitter: Emitter, facts: FragmentFacts, which: PixelValue): Value {
  switch (which) {
    case PixelValue.SampleX:
    case PixelValue.SampleY:
      return facts.perSample ? noValue : emitter.integer(I32, sixteenths / 2);
    case PixelValue.SampleId:
      return sampleIdOf(emitter, facts).value;
    case PixelValue.Coverage:
      if (!facts.perSample) return noValue;
      return laneValue(emitter, I32, which).and(emitter.number(I32, 1).shl(sampleIdOf(emitter, facts))).value;
    case PixelValue.BackFacing:
      return headerField(emitter, polygonFieldsOf(emitter.device).backFacing, true).value;
    case PixelValue.Layer:
      return headerField(emitter, polygonFieldsOf(emitter.device).layer).value;
    case PixelValue.Viewport:
      return headerField(emitter, polygonFieldsOf(emitter.device).viewport).value;
    case PixelValue.PointX:
    case PixelValue.PointY: {
      const weights = usualWeights(emitter, facts, Interpolation.Perspective);
      return interpolate(componentOf(facts, pointSlot, which - PixelValue.PointX), weights).value;
    }
    default:
      if (which < PixelValue.X || which >= PixelValue.BackFacing)
        emitter.refuse(Op.PixelValue, "there is no such value");
      return noValue;
  }
}

/** Without a pixel interpolator. `place` is from the pixel's corner. */
function weightsFromPlanes(place: Pair, mode: Interpolation): Pair {
  const { emitter } = place[0];
  const area = mode === Interpolation.Linear ? PixelArea.LinearPlanes : PixelArea.PerspectivePlanes;
  const [x, y] = pairOf((axis) =>
    laneValue(emitter, I32, PixelValue.X + axis)
      .cast(Op.SIToFP, F32)
      .sub(sharedWord(emitter, F32, area, PlaneWord.StartX + axis))
      .add(place[axis]!),
  );
  const evaluate = (planes: PixelArea, plane: number): Term => {
    const word = (which: PlaneWord): Term => sharedWord(emitter, F32, planes, which + plane * wordsPerPlane);
    return word(PlaneWord.SlopeY).fma(y, word(PlaneWord.SlopeX).fma(x, word(PlaneWord.Constant)));
  };
  if (mode === Interpolation.Linear) return pairOf((plane) => evaluate(area, plane));
  const w = evaluate(PixelArea.DepthPlanes, 1).unary(Op.Reciprocal);
  return pairOf((plane) => evaluate(area, plane).mul(w));
}

function pull(op: Op, operands: readonly Term[], mode: Interpolation): Pair {
  const { emitter } = operands[0]!;
  const weights = emitter.keep(op, pairType, operands[0]!.value, operands[1]?.value, noValue, mode);
  return pairOf((index) => emitter.term(emitter.extract(weights, index)));
}

function weightsAtOffset(offsets: Pair, mode: Interpolation): Pair {
  const { emitter } = offsets[0];
  if (offsets[0].type !== F32) emitter.refuse(Op.PullSnappedBarys, "an offset is two floats");
  if (emitter.device.hasWidePixelPayload)
    return weightsFromPlanes(
      pairOf((axis) => offsets[axis]!.add(0.5)),
      mode,
    );
  const [least, most] = [-sixteenths / 2, sixteenths / 2 - 1];
  const snap = (offset: Term): Term =>
    offset.isConstant
      ? emitter.number(I32, Math.max(least, Math.min(most, (floatValue(emitter.func, offset.value) * sixteenths) | 0)))
      : offset.mul(sixteenths).cast(Op.FPToSI, I32).min(most);
  return pull(Op.PullSnappedBarys, offsets.map(snap), mode);
}

function weightsAtSample(sample: Term, mode: Interpolation): Pair {
  const { emitter } = sample;
  if (!emitter.device.hasWidePixelPayload) {
    if (sample.isConstant) return pull(Op.PullSampleIndexBarys, [sample], mode);
    const [first, second] = forEachDistinct([sample], (shared) => [...pull(Op.PullSampleIndexBarys, shared, mode)]);
    return [first!, second!];
  }
  const [isOdd, isHigh] = pairOf((bit) => sample.and(4 << bit).ne(0));
  const place = pairOf((axis) => {
    const word = (index: number): Term =>
      sharedWord(emitter, I32, PixelArea.SampleOffsets, axis * mostSamples + 4 * index);
    const four = isHigh.select(isOdd.select(word(3), word(2)), isOdd.select(word(1), word(0)));
    const offset = four.lshr(sample.and(3).shl(3)).and(0xff);
    return offset.cast(Op.SIToFP, F32).mul(1 / sixteenths);
  });
  return weightsFromPlanes(place, mode);
}
