import {
  Flag,
  type Func,
  IntPredicate,
  Op,
  Type,
  type Value,
  bitsOf,
  foldConstant,
  isAllOnes,
  isInteger,
  isSignedPredicate,
  isZero,
  noValue,
  swapPredicate,
} from "@spv2gen/ir";
import { possibleBits } from "./known-bits.ts";
import { type Rewriter, isWidenedWord, isWithConstant } from "./rewriter.ts";

const less: number = IntPredicate.Ult;
const equal: number = IntPredicate.Eq;
const greater: number = IntPredicate.Ugt;
const relations = less | equal | greater;

const truth = (func: Func, holds: boolean): Value => func.constant(Type.I1, Number(holds));

/** An operation on a choice between constants, and perhaps a constant, is a choice between their results. */
export function foldIntoSelect(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (func.op(a) !== Op.Select) return noValue;
  const op = func.op(value);
  const type = func.type(value);
  const whenTrue = foldConstant(func, op, type, func.arg(a, 1), b, noValue, func.immediate(value));
  if (whenTrue === noValue) return noValue;
  const whenFalse = foldConstant(func, op, type, func.arg(a, 2), b, noValue, func.immediate(value));
  return whenFalse === noValue ? noValue : rewriter.make(Op.Select, type, func.arg(a, 0), whenTrue, whenFalse);
}

export function simplifyCompare(rewriter: Rewriter, predicate: number, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (a === b) return truth(func, (predicate & equal) !== 0);
  const type = func.type(a);
  if (!isInteger(type)) return noValue;
  if (isWidenedWord(func, a)) return compareWords(rewriter, predicate, a, b);
  if (!func.isConstant(b)) return noValue;
  const op = func.op(a);
  if ((op === Op.ZExt || op === Op.SExt) && func.type(func.arg(a, 0)) === Type.I1) {
    const whenSet = rewriter.compare(predicate, rewriter.integer(type, op === Op.ZExt ? 1 : -1), b);
    return rewriter.make(
      Op.Select,
      Type.I1,
      func.arg(a, 0),
      whenSet,
      rewriter.compare(predicate, func.constant(type, 0), b),
    );
  }
  const isEquality = predicate === equal || predicate === (less | greater);
  if (type === Type.I1 && isEquality) return isZero(func, b) === (predicate === equal) ? rewriter.not(a) : a;
  if (isEquality && isZero(func, b) && (op === Op.Xor || op === Op.Sub) && type === Type.I32)
    return rewriter.compare(predicate, func.arg(a, 0), func.arg(a, 1));
  return bitsOf(type) <= 32 ? compareByBits(func, predicate, a, b) : noValue;
}

function compareByBits(func: Func, predicate: number, a: Value, b: Value): Value {
  const most = possibleBits(func, a) >>> 0;
  const bound = func.immediate(b) >>> 0;
  if (isSignedPredicate(predicate) && (most | bound) >>> (bitsOf(func.type(a)) - 1) !== 0) return noValue;
  const possible = (bound > 0 ? less : 0) | ((bound & ~most) === 0 ? equal : 0) | (most > bound ? greater : 0);
  if ((possible & predicate) === 0) return truth(func, false);
  return (possible & ~predicate) === 0 ? truth(func, true) : noValue;
}

/** Two words that were extended alike compare as words. */
function compareWords(rewriter: Rewriter, predicate: number, a: Value, b: Value): Value {
  const { func } = rewriter;
  const op = func.op(a);
  let word = noValue;
  if (func.op(b) === op && isWidenedWord(func, b)) word = func.arg(b, 0);
  else if (func.isConstant(b) && func.highBits(b) === (op === Op.ZExt ? 0 : func.immediate(b) >> 31))
    word = func.constant(Type.I32, func.immediate(b));
  return word === noValue
    ? noValue
    : rewriter.compare(op === Op.ZExt ? predicate & relations : predicate, func.arg(a, 0), word);
}

const mostCases = 16;

const isCase = (func: Func, condition: Value): boolean =>
  isWithConstant(func, condition, Op.ICmp) && func.immediate(condition) === equal;

/** Whether one condition compares a value with a constant, and the other compares it only with different ones. */
function excludes(func: Func, one: Value, others: Value, depth: number): boolean {
  if (depth === 0 || !isCase(func, one)) return false;
  if (func.op(others) === Op.Or)
    return excludes(func, one, func.arg(others, 1), 1) && excludes(func, one, func.arg(others, 0), depth - 1);
  return isCase(func, others) && func.arg(others, 0) === func.arg(one, 0) && func.arg(others, 1) !== func.arg(one, 1);
}

export function simplifySelect(rewriter: Rewriter, value: Value, given: Value, yes: Value): Value {
  const { func } = rewriter;
  const no = func.arg(value, 2);
  const type = func.type(value);
  const condition = rewriter.decide(given);
  if (func.isConstant(condition)) return isZero(func, condition) ? no : yes;
  if (yes === no || func.op(no) === Op.Undef) return yes;
  if (func.op(yes) === Op.Undef) return no;
  if (isWithConstant(func, condition, Op.Xor)) return rewriter.make(Op.Select, type, func.arg(condition, 0), no, yes);
  if (func.op(yes) === Op.Select && func.arg(yes, 0) === condition)
    return rewriter.make(Op.Select, type, condition, func.arg(yes, 1), no);
  if (func.op(no) === Op.Select && func.arg(no, 0) === condition)
    return rewriter.make(Op.Select, type, condition, yes, func.arg(no, 2));
  if (type === Type.I1) {
    if (func.isConstant(no))
      return isZero(func, no)
        ? rewriter.binary(Op.And, condition, yes)
        : rewriter.binary(Op.Or, rewriter.not(condition), yes);
    if (func.isConstant(yes))
      return isZero(func, yes)
        ? rewriter.binary(Op.And, rewriter.not(condition), no)
        : rewriter.binary(Op.Or, condition, no);
    return noValue;
  }
  if (func.isConstant(yes) && func.op(no) === Op.Select && excludes(func, condition, func.arg(no, 0), mostCases)) {
    // A table with only two values needs one choice.
    if (yes === func.arg(no, 2)) return no;
    if (yes === func.arg(no, 1))
      return rewriter.make(Op.Select, type, rewriter.binary(Op.Or, func.arg(no, 0), condition), yes, func.arg(no, 2));
  }
  const comparison = func.op(condition);
  if (comparison !== Op.FCmp && !(comparison === Op.ICmp && isInteger(type))) return noValue;
  return (
    extremum(rewriter, value, condition, yes, no) ||
    (comparison === Op.ICmp ? magnitude(rewriter, condition, yes, no) : noValue)
  );
}

function extremum(rewriter: Rewriter, select: Value, condition: Value, yes: Value, no: Value): Value {
  const { func } = rewriter;
  const a = func.arg(condition, 0);
  const b = func.arg(condition, 1);
  if (!(a === yes && b === no) && !(a === no && b === yes)) return noValue;
  const predicate = a === yes ? func.immediate(condition) : swapPredicate(func.immediate(condition));
  const order = predicate & (less | greater);
  if (order !== less && order !== greater) return noValue;
  if (func.op(condition) === Op.FCmp) {
    const needed = Flag.NoNaNs | Flag.NoSignedZeros;
    const flags = func.flags(select) | func.flags(condition);
    return (flags & needed) === needed ? rewriter.binary(order === less ? Op.FMin : Op.FMax, yes, no) : noValue;
  }
  if (isSignedPredicate(predicate)) return rewriter.binary(order === less ? Op.SMin : Op.SMax, yes, no);
  return rewriter.binary(order === less ? Op.UMin : Op.UMax, yes, no);
}

/** `x < 0 ? -x : x`, however the test is written. */
function magnitude(rewriter: Rewriter, condition: Value, yes: Value, no: Value): Value {
  const { func } = rewriter;
  const predicate: IntPredicate = func.immediate(condition);
  const x = func.arg(condition, 0);
  const bound = func.arg(condition, 1);
  if (
    !isSignedPredicate(predicate) ||
    !(isZero(func, bound) || (predicate === IntPredicate.Sgt && isAllOnes(func, bound)))
  )
    return noValue;
  const negated = predicate & less ? yes : no;
  if ((predicate & less ? no : yes) !== x || func.op(negated) !== Op.Sub) return noValue;
  return isZero(func, func.arg(negated, 0)) && func.arg(negated, 1) === x
    ? rewriter.make(Op.Abs, func.type(x), x)
    : noValue;
}
