/** A derivative is the difference of two lanes of a quad, whose lanes run along x first. */
import { Op, type Value } from "@spv2gen/ir";
import { DataType, Modifier, Opcode } from "@spv2gen/machine";
import { type Ref, Shape, modified, noRef, typed, viewModifier } from "../virtual/ref.ts";
import { Mode, Pseudo, QuadLanes } from "../virtual/step.ts";
import { defineFloat } from "./float.ts";
import type { Selector } from "./selector.ts";
import { floatSource } from "./sources.ts";

const { F, UD } = DataType;

function sidesOf(op: Op): [near: QuadLanes, far: QuadLanes] {
  if (op === Op.GradientXfine) return [QuadLanes.LeftColumn, QuadLanes.RightColumn];
  if (op === Op.GradientYfine) return [QuadLanes.UpperRow, QuadLanes.LowerRow];
  return [QuadLanes.UpperLeft, op === Op.GradientX ? QuadLanes.UpperRight : QuadLanes.LowerLeft];
}

/** Far enough for the derivatives of a vector along x to serve those along y. */
const copyReach = 16;

function recentCopy(selector: Selector, source: Ref, lanes: QuadLanes): Ref {
  const { code } = selector;
  for (const step of code.sequence.slice(-copyReach)) {
    if (code.operation(step) !== Pseudo.Quad || code.detail(step) !== (lanes as number)) continue;
    const copy = code.ref(code.resultSlot(step));
    if (code.ref(code.sourceSlot(step)) === source && selector.localDefiner(copy) === step) return copy;
  }
  return noRef;
}

export function selectDerivative(selector: Selector, value: Value): void {
  const { func, code, device } = selector;
  const op = func.op(value);
  const own = floatSource(selector, value, func.arg(value, 0));
  if (selector.isUniform(own)) return void selector.move(selector.define(value), selector.immediate(UD, 0));
  const source = selector.aligned(own, 4);
  const [near, far] = sidesOf(op);
  const write = (dst: Ref, detail: number, sources: readonly Ref[]): Ref => {
    const step = selector.begin(Pseudo.Quad, Mode.None, detail);
    selector.result(step, dst);
    for (const each of sources) code.addSource(step, each);
    return dst;
  };
  if (!device.fixesFloatLanePlaces && op !== Op.GradientYfine)
    return void write(defineFloat(selector, value), far | (near << 4), [source, selector.negated(source)]);
  const bits = modified(typed(source, UD), Modifier.None);
  const side = (lanes: QuadLanes): Ref =>
    modified(
      typed(recentCopy(selector, bits, lanes) || write(selector.temp(Shape.Lanes32), lanes, [bits]), F),
      viewModifier(source),
    );
  const [minuend, subtrahend] = [side(far), side(near)];
  selector.alu(Opcode.Add, defineFloat(selector, value), minuend, selector.negated(subtrahend));
}
