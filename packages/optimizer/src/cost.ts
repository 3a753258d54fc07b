import { type Func, Op, type Value, bitsOf, isPure, lengthOf } from "@spv2gen/ir";

/** Roughly how many machine instructions it takes to run a value that was not asked for; infinite if that is wrong. */
export function speculationCost(func: Func, value: Value): number {
  const op = func.op(value);
  switch (op) {
    case Op.Phi:
      return Infinity;
    case Op.ExtractElement:
    case Op.BitCast:
    case Op.Trunc:
    case Op.PtrToInt:
    case Op.IntToPtr:
      return 0;
    case Op.FDiv:
      return bitsOf(func.type(value)) === 64 ? 20 : 4;
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
    case Op.FRem:
    case Op.IeeeDivide:
    case Op.IeeeSqrt:
    case Op.Builtin:
      return 20;
    default:
      return isPure(op) ? lengthOf(func.type(value)) * (bitsOf(func.type(value)) === 64 ? 2 : 1) : Infinity;
  }
}
