/** Clamps of integers to a type's range, as the saturation of a destination. */
import { Flag, Op, Trait, Type, type Value, bitsOf, hasTrait, isZero, noValue } from "@spv2gen/ir";
import { DataType, Modifier, Opcode } from "@spv2gen/machine";
import { viewModifier } from "../virtual/ref.ts";
import { Mode, noStep } from "../virtual/step.ts";
import { absorbableStep, repeatStep } from "./absorb.ts";
import type { Selector } from "./selector.ts";
import { narrowType } from "./sources.ts";

/** Makes the larger of 0 and an extension, or a sum that cannot wrap, one unsigned write. Says whether it did. */
export function selectNonNegative(selector: Selector, bound: Value): boolean {
  const { func, code } = selector;
  const clamped = func.arg(bound, 0);
  const op = func.op(clamped);
  const isExact = op === Op.SExt || (op === Op.Add && (func.flags(clamped) & Flag.NoSignedWrap) !== 0);
  if (!isExact || !isZero(func, func.arg(bound, 1)) || !hasTrait(op, Trait.Saturate)) return false;
  const step = selector.isFoldable(clamped) ? absorbableStep(selector, clamped) : noStep;
  if (step === noStep || code.operation(step) !== (op === Op.Add ? Opcode.Add : Opcode.Mov)) return false;
  // The negation of the most negative number wraps in the IR, but need not in the hardware.
  for (let slot = code.sourceSlot(step); slot < code.endSlot(step); slot++)
    if (viewModifier(code.ref(slot)) !== Modifier.None) return false;
  repeatStep(selector, step, selector.define(bound, DataType.UD), Mode.Saturate);
  return true;
}

/** What a minimum or a maximum with this constant bounds, or `noValue`. */
function boundedBy(selector: Selector, value: Value, op: Op, limit: number): Value {
  const { func } = selector;
  const fits =
    value !== noValue && selector.isFoldableOp(value, op) && selector.smallConstant(func.arg(value, 1)) === limit;
  return fits ? func.arg(value, 0) : noValue;
}

const clampedTo = (selector: Selector, value: Value, least: number, most: number): Value =>
  boundedBy(selector, boundedBy(selector, value, Op.SMin, most), Op.SMax, least) ||
  boundedBy(selector, boundedBy(selector, value, Op.SMax, least), Op.SMin, most);

/** Makes the truncation of a word that was clamped to the narrow type's range one move. Says whether it did. */
export function selectSaturatedTruncation(selector: Selector, value: Value): boolean {
  const { func } = selector;
  const word = func.arg(value, 0);
  const op = func.op(word);
  if (op < Op.SMin || op > Op.UMin || func.type(word) !== Type.I32 || !hasTrait(Op.Trunc, Trait.Saturate)) return false;
  const bits = bitsOf(func.type(value));
  const half = 1 << (bits - 1);
  const signed = clampedTo(selector, word, -half, half - 1);
  const unsigned = boundedBy(selector, word, Op.UMin, 2 * half - 1);
  const source = signed || unsigned || clampedTo(selector, word, 0, 2 * half - 1);
  if (source === noValue) return false;
  const operand = selector.inRegister(selector.as(source, source === unsigned ? DataType.UD : DataType.D));
  selector.move(selector.define(value, narrowType(bits, source === signed)), operand, Mode.Saturate);
  return true;
}
