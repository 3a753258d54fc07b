/** Message phases, motion estimation and video analytics. Their kernels have 16 lanes. */
import {
  Op,
  Type,
  type Value,
  isMotionRow,
  isZero,
  lengthOf,
  opName,
  referencesOf,
  takesFilter,
  writtenLane,
} from "@spv2gen/ir";
import {
  AnalyticsFunction,
  DataType,
  MotionMessage,
  SharedFunction,
  analyticsDescriptor,
  analyticsMode,
  motionDescriptor,
  motionUnit,
} from "@spv2gen/machine";
import { listOf, refuse } from "@spv2gen/stage";
import { type Ref, Shape } from "../virtual/ref.ts";
import { samplersWithoutHeader } from "../virtual/sampler-use.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { copyLaneZero } from "./lanes.ts";
import { wholeElements } from "./matrices.ts";
import type { Selector } from "./selector.ts";

const registersPerElement = 2;

function uniformOperand(selector: Selector, value: Value): Ref {
  const ref = selector.as(value, DataType.UD);
  if (selector.isUniform(ref)) return ref;
  const word = selector.temp(Shape.Scalar32);
  copyLaneZero(selector, word, ref, Mode.None);
  return word;
}

/** A chain of writes to one element is one step, which the last of them makes. */
function selectPhaseWrite(selector: Selector, value: Value): void {
  const { func, flow, code } = selector;
  const isAbsorbed = (write: Value): boolean => {
    if (!selector.isFoldableOp(write, Op.SetMessagePhaseX)) return false;
    const user = flow.uses.user(write, 0);
    return func.op(user) === Op.SetMessagePhaseX && func.arg(user, 0) === write && func.block(user) === selector.block;
  };
  if (isAbsorbed(value)) return;
  const words = new Map<number, Value>();
  let base = value;
  do {
    if (!words.has(writtenLane(func, base))) words.set(writtenLane(func, base), func.arg(base, 3));
    base = func.arg(base, 0);
  } while (isAbsorbed(base));
  const writes = [...words].filter(([, word]) => !isZero(func, word) || !isZero(func, base));
  const sources = [
    selector.aligned(selector.ref(base), 4),
    ...writes.toSorted(([a], [b]) => a - b).map(([, word]) => uniformOperand(selector, word)),
  ];
  const lanes = writes.reduce((mask, [lane]) => mask | (1 << lane), 0);
  const step = selector.begin(Pseudo.WriteLanes, Mode.None, lanes);
  selector.result(step, selector.define(value));
  for (const source of sources) code.addSource(step, source);
}

function selectMotion(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const op = func.op(value);
  const message =
    op === Op.VmeSendIME
      ? MotionMessage.IntegerSearch
      : op === Op.VmeSendFBR
        ? MotionMessage.Refinement
        : MotionMessage.SkipAndIntraCheck;
  const source = func.immediate(func.arg(value, 0));
  const payload = wholeElements(selector, func.arg(value, 1));
  // A reply has an odd number of phases.
  const replied = lengthOf(func.type(value)) * registersPerElement - 1;
  const step = selector.begin(Pseudo.MediaMessage, Mode.None, motionUnit(message));
  code.setMessage(
    step,
    motionDescriptor(message, source, payload.length * registersPerElement, replied),
    0,
    payload.length,
  );
  for (const result of selector.defineElements(value)) selector.result(step, result);
  for (const element of payload) code.addSource(step, element);
  const { mediaImages } = selector.needs.payload.bindings;
  for (const image of [func.arg(value, 0), ...referencesOf(func, value)]) mediaImages.add(func.immediate(image));
}

type Analysis = readonly [kind: AnalyticsFunction, replyRegisters: number, givesOneRow?: true];

const analyses = (): Partial<Record<Op, Analysis>> => ({
  [Op.VaErode]: [AnalyticsFunction.Erode, 1],
  [Op.VaDilate]: [AnalyticsFunction.Dilate, 1],
  [Op.VaMinMaxFilter]: [AnalyticsFunction.MinMaxFilter, 8],
  [Op.VaConvolve]: [AnalyticsFunction.Convolve, 4],
  [Op.VaConvolveGRF16x1]: [AnalyticsFunction.Convolve, 1, true],
  [Op.VaConvolveGRF16x4]: [AnalyticsFunction.Convolve, 4],
  [Op.VaMinMax]: [AnalyticsFunction.MinMax, 1, true],
  [Op.VaCentroid]: [AnalyticsFunction.Centroid, 4, true],
  [Op.VaBoolCentroid]: [AnalyticsFunction.BoolCentroid, 2, true],
  [Op.VaBoolSum]: [AnalyticsFunction.BoolCentroid, 2, true],
});

function selectAnalytics(selector: Selector, value: Value): void {
  const { func, code, needs } = selector;
  const op = func.op(value);
  const [kind, replied, givesOneRow = false] = analyses()[op]!;
  const sampler = takesFilter(op) ? needs.payload.bindings.samplerIndex(func.immediate(func.arg(value, 1))) : 0;
  if (sampler >= samplersWithoutHeader)
    refuse("unsupported", `${opName(op)} can only use a kernel's first ${samplersWithoutHeader} samplers`, {
      function: func.name,
    });
  const sources: Ref[] = [];
  for (let index = takesFilter(op) ? 2 : 1; index < func.argCount(value); index++)
    sources.push(selector.inRegister(uniformOperand(selector, func.arg(value, index))));
  const results =
    func.type(value) === Type.Void
      ? listOf(Math.ceil(replied / registersPerElement), () => selector.temp(Shape.Lanes32))
      : selector.defineElements(value);
  const step = selector.begin(Pseudo.MediaMessage, Mode.None, SharedFunction.Sampler);
  const descriptor = analyticsDescriptor(func.immediate(func.arg(value, 0)), sampler, replied);
  code.setMessage(step, descriptor, analyticsMode(kind, givesOneRow), 0);
  code.setBinding(step, 0, sources.length);
  for (const result of results) selector.result(step, result);
  for (const source of sources) code.addSource(step, source);
}

export function selectMediaRow(selector: Selector, value: Value): void {
  const op = selector.func.op(value);
  if (op === Op.SetMessagePhaseX) selectPhaseWrite(selector, value);
  else if (isMotionRow(op)) selectMotion(selector, value);
  else selectAnalytics(selector, value);
}
