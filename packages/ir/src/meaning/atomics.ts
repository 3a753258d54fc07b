import { AtomicOperation } from "../immediates.ts";
import { Op } from "../op.ts";

/** How an atomic joins the old value and its operand. Loads and exchanges have no entry. */
export const atomicArithmetic: Readonly<Partial<Record<AtomicOperation, Op>>> = {
  [AtomicOperation.Add]: Op.Add,
  [AtomicOperation.Sub]: Op.Sub,
  [AtomicOperation.And]: Op.And,
  [AtomicOperation.Or]: Op.Or,
  [AtomicOperation.Xor]: Op.Xor,
  [AtomicOperation.SMin]: Op.SMin,
  [AtomicOperation.SMax]: Op.SMax,
  [AtomicOperation.UMin]: Op.UMin,
  [AtomicOperation.UMax]: Op.UMax,
  [AtomicOperation.FAdd]: Op.FAdd,
  [AtomicOperation.FMin]: Op.FMin,
  [AtomicOperation.FMax]: Op.FMax,
  [AtomicOperation.BFloatAdd]: Op.FAdd,
  [AtomicOperation.BFloatMin]: Op.FMin,
  [AtomicOperation.BFloatMax]: Op.FMax,
};

export const isBFloatAtomic = (operation: AtomicOperation): boolean =>
  operation >= AtomicOperation.BFloatAdd && operation <= AtomicOperation.BFloatMax;
