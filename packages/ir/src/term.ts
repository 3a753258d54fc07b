import type { Builder } from "./builder.ts";
import type { Builtin } from "./builtins.ts";
import { type Value, noValue } from "./func.ts";
import { FloatPredicate, IntPredicate } from "./immediates.ts";
import { Op } from "./op.ts";
import { Type, bitsOf, isFloat } from "./types.ts";

/** A number stands for a constant of the other operand's type. */
type Operand<Maker extends TermMaker<Maker>> = Term<Maker> | number;

/** A builder that wraps its values as terms. */
export interface TermMaker<Maker extends TermMaker<Maker>> extends Builder {
  term(value: Value): Term<Maker>;
  number(type: Type, value: number): Term<Maker>;
}

/**
 * A scalar value with arithmetic as methods, in which sequences and library routines are written. Each method emits
 * its operation. Integers count as signed unless the name says otherwise, and floats are never fused or reordered.
 */
export class Term<Maker extends TermMaker<Maker>> {
  readonly emitter: Maker;
  readonly value: Value;

  constructor(emitter: Maker, value: Value) {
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
  like(operand: Operand<Maker>): Term<Maker> {
    return typeof operand === "number" ? this.emitter.number(this.type, operand) : operand;
  }
  unary(op: Op): Term<Maker> {
    return this.emitter.term(this.emitter.unary(op, this.value));
  }
  binary(op: Op, other: Operand<Maker>, flags = 0): Term<Maker> {
    return this.emitter.term(this.emitter.binary(op, this.value, this.like(other).value, flags));
  }
  ternary(op: Op, second: Operand<Maker>, third: Operand<Maker>): Term<Maker> {
    return this.emitter.term(this.emitter.ternary(op, this.value, this.like(second).value, this.like(third).value));
  }
  /** A routine of the library whose result has this one's type. */
  builtin(routine: Builtin, second?: Term<Maker>): Term<Maker> {
    const { emitter } = this;
    return emitter.term(emitter.emit(Op.Builtin, this.type, this.value, second?.value, noValue, routine));
  }
  cast(op: Op, type: Type): Term<Maker> {
    return this.emitter.term(this.emitter.cast(op, type, this.value));
  }
  resize(type: Type, signed: boolean): Term<Maker> {
    return this.emitter.term(this.emitter.resize(type, this.value, signed));
  }

  add(other: Operand<Maker>): Term<Maker> {
    return this.binary(isFloat(this.type) ? Op.FAdd : Op.Add, other);
  }
  sub(other: Operand<Maker>): Term<Maker> {
    if (typeof other === "number" && isFloat(this.type)) return this.add(-other);
    return this.binary(isFloat(this.type) ? Op.FSub : Op.Sub, other);
  }
  /** `other - this`. */
  from(other: Operand<Maker>): Term<Maker> {
    return this.like(other).sub(this);
  }
  mul(other: Operand<Maker>): Term<Maker> {
    return this.binary(isFloat(this.type) ? Op.FMul : Op.Mul, other);
  }
  /** `this * factor + addend`, rounded once. */
  fma(factor: Operand<Maker>, addend: Operand<Maker>): Term<Maker> {
    return this.ternary(Op.Fma, factor, addend);
  }
  neg(): Term<Maker> {
    return isFloat(this.type) ? this.unary(Op.FNeg) : this.from(0);
  }
  abs(): Term<Maker> {
    return this.unary(isFloat(this.type) ? Op.FAbs : Op.Abs);
  }
  /** Of floats, this and `max` prefer a number to NaN. */
  min(other: Operand<Maker>): Term<Maker> {
    return this.binary(isFloat(this.type) ? Op.FMin : Op.SMin, other);
  }
  max(other: Operand<Maker>): Term<Maker> {
    return this.binary(isFloat(this.type) ? Op.FMax : Op.SMax, other);
  }
  clamp(least: Operand<Maker>, most: Operand<Maker>): Term<Maker> {
    return this.max(least).min(most);
  }

  and(other: Operand<Maker>): Term<Maker> {
    return this.binary(Op.And, other);
  }
  or(other: Operand<Maker>): Term<Maker> {
    return this.binary(Op.Or, other);
  }
  xor(other: Operand<Maker>): Term<Maker> {
    return this.binary(Op.Xor, other);
  }
  not(): Term<Maker> {
    return this.xor(-1);
  }
  shl(count: Operand<Maker>): Term<Maker> {
    return this.binary(Op.Shl, count);
  }
  lshr(count: Operand<Maker>): Term<Maker> {
    return this.binary(Op.LShr, count);
  }
  ashr(count: Operand<Maker>): Term<Maker> {
    return this.binary(Op.AShr, count);
  }
  /** All ones for a negative integer, and 0 for any other. */
  signMask(): Term<Maker> {
    return this.ashr(this.width - 1);
  }
  /** This with the bits under a mask taken from another, in the form that becomes one `bfn`. */
  blend(other: Operand<Maker>, mask: Operand<Maker>): Term<Maker> {
    return this.xor(this.xor(other).and(mask));
  }

  /** A word with its low bits taken from another. */
  withLowBits(count: number, other: Term<Maker>): Term<Maker> {
    const operands = [this.like(count).value, this.like(0).value, other.value, this.value];
    return this.emitter.term(this.emitter.emitList(Op.BitFieldInsert, Type.I32, operands));
  }

  compare(predicate: number, other: Operand<Maker>): Term<Maker> {
    const op = isFloat(this.type) ? Op.FCmp : Op.ICmp;
    return this.emitter.term(this.emitter.emit(op, Type.I1, this.value, this.like(other).value, noValue, predicate));
  }
  // Of floats, only `ne` holds for NaN.
  eq(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Oeq : IntPredicate.Eq, other);
  }
  ne(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Une : IntPredicate.Ne, other);
  }
  lt(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Olt : IntPredicate.Slt, other);
  }
  le(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Ole : IntPredicate.Sle, other);
  }
  gt(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Ogt : IntPredicate.Sgt, other);
  }
  ge(other: Operand<Maker>): Term<Maker> {
    return this.compare(isFloat(this.type) ? FloatPredicate.Oge : IntPredicate.Sge, other);
  }
  /** Unsigned less-than. */
  below(other: Operand<Maker>): Term<Maker> {
    return this.compare(IntPredicate.Ult, other);
  }
  isNaN(): Term<Maker> {
    return this.ne(this);
  }

  /** Of a condition. */
  select(whenTrue: Term<Maker>, whenFalse: Operand<Maker>): Term<Maker> {
    return this.emitter.term(this.emitter.select(this.value, whenTrue.value, whenTrue.like(whenFalse).value));
  }
  /** This, but `replacement` where the condition holds. */
  unless(condition: Term<Maker>, replacement: Operand<Maker>): Term<Maker> {
    return condition.select(this.like(replacement), this);
  }
}
