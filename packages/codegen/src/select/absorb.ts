import type { Value } from "@spv2gen/ir";
import { Condition } from "@spv2gen/machine";
import { tempOf } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, conditionOfMode, noStep } from "../virtual/step.ts";
import { Opcode } from "@spv2gen/machine";
import type { Selector } from "./selector.ts";

/**
 * The one machine instruction of this block that computes all of a value into a temp of its own, and so can take on a
 * clamp, a condition or a predicate; or `noStep`.
 */
export function absorbableStep(selector: Selector, value: Value): Step {
  const { code } = selector;
  const ref = selector.ref(value);
  const step = selector.localDefiner(ref);
  if (step === noStep || step < selector.firstStepOf(value) || code.operation(step) >= Pseudo.Label) return noStep;
  const mode = code.mode(step);
  const setsFlag = conditionOfMode(mode) !== Condition.None && code.operation(step) !== Opcode.Sel;
  const isWhole = code.tempAt(code.resultSlot(step)) === tempOf(ref) && !(mode & Mode.Updates);
  return isWhole && !setsFlag ? step : noStep;
}
