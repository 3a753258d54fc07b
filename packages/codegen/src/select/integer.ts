/** Arithmetic and shifts on 32-bit and 64-bit integers. */
import { Op, Trait, type Value, hasTrait } from "@spv2gen/ir";
import { Condition, DataType, MathFunction, Modifier, Opcode, typeSize } from "@spv2gen/machine";
import { type Ref, modified, noRef, typed, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, conditionMode } from "../virtual/step.ts";
import { upperBound } from "./ranges.ts";
import { type Selector, isWide } from "./selector.ts";
import { integerSource, isNegation, narrowView, wideSource } from "./sources.ts";
import { selectNonNegative } from "./clamps.ts";

const { D, UD, Q, UQ, UW, W } = DataType;

export function selectSum(selector: Selector, value: Value): void {
  const { func } = selector;
  const left = func.arg(value, 0);
  const right = func.arg(value, 1);
  const subtracts = func.op(value) === Op.Sub;
  if (isWide(func.type(value))) {
    const addend = subtracts ? selector.negated(selector.as(right, Q)) : wideSource(selector, right);
    const augend = wideSource(selector, left);
    // The sum has the width of its widest source.
    const isNarrow = typeSize(viewType(augend)) < 8 && typeSize(viewType(addend)) < 8;
    selector.alu(Opcode.Add, selector.define(value, Q), isNarrow ? selector.as(left, Q) : augend, addend);
    return;
  }
  const plain = integerSource(selector, value, right, D);
  const addend = subtracts ? selector.negated(plain) : plain;
  if (foldIntoSum(selector, value, left, addend)) return;
  const augend = integerSource(selector, value, left, D);
  if (subtracts || !foldIntoSum(selector, value, right, augend))
    selector.alu(Opcode.Add, selector.define(value, D), augend, addend);
}

/** Makes `inner + other` one `add3` or `mad`, if `inner` is a sum or a short product. */
function foldIntoSum(selector: Selector, sum: Value, inner: Value, other: Ref): boolean {
  const { func } = selector;
  const op = func.op(inner);
  if (!selector.isFoldable(inner)) return false;
  if ((op === Op.Add || op === Op.Sub) && selector.needs.device.hasAdd3) {
    const first = integerSource(selector, inner, func.arg(inner, 0), D);
    const plain = integerSource(selector, inner, func.arg(inner, 1), D);
    return add3(selector, sum, first, op === Op.Sub ? selector.negated(plain) : plain, other);
  }
  if (typeSize(viewType(other)) === 1 || selector.device.hasAlign16Ternary) return false;
  if (op === Op.Shl) {
    const count = selector.smallConstant(func.arg(inner, 1));
    const isFar = count === undefined || count >>> 0 > 15;
    if (count === undefined || (isFar && selector.device.hasAdd3)) return false;
    // One factor has to be a word, and only the low word survives a far shift.
    const shifted = selector.as(func.arg(inner, 0), isFar ? UW : D);
    const factor = selector.immediate(isFar ? D : UW, 1 << count);
    selector.alu(Opcode.Mad, selector.define(sum, D), other, isFar ? factor : shifted, isFar ? shifted : factor);
    return true;
  }
  const short = op === Op.Mul ? shortFactorIndex(selector, inner) : -1;
  if (short < 0) return false;
  const long = selector.as(func.arg(inner, 1 - short), D);
  selector.alu(Opcode.Mad, selector.define(sum, D), other, long, wordOf(selector, func.arg(inner, short)));
  return true;
}

/** Only the outer sources may be immediates, and the last must lie like the destination. */
function add3(selector: Selector, sum: Value, a: Ref, b: Ref, c: Ref): boolean {
  if (typeSize(viewType(a)) === 1 || typeSize(viewType(b)) === 1 || typeSize(viewType(c)) === 1) return false;
  const dst = selector.define(sum, D);
  if (selector.isImmediate(b)) selector.alu(Opcode.Add3, dst, a, c, b);
  else if (selector.isAligned(c, 4)) selector.alu(Opcode.Add3, dst, a, b, c);
  else if (selector.isAligned(b, 4)) selector.alu(Opcode.Add3, dst, a, c, b);
  else selector.alu(Opcode.Add3, dst, b, c, a);
  return true;
}

function isWord(selector: Selector, value: Value): boolean {
  const constant = selector.smallConstant(value);
  if (constant !== undefined) return constant >= -0x8000 && constant <= 0xffff;
  return selector.func.op(value) === Op.SExt || upperBound(selector.func, value) <= 0xffff;
}

/** The multiplier takes 32 by 16 bits in one step. */
function shortFactorIndex(selector: Selector, product: Value): number {
  if (isWord(selector, selector.func.arg(product, 1))) return 1;
  return isWord(selector, selector.func.arg(product, 0)) ? 0 : -1;
}

function wordOf(selector: Selector, value: Value): Ref {
  const signed = selector.func.op(value) === Op.SExt || (selector.smallConstant(value) ?? 0) < 0;
  return selector.as(value, signed ? W : UW);
}

export function selectProduct(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const short = op === Op.Mul ? shortFactorIndex(selector, value) : -1;
  if (short >= 0) {
    const long = selector.inRegister(selector.as(func.arg(value, 1 - short), D));
    selector.alu(Opcode.Mul, selector.define(value, D), long, wordOf(selector, func.arg(value, short)));
    return;
  }
  const type = op === Op.UMulHigh ? UD : D;
  const constantFirst = Number(func.isConstant(func.arg(value, 0)));
  const left = selector.aligned(selector.inRegister(selector.as(func.arg(value, constantFirst), type)), 4);
  const right = selector.aligned(selector.as(func.arg(value, 1 - constantFirst), type), 4);
  const dst = selector.define(value, type);
  if (op === Op.Mul && selector.device.hasDwordMultiply) return void selector.alu(Opcode.Mul, dst, left, right);
  const step = selector.begin(op === Op.Mul ? Pseudo.MultiplyLow : Pseudo.MultiplyHigh, selector.modeFor(dst));
  selector.result(step, dst);
  selector.code.addSource(step, left);
  selector.code.addSource(step, right);
}

export function selectAverage(selector: Selector, value: Value): void {
  const type = selector.func.op(value) === Op.SAverage ? D : UD;
  const source = (index: number): Ref => selector.as(selector.func.arg(value, index), type);
  selector.alu(Opcode.Avg, selector.define(value, type), source(0), source(1));
}

export function selectDivision(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const type = op === Op.SDiv || op === Op.SRem ? D : UD;
  const source = (index: number): Ref => selector.inRegister(selector.as(func.arg(value, index), type));
  const operation = op === Op.SDiv || op === Op.UDiv ? MathFunction.Iqot : MathFunction.Irem;
  selector.alu(Opcode.Math, selector.define(value, type), source(0), source(1), noRef, Mode.None, operation);
}

/** The hardware takes a count modulo the width, so a mask that keeps those bits is dropped. */
function shiftCount(selector: Selector, shift: Value, count: Value, bits: number): Ref {
  const { func } = selector;
  const constant = selector.smallConstant(count);
  if (constant !== undefined) return selector.immediate(UD, constant & (bits - 1));
  const mask = func.op(count) === Op.And ? selector.smallConstant(func.arg(count, 1)) : undefined;
  const isRedundant = mask !== undefined && (~mask & (bits - 1)) === 0 && func.block(count) === selector.block;
  const bare = isRedundant ? func.arg(count, 0) : count;
  if (bits === 32 && isNegation(selector, bare) && hasTrait(func.op(shift), Trait.Modifiers))
    return selector.negated(selector.as(func.arg(bare, 1), D));
  return selector.part(selector.ref(bare), UD, 0);
}

export function selectShift(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const shifted = func.arg(value, 0);
  const opcode = op === Op.Shl ? Opcode.Shl : op === Op.LShr ? Opcode.Shr : Opcode.Asr;
  if (isWide(func.type(value))) {
    const type = op === Op.LShr ? UQ : Q;
    const isShortLeft = op === Op.Shl && (selector.smallConstant(func.arg(value, 1)) ?? 32) >>> 0 < 32;
    const source =
      isShortLeft && !func.isConstant(shifted) ? wideSource(selector, shifted) : selector.as(shifted, type);
    selector.alu(opcode, selector.define(value, type), source, shiftCount(selector, value, func.arg(value, 1), 64));
    return;
  }
  const type = op === Op.LShr ? UD : D;
  const source = integerSource(selector, value, shifted, type);
  selector.alu(opcode, selector.define(value, type), source, shiftCount(selector, value, func.arg(value, 1), 32));
}

export function selectRotation(selector: Selector, value: Value): void {
  const { func } = selector;
  selector.alu(
    Opcode.Rol,
    selector.define(value),
    selector.ref(func.arg(value, 0)),
    shiftCount(selector, value, func.arg(value, 2), 32),
  );
}

/** Selects a value that is one byte or word of another as a single move. */
export function selectNarrowRead(selector: Selector, value: Value): boolean {
  const view = narrowView(selector, value);
  if (view !== noRef) selector.move(selector.define(value, D), view);
  return view !== noRef;
}

export function selectBound(selector: Selector, dst: Ref, left: Ref, right: Ref, isMinimum: boolean): void {
  const mode = conditionMode(isMinimum ? Condition.Less : Condition.GreaterOrEqual);
  const swaps = selector.isImmediate(left);
  selector.alu(Opcode.Sel, dst, swaps ? right : left, swaps ? left : right, noRef, mode);
}

export function selectIntegerBound(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  if (op === Op.SMax && selectNonNegative(selector, value)) return;
  const type = op === Op.SMin || op === Op.SMax ? D : UD;
  const left = selector.as(func.arg(value, 0), type);
  selectBound(
    selector,
    selector.define(value, type),
    left,
    selector.as(func.arg(value, 1), type),
    op === Op.SMin || op === Op.UMin,
  );
}

export function selectAbsolute(selector: Selector, value: Value): void {
  const source = selector.inRegister(selector.as(selector.func.arg(value, 0), D));
  selector.move(selector.define(value, D), modified(source, Modifier.Absolute));
}

export function selectSaturatingSum(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const type = op === Op.SAddSaturate || op === Op.SSubSaturate ? D : UD;
  const left = selector.as(func.arg(value, 0), type);
  const right = selector.as(func.arg(value, 1), type);
  const dst = selector.define(value, type);
  if (op === Op.USubSaturate) {
    const larger = selector.tempLike(dst, UD);
    selectBound(selector, larger, left, right, false);
    selector.alu(Opcode.Add, typed(dst, D), typed(larger, D), selector.negated(typed(right, D)));
  } else if (op === Op.SSubSaturate) {
    // The most negative number has no negation, so it is subtracted in two halves.
    const half = selector.tempLike(right, D);
    const rest = selector.tempLike(right, D);
    const partial = selector.tempLike(dst, D);
    selector.alu(Opcode.Asr, half, right, selector.immediate(UD, 1));
    selector.alu(Opcode.Add, rest, right, selector.negated(half));
    selector.alu(Opcode.Add, partial, left, selector.negated(half), noRef, Mode.Saturate);
    selector.alu(Opcode.Add, dst, partial, selector.negated(rest), noRef, Mode.Saturate);
  } else selector.alu(Opcode.Add, dst, left, right, noRef, Mode.Saturate);
}
