import { Op, type Value, isZero } from "@spv2gen/ir";
import { Condition } from "@spv2gen/machine";
import { type Ref, tempOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionOfMode, noStep } from "../virtual/step.ts";
import { Opcode } from "@spv2gen/machine";
import type { Selector } from "./selector.ts";

/**
 * The one machine instruction of this block that computes all of a value into a temp of its own, and so can take on a
 * clamp, a condition or a predicate; or `noStep`. A product's last instruction can take on only a predicate.
 */
export function absorbableStep(selector: Selector, value: Value, takesProduct = false): Step {
  const { code } = selector;
  const ref = selector.ref(value);
  const step = selector.localDefiner(ref);
  if (step === noStep || step < selector.firstStepOf(value)) return noStep;
  const operation = code.operation(step);
  const isProduct = operation === Pseudo.MultiplyLow || operation === Pseudo.MultiplyHigh;
  if (operation >= Pseudo.Label && !(isProduct && takesProduct)) return noStep;
  const mode = code.mode(step);
  const setsFlag = conditionOfMode(mode) !== Condition.None && code.operation(step) !== Opcode.Sel;
  const isWhole = code.tempAt(code.resultSlot(step)) === tempOf(ref) && !(mode & Mode.Updates);
  return isWhole && !setsFlag ? step : noStep;
}

/** Runs a step again, into another destination. The first run is dead code if nothing else reads its result. */
export function repeatStep(selector: Selector, original: Step, dst: Ref, mode: number): void {
  const { code } = selector;
  const step = selector.begin(code.operation(original), code.mode(original) | mode, code.detail(original));
  selector.result(step, dst);
  for (let slot = code.sourceSlot(original); slot < code.endSlot(original); slot++)
    code.addSource(step, code.ref(slot));
}

/** Whether a value is the sum of an `AddCarry` or a `SubBorrow` whose carry nothing reads. */
export function isBareSum(selector: Selector, value: Value): boolean {
  const { func } = selector;
  if (func.op(value) !== Op.ExtractElement) return false;
  const pair = func.arg(value, 0);
  const op = func.op(pair);
  return (op === Op.AddCarry || op === Op.SubBorrow) && selector.isFoldable(pair) && isZero(func, func.arg(value, 1));
}

/** The row whose flags say what may be folded into the instruction that makes a value. */
export const rowOf = (selector: Selector, value: Value): Op =>
  selector.func.op(isBareSum(selector, value) ? selector.func.arg(value, 0) : value);
