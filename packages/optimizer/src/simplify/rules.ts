/**
 * The algebra. No rule makes an operation on a type that the hardware lacks, unless it started from one, so that the
 * rules may run again on lowered code.
 */
import {
  type Func,
  Op,
  Trait,
  Type,
  type Value,
  hasTrait,
  isInteger,
  isVector,
  isZero,
  noValue,
  swapPredicate,
} from "@spv2gen/ir";
import { loadConstant, simplifyAddress } from "./addresses.ts";
import {
  simplifyExtension,
  simplifyExtract,
  simplifyJoin,
  simplifyReinterpretation,
  simplifySplit,
  simplifyTrunc,
} from "./casts.ts";
import { foldIntoSelect, simplifyCompare, simplifySelect } from "./conditions.ts";
import { simplifyFloat } from "./floats.ts";
import {
  simplifyAdd,
  simplifyAnd,
  simplifyDivision,
  simplifyFunnelShift,
  simplifyMul,
  simplifyOr,
  simplifyShift,
  simplifySub,
  simplifyXor,
} from "./integers.ts";
import type { Rewriter } from "./rewriter.ts";

/** Undef may be any value, and zero suits most rules. */
function resolveUndef(rewriter: Rewriter, value: Value, a: Value, b: Value): Value {
  const { func } = rewriter;
  const op = func.op(value);
  const type = func.type(value);
  const isUndef = (operand: Value): boolean => operand === noValue || func.op(operand) === Op.Undef;
  const keepsBits = op === Op.Trunc || op === Op.BitCast || op === Op.SplitPair || op === Op.JoinPair;
  if (op === Op.ExtractElement ? isUndef(a) : keepsBits && isUndef(a) && isUndef(b)) return func.undef(type);
  if (!isInteger(func.type(a)) || isVector(type) || func.argCount(value) > 2 || !hasTrait(op, Trait.Elementwise))
    return noValue;
  const orZero = (operand: Value): Value =>
    func.op(operand) === Op.Undef ? func.constant(func.type(operand), 0) : operand;
  return rewriter.make(op, type, orZero(a), orZero(b), noValue, func.immediate(value));
}

function swapOperands(func: Func, value: Value, a: Value, b: Value): void {
  func.setArg(value, 0, b);
  func.setArg(value, 1, a);
  if (!hasTrait(func.op(value), Trait.Commutes)) func.setImmediate(value, swapPredicate(func.immediate(value)));
}

/** For a load, or a pure operation with operands. */
export function applyRules(rewriter: Rewriter, value: Value): Value {
  const { func } = rewriter;
  const op = func.op(value);
  const type = func.type(value);
  const count = func.argCount(value);
  const a = func.arg(value, 0);
  const b = count > 1 ? func.arg(value, 1) : noValue;
  if (op === Op.Load) return loadConstant(rewriter, value, a);
  if (func.op(a) === Op.Undef || func.op(b) === Op.Undef) {
    const resolved = resolveUndef(rewriter, value, a, b);
    if (resolved !== noValue) return resolved;
  }
  if (op === Op.SplitPair) return simplifySplit(rewriter, type, a);
  if (isVector(type)) return noValue;
  const commutes = hasTrait(op, Trait.Commutes) || op === Op.ICmp || op === Op.FCmp;
  if (commutes && func.isConstant(a) && !func.isConstant(b)) {
    swapOperands(func, value, a, b);
    return byOperation(rewriter, value, op, type, b, a);
  }
  return byOperation(rewriter, value, op, type, a, b);
}

function byOperation(rewriter: Rewriter, value: Value, op: Op, type: Type, a: Value, b: Value): Value {
  const { func } = rewriter;
  if (func.op(a) === Op.Select && func.argCount(value) <= 2) {
    const folded = foldIntoSelect(rewriter, value, a, b);
    if (folded !== noValue) return folded;
  }
  switch (op) {
    case Op.Add:
      return simplifyAdd(rewriter, value, a, b);
    case Op.Sub:
      return simplifySub(rewriter, value, a, b);
    case Op.Mul:
      return simplifyMul(rewriter, value, a, b);
    case Op.UDiv:
    case Op.URem:
    case Op.SDiv:
    case Op.SRem:
      return simplifyDivision(rewriter, op, a, b);
    case Op.And:
      return simplifyAnd(rewriter, a, b);
    case Op.Or:
      return simplifyOr(rewriter, a, b);
    case Op.Xor:
      return simplifyXor(rewriter, a, b);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return simplifyShift(rewriter, value, a);
    case Op.FunnelShiftLeft:
      return simplifyFunnelShift(rewriter, value, a, b);
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
      return a === b ? a : noValue;
    case Op.ICmp:
      return simplifyCompare(rewriter, func.immediate(value), a, b);
    case Op.Select:
      return simplifySelect(rewriter, value, a, b);
    case Op.Trunc:
      return simplifyTrunc(rewriter, type, a);
    case Op.ZExt:
    case Op.SExt:
      return simplifyExtension(rewriter, op, type, a);
    case Op.BitCast:
    case Op.PtrToInt:
    case Op.IntToPtr:
      return simplifyReinterpretation(rewriter, op, type, a);
    case Op.AddrSpaceCast:
      return isZero(func, a) ? func.constant(type, 0) : noValue;
    case Op.ExtractElement:
      return simplifyExtract(rewriter, value, a, b);
    case Op.JoinPair:
      return simplifyJoin(rewriter, type, a, b);
    case Op.GetElementPtr:
      return simplifyAddress(rewriter, value, a, b);
    case Op.FNeg:
    case Op.FAbs:
    case Op.FPTrunc:
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.FDiv:
    case Op.Fma:
    case Op.FMin:
    case Op.FMax:
    case Op.FCmp:
      return simplifyFloat(rewriter, value, a, b);
    default:
      return noValue;
  }
}
