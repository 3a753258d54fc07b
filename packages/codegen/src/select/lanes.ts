/** Operations across the lanes of a thread. Each is one step, as it may use registers whatever the execution mask. */
import { Combiner, Op, type Value, identityBits, isFloat, isZero, noValue } from "@spv2gen/ir";
import { Condition, DataType, typeSize } from "@spv2gen/machine";
import { type Ref, Shape, pitchOf, typed, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionMode } from "../virtual/step.ts";
import { guardFor, noteGuardUse } from "./conditions.ts";
import { Coverage } from "./flags.ts";
import { type Selector, floatTypeFor, isWide, laneShapeFor, rawTypeFor } from "./selector.ts";

export function selectBallot(selector: Selector, value: Value): void {
  const { func, flags, code } = selector;
  const holds = func.arg(value, 0);
  const isTrue = func.isConstant(holds) && !isZero(func, holds);
  const guard = isTrue ? flags.claim((code.stepCount + 1) as Step) & ~Mode.Guarded : guardFor(selector, holds, true);
  const flips = isTrue || guard & Mode.Inverted ? Condition.Equal : Condition.NotEqual;
  selector.result(selector.begin(Pseudo.Ballot, guard | conditionMode(flips)), selector.define(value));
  noteGuardUse(selector, guard);
  flags.hold(noValue, guard, Coverage.Both);
}

function writeAcrossLanes(selector: Selector, operation: Pseudo, detail: number, results: Ref[], sources: Ref[]): void {
  const step = selector.begin(operation, Mode.None, detail);
  for (const result of results) selector.result(step, result);
  for (const source of sources) selector.code.addSource(step, source);
}

export function selectShuffle(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const own = selector.ref(func.arg(value, 0));
  if (selector.isUniform(own)) return void selector.move(selector.define(value), own);
  const source = pitchOf(code.shapeOf(own)) < 4 ? selector.aligned(own, 4) : own;
  const lane = selector.aligned(selector.ref(func.arg(value, 1)), 4);
  const dst = selector.define(value);
  if (!selector.isUniform(lane))
    return writeAcrossLanes(selector, Pseudo.Shuffle, 0, [dst, selector.temp(Shape.Lanes32)], [source, lane]);
  const scalar = selector.isUniform(dst) ? dst : selector.temp(Shape.Scalar32);
  writeAcrossLanes(selector, Pseudo.ReadLane, 0, [scalar], [source, lane]);
  if (scalar !== dst) selector.move(dst, scalar);
}

/** Writes lane 0 of a source to part of a uniform temp, or with `Mode.None`, to all of it. */
export function copyLaneZero(selector: Selector, dst: Ref, source: Ref, mode: Mode): void {
  const { code } = selector;
  if (selector.isUniform(source)) return void selector.move(dst, source, mode);
  const own = pitchOf(code.shapeOf(source)) < 4 ? selector.aligned(source, 4) : source;
  for (let byte = 0; byte < typeSize(viewType(source)); byte += 4) {
    const step = selector.begin(Pseudo.ReadLane, byte === 0 ? mode : Mode.Updates);
    selector.result(step, selector.part(dst, DataType.UD, byte));
    code.addSource(step, selector.part(own, DataType.UD, byte));
    code.addSource(step, selector.immediate(DataType.UD, 0));
  }
}

/** `WaveAll`, `WavePrefix` and `WaveClustered`. */
export function selectCombination(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const type = func.type(value);
  const combiner: Combiner = func.immediate(value);
  const isUnsigned = combiner === Combiner.UMin || combiner === Combiner.UMax;
  const integer = isWide(type) ? DataType.Q : isUnsigned ? DataType.UD : DataType.D;
  const work = typed(selector.temp(laneShapeFor(type)), isFloat(type) ? floatTypeFor(type) : integer);
  const sources = [
    selector.aligned(selector.inRegister(selector.ref(func.arg(value, 0))), isWide(type) ? 8 : 4),
    selector.immediate(rawTypeFor(type), ...identityBits(combiner, isWide(type))),
  ];
  if (op === Op.WaveClustered) sources.push(selector.ref(func.arg(value, 1)));
  selector.needs.usesFloats ||= isFloat(type);
  const operation = op === Op.WaveAll ? Pseudo.Reduce : op === Op.WavePrefix ? Pseudo.Scan : Pseudo.ReduceClusters;
  writeAcrossLanes(selector, operation, combiner, [selector.define(value), work], sources);
}
