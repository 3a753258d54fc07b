import { Trait, Type, type Value, hasTrait, isFloat } from "@spv2gen/ir";
import { Condition, DataType, Opcode } from "@spv2gen/machine";
import { type Ref, noRef, refTo, tempOf, viewType } from "../virtual/ref.ts";
import { type Guard, Mode, type Step, conditionOfMode, noStep } from "../virtual/step.ts";
import { absorbableStep, repeatStep, rowOf } from "./absorb.ts";
import { guardFor, noteGuardUse } from "./conditions.ts";
import { type Selector, floatTypeFor, isWide } from "./selector.ts";
import { floatSource } from "./sources.ts";

export function selectChoice(selector: Selector, value: Value): void {
  const { func } = selector;
  const guard = guardFor(selector, func.arg(value, 0), selector.diverges(value));
  const whenTrue = func.arg(value, 1);
  const whenFalse = func.arg(value, 2);
  if (!predicateOverwrite(selector, value, guard)) {
    // Of two constants the lesser goes to a register, so that choices either way round share it.
    const isLesser = func.isConstant(whenFalse) && func.immediate(whenTrue) < func.immediate(whenFalse);
    const swaps = func.isConstant(whenTrue) && !isLesser;
    choose(
      selector,
      value,
      swaps ? whenFalse : whenTrue,
      swaps ? whenTrue : whenFalse,
      swaps ? guard ^ Mode.Inverted : guard,
    );
  }
  noteGuardUse(selector, guard);
}

function choose(selector: Selector, value: Value, chosen: Value, otherwise: Value, guard: Guard): void {
  const type = selector.func.type(value);
  if (isFloat(type) && type !== Type.F16) {
    selector.needs.usesFloats = true;
    const dst = selector.define(value, floatTypeFor(type));
    selector.alu(
      Opcode.Sel,
      dst,
      floatSource(selector, value, chosen),
      floatSource(selector, value, otherwise),
      noRef,
      guard,
    );
  } else if (isWide(type)) {
    // There is no `sel` on 64-bit integers.
    const first = selector.as(otherwise, DataType.UQ);
    const second = selector.as(chosen, DataType.UQ);
    const dst = selector.define(value);
    selector.move(dst, first);
    selector.move(dst, second, guard | Mode.Updates);
  } else selector.alu(Opcode.Sel, selector.define(value), selector.ref(chosen), selector.ref(otherwise), noRef, guard);
}

/** A choice between two results that nothing else reads is one plain write, then one predicated write over it. */
function predicateOverwrite(selector: Selector, value: Value, guard: Guard): boolean {
  const { func, code } = selector;
  const trueStep = predicableStep(selector, value, func.arg(value, 1));
  const falseStep = predicableStep(selector, value, func.arg(value, 2));
  if (trueStep === noStep || falseStep === noStep) return false;
  // Running the later one again keeps its sources alive for the shorter time.
  const kept = code.ref(code.resultSlot(Math.min(trueStep, falseStep) as Step));
  const repeated = Math.max(trueStep, falseStep) as Step;
  const mode = Mode.Updates | (repeated === trueStep ? guard : guard ^ Mode.Inverted);
  repeatStep(selector, repeated, retargeted(code.ref(code.resultSlot(repeated)), kept), mode);
  selector.bind(value, kept);
  return true;
}

const retargeted = (view: Ref, model: Ref): Ref => refTo(tempOf(model), viewType(view));

function predicableStep(selector: Selector, choice: Value, arm: Value): Step {
  const { code } = selector;
  const fits =
    selector.isFoldable(arm) &&
    hasTrait(rowOf(selector, arm), Trait.Predicate) &&
    selector.diverges(arm) === selector.diverges(choice);
  const step = fits ? absorbableStep(selector, arm, true) : noStep;
  if (step === noStep) return noStep;
  // One lane of an Align16 instruction is one of a vector of four, and would test that lane's flag.
  if (selector.device.hasAlign16Ternary && code.sourceCount(step) === 3 && !selector.diverges(choice)) return noStep;
  return code.mode(step) & Mode.Guarded || conditionOfMode(code.mode(step)) !== Condition.None ? noStep : step;
}
