import { Flag, Op, Rounding, Trait, type Value, floatValue, hasTrait, neutralZero } from "@spv2gen/ir";
import { DataType, MathFunction, Modifier, Opcode, OpcodeTrait, hasTrait as hasOpcodeTrait } from "@spv2gen/machine";
import { type Ref, modified, noRef, viewType } from "../virtual/ref.ts";
import { Mode, noStep, roundingMode } from "../virtual/step.ts";
import { absorbableStep } from "./absorb.ts";
import { selectBound } from "./integer.ts";
import { type Selector, floatTypeFor } from "./selector.ts";
import { floatSource } from "./sources.ts";

const floatOneBits = 0x3f800000;

const source = (selector: Selector, value: Value, index: number): Ref =>
  floatSource(selector, value, selector.func.arg(value, index));

export function defineFloat(selector: Selector, value: Value): Ref {
  selector.needs.usesFloats = true;
  return selector.define(value, floatTypeFor(selector.func.type(value)));
}

export function selectFloatUnary(selector: Selector, value: Value, opcode: Opcode, subfunction = 0): void {
  selector.alu(opcode, defineFloat(selector, value), source(selector, value, 0), noRef, noRef, Mode.None, subfunction);
}

export function selectMath(selector: Selector, value: Value, operation: MathFunction): void {
  selectFloatUnary(selector, value, Opcode.Math, operation);
}

export function selectFloatBinary(
  selector: Selector,
  value: Value,
  opcode: Opcode,
  rounding = Rounding.NearestEven,
): void {
  selector.alu(
    opcode,
    defineFloat(selector, value),
    source(selector, value, 0),
    source(selector, value, 1),
    noRef,
    roundingMode(rounding),
  );
}

export function selectFloatSum(selector: Selector, value: Value): void {
  const { func } = selector;
  const subtracts = func.op(value) === Op.FSub;
  if (selector.needs.frame && func.flags(value) & Flag.Reassociate && selectSumOfProducts(selector, value)) return;
  const fused = isFusable(selector, value, func.arg(value, 0))
    ? 0
    : isFusable(selector, value, func.arg(value, 1))
      ? 1
      : -1;
  const signed = (ref: Ref, index: number): Ref => (subtracts && index === 1 ? selector.negated(ref) : ref);
  const dst = defineFloat(selector, value);
  if (fused < 0) {
    selector.alu(Opcode.Add, dst, source(selector, value, 0), signed(source(selector, value, 1), 1));
    return;
  }
  const product = func.arg(value, fused);
  const addend = signed(source(selector, value, 1 - fused), 1 - fused);
  selector.alu(Opcode.Mad, dst, addend, signed(source(selector, product, 0), fused), source(selector, product, 1));
}

/** The products of one row of a matrix. */
const longestChain = 4;

/** A sum of products that nothing else reads, from its first product on; or nothing. */
function chainEndingAt(selector: Selector, last: Value): Value[] | undefined {
  const { func } = selector;
  const chain: Value[] = [];
  for (let link = last; chain.length < longestChain; link = func.arg(link, 2)) {
    if (!selector.isFoldable(link) || !(func.flags(link) & Flag.Reassociate)) return undefined;
    chain.unshift(link);
    if (func.op(link) !== Op.Fma) return func.op(link) === Op.FMul && chain.length > 1 ? chain : undefined;
  }
  return undefined;
}

/** `matrix * vector + offset` starts from the offset, and so needs no sum of its own. */
function selectSumOfProducts(selector: Selector, sum: Value): boolean {
  const { func } = selector;
  const first = chainEndingAt(selector, func.arg(sum, 0));
  const chain = first ?? chainEndingAt(selector, func.arg(sum, 1));
  if (chain === undefined || selector.diverges(chain[0]!) !== selector.diverges(sum)) return false;
  const subtracts = func.op(sum) === Op.FSub;
  let total = source(selector, sum, first ? 1 : 0);
  if (subtracts && first) total = selector.negated(total);
  for (const link of chain) {
    const dst =
      link === chain.at(-1) ? defineFloat(selector, sum) : selector.tempFor(sum, floatTypeFor(func.type(sum)));
    const factor = source(selector, link, 0);
    selector.alu(
      Opcode.Mad,
      dst,
      total,
      subtracts && !first ? selector.negated(factor) : factor,
      source(selector, link, 1),
    );
    total = dst;
  }
  return true;
}

function isFusable(selector: Selector, sum: Value, term: Value): boolean {
  const { func } = selector;
  if (func.op(term) !== Op.FMul || !(func.flags(sum) & func.flags(term) & Flag.Contract)) return false;
  return selector.isFoldable(term) || (selector.needs.frame !== undefined && feedsTwoSums(selector, term));
}

/** As in `middle - half` and `middle + half`. If both take the product in, it needs no instruction. */
function feedsTwoSums({ func, flow: { uses }, block }: Selector, product: Value): boolean {
  const fuses = (user: Value): boolean =>
    (func.op(user) === Op.FAdd || func.op(user) === Op.FSub) &&
    func.block(user) === block &&
    (func.flags(user) & Flag.Contract) !== 0;
  return (
    func.block(product) === block &&
    uses.count(product) === 2 &&
    fuses(uses.user(product, 0)) &&
    fuses(uses.user(product, 1))
  );
}

export function selectFma(selector: Selector, value: Value): void {
  selector.alu(
    Opcode.Mad,
    defineFloat(selector, value),
    source(selector, value, 2),
    source(selector, value, 0),
    source(selector, value, 1),
  );
}

/** A product with 1 is a sum, and a sum with the zero that changes nothing is a product. */
export function selectControlledFma(selector: Selector, value: Value): void {
  const { func } = selector;
  const mode = roundingMode(func.immediate(value));
  const holds = (index: number, number: number): boolean =>
    func.isConstant(func.arg(value, index)) && Object.is(floatValue(func, func.arg(value, index)), number);
  const operand = (index: number): Ref => source(selector, value, index);
  const dst = defineFloat(selector, value);
  if (holds(1, 1)) selector.alu(Opcode.Add, dst, operand(0), operand(2), noRef, mode);
  else if (holds(2, neutralZero(func.immediate(value))))
    selector.alu(Opcode.Mul, dst, operand(0), operand(1), noRef, mode);
  else selector.alu(Opcode.Mad, dst, operand(2), operand(0), operand(1), mode);
}

export function selectFloatBound(selector: Selector, value: Value): void {
  const isMinimum = selector.func.op(value) === Op.FMin;
  selectBound(
    selector,
    defineFloat(selector, value),
    source(selector, value, 0),
    source(selector, value, 1),
    isMinimum,
  );
}

export function selectSign(selector: Selector, value: Value): void {
  const operand = selector.inRegister(source(selector, value, 0));
  const isNegation = selector.func.op(value) === Op.FNeg;
  selector.move(
    defineFloat(selector, value),
    isNegation ? selector.negated(operand) : modified(operand, Modifier.Absolute),
  );
}

export function selectCanonicalize(selector: Selector, value: Value): void {
  const one = selector.immediate(DataType.F, floatOneBits);
  selector.alu(Opcode.Mul, defineFloat(selector, value), source(selector, value, 0), one);
}

export function selectSaturate(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const clamped = func.arg(value, 0);
  const step =
    selector.isFoldable(clamped) && hasTrait(func.op(clamped), Trait.Saturate)
      ? absorbableStep(selector, clamped)
      : noStep;
  const fits = step !== noStep && hasOpcodeTrait(code.operation(step) as Opcode, OpcodeTrait.Saturate);
  if (fits && viewType(code.ref(code.resultSlot(step))) === DataType.F) {
    code.addMode(step, Mode.Saturate);
    selector.bind(value, selector.ref(clamped));
  } else selector.move(defineFloat(selector, value), selector.inRegister(source(selector, value, 0)), Mode.Saturate);
}
