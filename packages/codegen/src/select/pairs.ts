/** 64-bit values as two 32-bit halves. */
import { Op, type Value } from "@spv2gen/ir";
import { Condition, DataType, Opcode } from "@spv2gen/machine";
import { type Ref, refTo, tempOf, typed } from "../virtual/ref.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { compareIntoDword } from "./conditions.ts";
import type { Selector } from "./selector.ts";

const { D, UD } = DataType;

export function selectSplitPair(selector: Selector, value: Value): void {
  const whole = selector.ref(selector.func.arg(value, 0));
  selector.bindElements(value, [selector.part(whole, UD, 0), selector.part(whole, UD, 4)]);
}

export function selectJoinPair(selector: Selector, value: Value): void {
  const { func } = selector;
  const low = selector.ref(func.arg(value, 0));
  const high = selector.ref(func.arg(value, 1));
  const joined = tempOf(selector.define(value));
  selector.move(refTo(joined, UD, 0), low);
  selector.move(refTo(joined, UD, 4), high, Mode.Updates);
}

/** `AddPair` and `SubPair`; `AddCarry` and `SubBorrow` have no high halves, and give the carry in their place. */
export function selectPairSum(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const op = func.op(value);
  const hasHighs = op === Op.AddPair || op === Op.SubPair;
  const subtracts = op === Op.SubPair || op === Op.SubBorrow;
  const source = (index: number): Ref => selector.aligned(selector.ref(func.arg(value, index)), 4);
  const lows = [source(0), source(hasHighs ? 2 : 1)] as const;
  const highs = hasHighs ? [source(1), source(3)] : [];
  const results = selector.defineElements(value);
  if (!selector.diverges(value)) return scalarPairSum(selector, results, lows, highs, subtracts);
  const sources = [selector.inRegister(lows[0]), lows[1], ...highs.map((high) => selector.inRegister(high))];
  const step = selector.begin(subtracts ? Pseudo.SubtractPair : Pseudo.AddPair);
  for (const result of results) selector.result(step, result);
  for (const ref of sources) code.addSource(step, ref);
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
  if (highs.length === 0) selector.move(typed(high!, D), selector.negated(carry));
  else
    selector.alu(Opcode.Add3, typed(high!, D), typed(highs[0]!, D), signed(selector.negated(carry)), signed(highs[1]!));
}
