/** 64-bit values as two 32-bit halves. */
import { Op, type Value } from "@spv2gen/ir";
import { Condition, DataType, Opcode } from "@spv2gen/machine";
import { type Ref, refTo, tempOf, typed, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step, noStep } from "../virtual/step.ts";
import { absorbableStep, repeatStep } from "./absorb.ts";
import { compareIntoDword } from "./conditions.ts";
import type { Selector } from "./selector.ts";

const { D, UD } = DataType;

export function selectSplitPair(selector: Selector, value: Value): void {
  const whole = selector.ref(selector.func.arg(value, 0));
  selector.bindElements(value, [selector.part(whole, UD, 0), selector.part(whole, UD, 4)]);
}

export function selectJoinPair(selector: Selector, value: Value): void {
  const { func } = selector;
  const [low, high] = [func.arg(value, 0), func.arg(value, 1)];
  const isPushed = func.op(low) === Op.RuntimeValue && func.op(high) === Op.RuntimeValue;
  if (isPushed && func.immediate(low) % 2 === 0 && func.immediate(high) === func.immediate(low) + 1)
    return selector.alias(value, low);
  const whole = tempOf(selector.define(value));
  for (const index of [0, 1]) {
    const half = func.arg(value, index);
    const mode = index === 0 ? Mode.None : Mode.Updates;
    const sum = selector.diverges(half) === selector.diverges(value) ? movableSum(selector, half, index) : noStep;
    if (sum === noStep) selector.move(refTo(whole, UD, 4 * index), selector.ref(half), mode);
    else repeatStep(selector, sum, refTo(whole, D, 4 * index), mode);
  }
}

/** The step of a sum that only a join reads, if it can write its half of the whole; or `noStep`. */
function movableSum(selector: Selector, half: Value, index: number): Step {
  const { code, device } = selector;
  const isSum = selector.isFoldableOp(half, Op.Add) || selector.isFoldableOp(half, Op.Sub);
  const step = isSum && !device.hasInt64 ? absorbableStep(selector, half) : noStep;
  if (step === noStep || code.operation(step) === Opcode.Add) return step;
  // A ternary instruction's last source lies as its destination does, or is the same for all lanes.
  const isTernary = code.operation(step) === Opcode.Mad || code.operation(step) === Opcode.Add3;
  const isAligned = (4 * index) % device.ternaryDestinationAlignment === 0;
  return isTernary && isAligned && selector.isUniform(code.ref(code.sourceSlot(step) + 2)) ? step : noStep;
}

/** An address of either width, some bytes further on. */
export function offsetAddress(selector: Selector, address: Ref, bytes: number): Ref {
  const type = viewType(address);
  const result = selector.tempLike(address, type);
  const addend = selector.immediate(UD, bytes);
  if (type === UD || selector.device.hasInt64) selector.alu(Opcode.Add, result, address, addend);
  else {
    const [low, high] = [selector.tempLike(address, UD), selector.tempLike(address, UD)];
    const half = (byte: number): Ref => selector.aligned(selector.part(address, UD, byte), 4);
    writePairSum(selector, [low, high], [half(0), addend], [half(4), selector.immediate(UD, 0)], false);
    selector.move(refTo(tempOf(result), UD, 0), low);
    selector.move(refTo(tempOf(result), UD, 4), high, Mode.Updates);
  }
  return result;
}

/** `AddPair` and `SubPair`; `AddCarry` and `SubBorrow` have no high halves, and give the carry in their place. */
export function selectPairSum(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const hasHighs = op === Op.AddPair || op === Op.SubPair;
  const source = (index: number): Ref => selector.aligned(selector.ref(func.arg(value, index)), 4);
  const lows = [source(0), source(hasHighs ? 2 : 1)] as const;
  const highs = hasHighs ? [source(1), source(3)] : [];
  writePairSum(selector, selector.defineElements(value), lows, highs, op === Op.SubPair || op === Op.SubBorrow);
}

/** `sum` is as `isBareSum` says. */
export function selectBareSum(selector: Selector, sum: Value): void {
  const { func } = selector;
  const pair = func.arg(sum, 0);
  const second = selector.as(func.arg(pair, 1), D);
  const addend = func.op(pair) === Op.SubBorrow ? selector.negated(second) : second;
  selector.alu(Opcode.Add, selector.define(sum, D), selector.as(func.arg(pair, 0), D), addend);
}

function writePairSum(
  selector: Selector,
  results: readonly Ref[],
  lows: readonly [Ref, Ref],
  highs: readonly Ref[],
  subtracts: boolean,
): void {
  if (selector.isUniform(results[0]!)) return scalarPairSum(selector, results, lows, highs, subtracts);
  // A high half of zero is left out, unless something is taken from it.
  const zero = highs.findLastIndex((high) => selector.isImmediate(high) && selector.bitsOf(high) === 0);
  const kept = highs.filter((_, index) => index !== zero || (subtracts && index === 0));
  const sources = [selector.inRegister(lows[0]), lows[1], ...kept.map((high) => selector.inRegister(high))];
  const step = selector.begin(subtracts ? Pseudo.SubtractPair : Pseudo.AddPair);
  for (const result of results) selector.result(step, result);
  for (const ref of sources) selector.code.addSource(step, ref);
}

/** The accumulator's carry would need each scalar at the start of a register; a comparison does not. */
function scalarPairSum(
  selector: Selector,
  [low, high]: readonly Ref[],
  [a, b]: readonly [Ref, Ref],
  highs: readonly Ref[],
  subtracts: boolean,
): void {
  const signed = (ref: Ref): Ref => (subtracts ? selector.negated(typed(ref, D)) : typed(ref, D));
  selector.alu(Opcode.Add, typed(low!, D), typed(a, D), signed(b));
  const carry = typed(compareIntoDword(selector, Condition.Less, subtracts ? a : low!, b), D);
  if (highs.length === 0) return void selector.move(typed(high!, D), selector.negated(carry));
  const terms = [typed(highs[0]!, D), signed(selector.negated(carry)), signed(highs[1]!)] as const;
  if (selector.isImmediate(terms[2]) && selector.bitsOf(terms[2]) === 0)
    selector.alu(Opcode.Add, typed(high!, D), terms[0], terms[1]);
  else if (selector.device.hasAdd3) selector.alu(Opcode.Add3, typed(high!, D), ...terms);
  else {
    const partial = selector.tempLike(high!, D);
    selector.alu(Opcode.Add, partial, terms[0], terms[1]);
    selector.alu(Opcode.Add, typed(high!, D), partial, terms[2]);
  }
}
