/**
 * A boolean has two forms: a dword of all ones or zeros, and bits of a flag register. Each gets its dword where it is
 * defined, and a flag where one is needed; what goes unread is removed later.
 */
import {
  Flag,
  FloatPredicate,
  IntPredicate,
  Op,
  Rounding,
  Trait,
  Type,
  type Value,
  hasTrait,
  invertIntPredicate,
  isSignedPredicate,
  isZero,
  swapPredicate,
  unorderedBit,
} from "@spv2gen/ir";
import {
  Condition,
  DataType,
  Opcode,
  OpcodeTrait,
  hasTrait as hasOpcodeTrait,
  isFloatType,
  typeSize,
} from "@spv2gen/machine";
import { type Ref, noRef, nullRef, viewType } from "../virtual/ref.ts";
import {
  type Guard,
  Mode,
  type Step,
  conditionMode,
  flagMode,
  flagOfMode,
  noStep,
  roundingMode,
} from "../virtual/step.ts";
import { absorbableStep, rowOf } from "./absorb.ts";
import { Coverage, noGuard } from "./flags.ts";
import { isNot } from "./logic.ts";
import { type Selector, floatTypeFor } from "./selector.ts";
import { floatSource, signedSource } from "./sources.ts";

/** By the relation bits of a predicate. On floats, only `NotEqual` holds for NaN. */
const conditions = [
  Condition.None,
  Condition.Less,
  Condition.Equal,
  Condition.LessOrEqual,
  Condition.Greater,
  Condition.NotEqual,
  Condition.GreaterOrEqual,
  Condition.None,
];
const relationBits = 7;
const anyRounding = roundingMode(Rounding.TowardZero);
/** How many `and`s and `or`s deep a chain of predicated comparisons goes. */
const chainDepth = 6;

const flagOnly = (guard: Guard): number => flagMode(flagOfMode(guard));
const isComparison = (op: Op): boolean => op === Op.ICmp || op === Op.FCmp;

/** A guard that holds where a boolean is true, for a step that runs in one lane or in the active lanes. */
export function guardFor(selector: Selector, value: Value, perLane: boolean, depth = chainDepth): Guard {
  const { flags } = selector;
  let guard = flags.find(value, perLane ? Coverage.ActiveLanes : Coverage.FirstBit);
  if (guard === noGuard) guard = computeGuard(selector, value, perLane, depth);
  flags.touch(guard, nextStep(selector));
  return guard;
}

const nextStep = (selector: Selector): Step => selector.code.stepCount as Step;

/** A step that reads a guard must say so, or an earlier step might later be given its flag. */
export function noteGuardUse(selector: Selector, guard: Guard): void {
  selector.flags.touch(guard, (nextStep(selector) - 1) as Step);
}

function laneMode(selector: Selector, value: Value, perLane: boolean): Mode {
  if (selector.diverges(value)) return Mode.None;
  return perLane ? Mode.AllLanes : Mode.Scalar;
}

function hold(selector: Selector, value: Value, guard: Guard, mode: Mode): Guard {
  noteGuardUse(selector, guard);
  const coverage = mode === Mode.None ? Coverage.ActiveLanes : mode === Mode.Scalar ? Coverage.FirstBit : Coverage.Both;
  return selector.flags.hold(value, guard, coverage);
}

const claim = (selector: Selector): Guard => selector.flags.claim((nextStep(selector) + 1) as Step);

function computeGuard(selector: Selector, value: Value, perLane: boolean, depth: number): Guard {
  const { func } = selector;
  const op = func.op(value);
  const mode = laneMode(selector, value, perLane);
  if (func.block(value) === selector.block) {
    if (isComparison(op)) return hold(selector, value, compare(selector, value, noRef, mode), mode);
    if (depth > 0 && isNot(selector, value))
      return guardFor(selector, func.arg(value, 0), perLane, depth - 1) ^ Mode.Inverted;
    const chained = depth > 0 && (op === Op.And || op === Op.Or) ? chain(selector, value, mode, depth) : noGuard;
    if (chained !== noGuard) return hold(selector, value, chained, mode);
    const absorbed = absorbCondition(selector, value, Condition.NotEqual, mode);
    if (absorbed !== noGuard) return hold(selector, value, absorbed, mode);
  }
  const guard = claim(selector);
  const zero = selector.immediate(DataType.D, 0);
  selector.alu(
    Opcode.Cmp,
    nullRef(DataType.D),
    selector.as(value, DataType.D),
    zero,
    noRef,
    mode | flagOnly(guard) | conditionMode(Condition.NotEqual),
  );
  return hold(selector, value, guard, mode);
}

/** `a && b` is b's comparison in the lanes where a holds, into the same flag; `a || b`, in the other lanes. */
function chain(selector: Selector, value: Value, mode: Mode, depth: number): Guard {
  const { func } = selector;
  const lastIndex = isSimpleComparison(selector, func.arg(value, 1)) ? 1 : 0;
  const last = func.arg(value, lastIndex);
  if (!isSimpleComparison(selector, last)) return noGuard;
  const guard = guardFor(selector, func.arg(value, 1 - lastIndex), mode !== Mode.Scalar, depth - 1);
  const inverted = (guard & Mode.Inverted) !== 0;
  let predicate = func.immediate(last);
  if (func.op(last) === Op.ICmp) predicate = inverted ? invertIntPredicate(predicate) : predicate;
  else if (isInvertedInHardware(predicate) !== inverted) return noGuard;
  else if (inverted) predicate ^= relationBits | unorderedBit;
  const runsWhere = func.op(value) === Op.And ? guard : guard ^ Mode.Inverted;
  writeComparison(selector, last, predicate, noRef, mode | runsWhere);
  return guard;
}

function isSimpleComparison(selector: Selector, value: Value): boolean {
  const op = selector.func.op(value);
  return (
    selector.isFoldable(value) && (op === Op.ICmp || (op === Op.FCmp && isOneStep(selector.func.immediate(value))))
  );
}

function isOneStep(predicate: FloatPredicate): boolean {
  const ordered = predicate & unorderedBit ? predicate ^ (relationBits | unorderedBit) : predicate;
  return ordered !== FloatPredicate.One && ordered !== FloatPredicate.Ord;
}

const isInvertedInHardware = (predicate: FloatPredicate): boolean =>
  (predicate & unorderedBit) !== 0 && predicate !== FloatPredicate.Une;

/** Compares into a flag, and into `dst` unless that is `noRef`. */
function compare(selector: Selector, value: Value, dst: Ref, mode: Mode): Guard {
  const { func } = selector;
  const isFloat = func.op(value) === Op.FCmp;
  const inverted = isFloat && isInvertedInHardware(func.immediate(value));
  const predicate = inverted ? func.immediate(value) ^ (relationBits | unorderedBit) : func.immediate(value);
  const polarity = inverted ? Mode.Inverted : Mode.None;
  if (dst === noRef) {
    const absorbed = absorbComparison(selector, value, predicate, mode);
    if (absorbed !== noGuard) return absorbed | polarity;
  }
  const guard = claim(selector);
  if (!isFloat || isOneStep(predicate)) writeComparison(selector, value, predicate, dst, mode | flagOnly(guard));
  else if (predicate === FloatPredicate.One) {
    writeComparison(selector, value, FloatPredicate.Olt, noRef, mode | flagOnly(guard));
    writeComparison(selector, value, FloatPredicate.Ogt, noRef, mode | guard | Mode.Inverted);
  } else {
    writeIsNumber(selector, func.arg(value, 0), mode | flagOnly(guard));
    if (func.arg(value, 1) !== func.arg(value, 0) && !isZero(func, func.arg(value, 1)))
      writeIsNumber(selector, func.arg(value, 1), mode | guard);
  }
  return guard | polarity;
}

function writeIsNumber(selector: Selector, value: Value, mode: number): void {
  const type = floatTypeFor(selector.func.type(value));
  const source = selector.inRegister(selector.as(value, type));
  selector.alu(Opcode.Cmp, nullRef(type), source, source, noRef, mode | conditionMode(Condition.Equal));
}

function writeComparison(selector: Selector, value: Value, predicate: number, dst: Ref, mode: number): void {
  const { func } = selector;
  const swaps = func.isConstant(func.arg(value, 0));
  const left = comparisonSource(selector, value, func.arg(value, swaps ? 1 : 0));
  const right = comparisonSource(selector, value, func.arg(value, swaps ? 0 : 1));
  const condition = conditions[(swaps ? swapPredicate(predicate) : predicate) & relationBits]!;
  selector.alu(
    Opcode.Cmp,
    dst === noRef ? nullRef(viewType(left)) : dst,
    left,
    right,
    noRef,
    mode | conditionMode(condition),
  );
}

function comparisonSource(selector: Selector, comparison: Value, value: Value): Ref {
  const { func } = selector;
  if (func.op(comparison) === Op.ICmp)
    return isSignedPredicate(func.immediate(comparison))
      ? signedSource(selector, comparison, value)
      : selector.as(value, DataType.UD);
  selector.needs.usesFloats = true;
  return floatSource(selector, comparison, value);
}

/** Lets the instruction that makes a value also compare it with zero. */
function absorbComparison(selector: Selector, comparison: Value, predicate: number, mode: Mode): Guard {
  const { func } = selector;
  const compared = func.arg(comparison, 0);
  if (!isZero(func, func.arg(comparison, 1))) return noGuard;
  const isExact =
    func.op(comparison) === Op.FCmp
      ? isOneStep(predicate)
      : predicate === IntPredicate.Eq || predicate === IntPredicate.Ne;
  return isExact ? absorbCondition(selector, compared, conditions[predicate & relationBits]!, mode) : noGuard;
}

function absorbCondition(selector: Selector, value: Value, condition: Condition, mode: Mode): Guard {
  const { func, code } = selector;
  if (func.block(value) !== selector.block || !hasTrait(rowOf(selector, value), Trait.ConditionModifier))
    return noGuard;
  const step = absorbableStep(selector, value);
  // Sources disagree on whether the flag sees a result before or after its clamp. Both are above zero, or neither.
  const harmless = condition === Condition.Greater ? anyRounding | Mode.Saturate : anyRounding;
  if (step === noStep || (code.mode(step) & ~harmless) !== mode || !setsFlagFromResult(selector, value, step))
    return noGuard;
  const guard = selector.flags.claim(step);
  if (guard !== noGuard) code.addMode(step, flagOnly(guard) | conditionMode(condition));
  return guard;
}

/** The hardware tests a result before cutting it to the destination's width, so that must make no difference. */
function setsFlagFromResult(selector: Selector, value: Value, step: Step): boolean {
  const { func, code } = selector;
  const opcode = code.operation(step) as Opcode;
  const type = viewType(code.ref(code.resultSlot(step)));
  if (typeSize(type) !== 4) return false;
  switch (opcode) {
    case Opcode.Mov:
      return isFloatType(type) || isFloatType(viewType(code.ref(code.sourceSlot(step))));
    case Opcode.Mul:
      return isFloatType(type);
    case Opcode.Frc:
    case Opcode.Rndd:
    case Opcode.Rnde:
    case Opcode.Rndu:
    case Opcode.Rndz:
    case Opcode.Shr:
    case Opcode.Asr:
      return true;
    case Opcode.Shl:
      return (func.flags(value) & (Flag.NoSignedWrap | Flag.NoUnsignedWrap)) !== 0;
    case Opcode.Dp4a:
      return type === DataType.D || isZero(func, func.arg(value, 0));
    default:
  }
  if (opcode !== Opcode.Add) return hasOpcodeTrait(opcode, OpcodeTrait.Logic);
  if (isFloatType(type)) return true;
  const addend = code.ref(code.sourceSlot(step) + 1);
  const isPlain = viewType(code.ref(code.sourceSlot(step))) === DataType.D && viewType(addend) === DataType.D;
  return isPlain && selector.isImmediate(addend) && selector.bitsOf(addend) !== 1 << 31;
}

/** All ones where two unsigned dwords meet a condition, for a pattern's own use. */
export function compareIntoDword(selector: Selector, condition: Condition, left: Ref, right: Ref): Ref {
  const dst = selector.tempLike(selector.isUniform(left) ? right : left, DataType.UD);
  const guard = claim(selector);
  selector.alu(Opcode.Cmp, dst, left, right, noRef, flagOnly(guard) | conditionMode(condition));
  noteGuardUse(selector, guard);
  return dst;
}

export function selectComparison(selector: Selector, value: Value): void {
  const { func } = selector;
  const operandType = func.type(func.arg(value, 0));
  const predicate = func.immediate(value);
  const mode = laneMode(selector, value, false);
  if (selector.feedsOnlyGuards(value)) return;
  if (
    func.op(value) === Op.ICmp ||
    (operandType === Type.F32 && isOneStep(predicate) && !isInvertedInHardware(predicate))
  ) {
    const dst = selector.define(value, func.op(value) === Op.ICmp ? DataType.D : DataType.F);
    hold(selector, value, compare(selector, value, dst, mode), mode);
    return;
  }
  const guard = guardFor(selector, value, selector.diverges(value));
  selector.alu(
    Opcode.Sel,
    selector.define(value),
    selector.immediate(DataType.UD, -1),
    selector.immediate(DataType.UD, 0),
    noRef,
    guard,
  );
  noteGuardUse(selector, guard);
}
