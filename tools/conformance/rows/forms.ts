/** Types at which each row can be tried, from its signature. */
import {
  AtomicOperation,
  FloatPredicate,
  Immediate,
  IntPredicate,
  Op,
  Type,
  TypeKind,
  type TypePattern,
  immediateKindOf,
  signatureFor,
  vectorType,
} from "@spv2gen/ir";
import type { Cells } from "./cells.ts";

export interface RowForm extends Cells {
  readonly op: Op;
  readonly immediate: number;
}

const widening = [Op.SExt, Op.ZExt, Op.FPExt];
const narrowing = [Op.Trunc, Op.FPTrunc, Op.FPTruncNearestEven, Op.FPTruncTowardZero, Op.FPTruncUp, Op.FPTruncDown];
const approximate = [Op.Sqrt, Op.Rsq, Op.FDiv, Op.Sin, Op.Cos, Op.Log2, Op.Exp2, Op.Pow];
const divisions = [Op.SDiv, Op.UDiv, Op.SRem, Op.URem];

const wordBytes = 4;
const immediates: Partial<Record<Op, number>> = {
  [Op.AtomicRaw]: AtomicOperation.Xor,
  [Op.AtomicStructured]: AtomicOperation.Xor,
  [Op.ICmp]: IntPredicate.Slt,
  [Op.FCmp]: FloatPredicate.Olt,
};

/** The rows whose meaning `evaluate` has, and whose operands are numbers. */
export const isArithmetic = (op: Op): boolean =>
  op >= Op.Select && op <= Op.JoinPair && op !== Op.PtrToInt && op !== Op.IntToPtr && signatureFor(op, 0) !== undefined;

/** `bits` is the width of the row's types; of a conversion between widths, that of the wider. */
export function formOf(op: Op, bits: 32 | 64): RowForm {
  const immediate = immediates[op] ?? (immediateKindOf(op) === Immediate.Alignment ? wordBytes : 0);
  const signature = signatureFor(op, immediate)!;
  const typeFor = (pattern: TypePattern): Type => {
    if (pattern.variable === undefined) return vectorType(pattern.fixed, pattern.length);
    if (pattern.kind === TypeKind.Pointer) return Type.GlobalPointer;
    if (op === Op.LoadRawVector || op === Op.StoreRawVector) return vectorType(Type.I32, 2);
    const isResult = pattern === signature.result;
    const isNarrow = (isResult ? narrowing : widening).includes(op);
    const width = op === Op.SplitPair || op === Op.JoinPair ? 64 : isNarrow ? bits / 2 : bits;
    const isFloat = op === Op.Select || (op === Op.BitCast && isResult);
    return (pattern.kind ?? (isFloat ? TypeKind.Float : TypeKind.Integer)) | (width << 4);
  };
  return {
    op,
    immediate,
    inputs: signature.operands.map(typeFor),
    result: typeFor(signature.result),
    // A negative base has no defined power.
    sign: op === Op.Pow ? 1 : undefined,
    divides: divisions.includes(op),
    isApproximate: approximate.includes(op),
  };
}
