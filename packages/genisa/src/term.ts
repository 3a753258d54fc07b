import {
  type Builtin,
  FloatPredicate,
  IntPredicate,
  Op,
  Type,
  type Value,
  bitsOf,
  isFloat,
  noValue,
} from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";

/** A number stands for a constant of the other operand's type. */
export type Operand = Term | number;

/**
 * A scalar value with arithmetic as methods, in which sequences and library routines are written. Each method emits
 * its operation. Integers count as signed unless the name says otherwise, and floats are never fused or reordered.
 */
export class Term {
  readonly emitter: Emitter;
  readonly value: Value;

  constructor(emitter: Emitter, value: Value) {
    this.emitter = emitter;
    this.value = value;
  }

  get type(): Type {
    return this.emitter.func.type(this.value);
  }
  get width(): number {
    return bitsOf(this.type);
  }
  get isConstant(): boolean {
    return this.emitter.func.isConstant(this.value);
  }

  /** The operand as a term of this one's type. */
  like(operand: Operand): Term {
    return typeof operand === "number" ? this.emitter.number(this.type, operand) : operand;
  }
  unary(op: Op): Term {
    return this.emitter.term(this.emitter.unary(op, this.value));
  }
  binary(op: Op, other: Operand, flags = 0): Term {
    return this.emitter.term(this.emitter.binary(op, this.value, this.like(other).value, flags));
  }
  ternary(op: Op, second: Operand, third: Operand): Term {
    return this.emitter.term(this.emitter.ternary(op, this.value, this.like(second).value, this.like(third).value));
  }
  /** A routine of the library whose result has this one's type. */
  builtin(routine: Builtin, second?: Term): Term {
    const { emitter } = this;
    return emitter.term(emitter.emit(Op.Builtin, this.type, this.value, second?.value, noValue, routine));
  }
  cast(op: Op, type: Type): Term {
    return this.emitter.term(this.emitter.cast(op, type, this.value));
  }
  resize(type: Type, signed: boolean): Term {
    return this.emitter.term(this.emitter.resize(type, this.value, signed));
  }

  add(other: Operand): Term {
    return this.binary(isFloat(this.type) ? Op.FAdd : Op.Add, other);
  }
  sub(other: Operand): Term {
    if (typeof other === "number" && isFloat(this.type)) return this.add(-other);
    return this.binary(isFloat(this.type) ? Op.FSub : Op.Sub, other);
  }
  /** `other - this`. */
  from(other: Operand): Term {
    return this.like(other).sub(this);
  }
  mul(other: Operand): Term {
    return this.binary(isFloat(this.type) ? Op.FMul : Op.Mul, other);
  }
  /** `this * factor + addend`, rounded once. */
  fma(factor: Operand, addend: Operand): Term {
    return this.ternary(Op.Fma, factor, addend);
  }
  neg(): Term {
    return isFloat(this.type) ? this.unary(Op.FNeg) : this.from(0);
  }
  abs(): Term {
    return this.unary(isFloat(this.type) ? Op.FAbs : Op.Abs);
  }
  /** Of floats, this and `max` prefer a number to NaN. */
  min(other: Operand): Term {
    return this.binary(isFloat(this.type) ? Op.FMin : Op.SMin, other);
  }
  max(other: Operand): Term {
    return this.binary(isFloat(this.type) ? Op.FMax : Op.SMax, other);
  }
  clamp(least: Operand, most: Operand): Term {
    return this.max(least).min(most);
  }

  and(other: Operand): Term {
    return this.binary(Op.And, other);
  }
  or(other: Operand): Term {
    return this.binary(Op.Or, other);
  }
  xor(other: Operand): Term {
    return this.binary(Op.Xor, other);
  }
  not(): Term {
    return this.xor(-1);
  }
  shl(count: Operand): Term {
    return this.binary(Op.Shl, count);
  }
  lshr(count: Operand): Term {
    return this.binary(Op.LShr, count);
  }
  ashr(count: Operand): Term {
    return this.binary(Op.AShr, count);
  }
  /** All ones for a negative integer, and 0 for any other. */
  signMask(): Term {
    return this.ashr(this.width - 1);
  }
  /** This with the bits under a mask taken from another, in the form that becomes one `bfn`. */
  blend(other: Operand, mask: Operand): Term {
    return this.xor(this.xor(other).and(mask));
  }

  /** A word with its low bits taken from another. */
  withLowBits(count: number, other: Term): Term {
    const operands = [this.like(count).value, this.like(0).value, other.value, this.value];
    return this.emitter.term(this.emitter.emitList(Op.BitFieldInsert, Type.I32, operands));
  }

  compare(predicate: number, other: Operand): Term {
    const op = isFloat(this.type) ? Op.FCmp : Op.ICmp;
    return this.emitter.term(this.emitter.emit(op, Type.I1, this.value, this.like(other).value, noValue, predicate));
  }
  // Of floats, only `ne` holds for NaN.
  eq(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Oeq : IntPredicate.Eq, other);
  }
  ne(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Une : IntPredicate.Ne, other);
  }
  lt(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Olt : IntPredicate.Slt, other);
  }
  le(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Ole : IntPredicate.Sle, other);
  }
  gt(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Ogt : IntPredicate.Sgt, other);
  }
  ge(other: Operand): Term {
    return this.compare(isFloat(this.type) ? FloatPredicate.Oge : IntPredicate.Sge, other);
  }
  /** Unsigned less-than. */
  below(other: Operand): Term {
    return this.compare(IntPredicate.Ult, other);
  }
  isNaN(): Term {
    return this.ne(this);
  }

  /** Of a condition. */
  select(whenTrue: Term, whenFalse: Operand): Term {
    return this.emitter.term(this.emitter.select(this.value, whenTrue.value, whenTrue.like(whenFalse).value));
  }
  /** This, but `replacement` where the condition holds. */
  unless(condition: Term, replacement: Operand): Term {
    return condition.select(this.like(replacement), this);
  }
}
