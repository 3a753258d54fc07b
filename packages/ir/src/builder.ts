import { floatConstant, integerConstant } from "./constants.ts";
import { type Block, type Func, type Value, noBlock, noValue } from "./func.ts";
import { Flag, type FloatPredicate, type IntPredicate } from "./immediates.ts";
import { Op } from "./op.ts";
import { Type, bitsOf, elementType, isVector, lengthOf, vectorType, withElement } from "./types.ts";
import { listOf } from "@spv2gen/stage";

/** Adds instructions to a function at a cursor. */
export class Builder {
  readonly func: Func;
  block: Block = noBlock;
  /** New instructions go before this one, or at the block's end for `noValue`. */
  before: Value = noValue;
  /** The source position that new instructions get. */
  location = 0;

  constructor(func: Func) {
    this.func = func;
  }

  atEndOf(block: Block): this {
    this.block = block;
    this.before = noValue;
    return this;
  }
  /** Also takes on the instruction's source position. */
  at(instruction: Value): this {
    this.block = this.func.block(instruction);
    this.before = instruction;
    this.location = this.func.location(instruction);
    return this;
  }

  /** Any operation of up to three operands. Every method but `phi` and `emitList` comes through here. */
  emit(op: Op, type: Type, a = noValue, b = noValue, c = noValue, immediate = 0, flags: number = Flag.None): Value {
    const { func } = this;
    const count = c !== noValue ? 3 : b !== noValue ? 2 : a !== noValue ? 1 : 0;
    const value = func.create(op, type, count, immediate, flags);
    if (count > 0) func.setArg(value, 0, a);
    if (count > 1) func.setArg(value, 1, b);
    if (count > 2) func.setArg(value, 2, c);
    return this.#place(value);
  }
  emitList(op: Op, type: Type, args: readonly Value[], immediate = 0, flags: number = Flag.None): Value {
    const value = this.func.create(op, type, args.length, immediate, flags);
    for (let index = 0; index < args.length; index++) this.func.setArg(value, index, args[index]!);
    return this.#place(value);
  }
  #place(value: Value): Value {
    this.func.setLocation(value, this.location);
    this.func.insert(value, this.block, this.before);
    return value;
  }

  /** For a vector type, the same in every element; `float` likewise. */
  integer(type: Type, value: number): Value {
    return this.splat(type, integerConstant(this.func, elementType(type), value));
  }
  float(type: Type, value: number): Value {
    return this.splat(type, floatConstant(this.func, elementType(type), value));
  }
  splat(type: Type, scalar: Value): Value {
    return isVector(type) ? this.vector(listOf(lengthOf(type), () => scalar)) : scalar;
  }
  vector(elements: readonly Value[]): Value {
    if (elements.length === 1) return elements[0]!;
    return this.emitList(Op.BuildVector, vectorType(this.func.type(elements[0]!), elements.length), elements);
  }
  /** A scalar is its own element 0. */
  extract(vector: Value, index: number): Value {
    const { func } = this;
    const type = func.type(vector);
    if (!isVector(type)) return vector;
    if (func.op(vector) === Op.BuildVector) return func.arg(vector, index);
    if (func.op(vector) === Op.Undef) return func.undef(elementType(type));
    return this.emit(Op.ExtractElement, elementType(type), vector, func.constant(Type.I32, index));
  }

  // The result of these three has the type of the first operand.
  unary(op: Op, a: Value, flags: number = Flag.None): Value {
    return this.emit(op, this.func.type(a), a, noValue, noValue, 0, flags);
  }
  binary(op: Op, a: Value, b: Value, flags: number = Flag.None): Value {
    return this.emit(op, this.func.type(a), a, b, noValue, 0, flags);
  }
  ternary(op: Op, a: Value, b: Value, c: Value, flags: number = Flag.None): Value {
    return this.emit(op, this.func.type(a), a, b, c, 0, flags);
  }

  /** A conversion, or the value itself if it has the type already. */
  cast(op: Op, type: Type, value: Value): Value {
    return this.func.type(value) === type ? value : this.emit(op, type, value);
  }
  /** Truncates or extends an integer. */
  resize(type: Type, value: Value, signed: boolean): Value {
    const narrows = bitsOf(type) < bitsOf(this.func.type(value));
    return this.cast(narrows ? Op.Trunc : signed ? Op.SExt : Op.ZExt, type, value);
  }
  icmp(predicate: IntPredicate, a: Value, b: Value): Value {
    return this.emit(Op.ICmp, withElement(this.func.type(a), Type.I1), a, b, noValue, predicate);
  }
  fcmp(predicate: FloatPredicate, a: Value, b: Value): Value {
    return this.emit(Op.FCmp, withElement(this.func.type(a), Type.I1), a, b, noValue, predicate);
  }
  /** A scalar condition may choose between vectors. */
  select(condition: Value, whenTrue: Value, whenFalse: Value): Value {
    return this.emit(Op.Select, this.func.type(whenTrue), condition, whenTrue, whenFalse);
  }
  not(value: Value): Value {
    return this.binary(Op.Xor, value, this.integer(this.func.type(value), -1));
  }

  /** `pointer` plus a constant number of bytes. */
  offset(pointer: Value, bytes: number): Value {
    return bytes === 0 ? pointer : this.binary(Op.GetElementPtr, pointer, this.integer(Type.I64, bytes), Flag.InBounds);
  }
  alloca(bytes: number, alignment: number): Value {
    return this.emit(Op.Alloca, Type.PrivatePointer, this.integer(Type.I32, bytes), noValue, noValue, alignment);
  }
  load(type: Type, pointer: Value, alignment: number, flags: number = Flag.None): Value {
    return this.emit(Op.Load, type, pointer, noValue, noValue, alignment, flags);
  }
  store(value: Value, pointer: Value, alignment: number, flags: number = Flag.None): Value {
    return this.emit(Op.Store, Type.Void, value, pointer, noValue, alignment, flags);
  }
  /** An operation with an immediate and no operands, such as a system value or a fence. */
  nullary(op: Op, type: Type, immediate = 0): Value {
    return this.emit(op, type, noValue, noValue, noValue, immediate);
  }

  /** An empty phi at the start of a block; fill it with `Func.addIncoming`. */
  phi(type: Type, block: Block = this.block): Value {
    const phi = this.func.create(Op.Phi, type, 0);
    this.func.insert(phi, block, this.func.first(block));
    return phi;
  }
  jump(target: Block): void {
    this.emit(Op.Br, Type.Void);
    this.func.setSuccessors(this.block, [target]);
  }
  branch(condition: Value, whenTrue: Block, whenFalse: Block): void {
    this.emit(Op.Br, Type.Void, condition);
    this.func.setSuccessors(this.block, [whenTrue, whenFalse]);
  }
  switch(selector: Value, otherwise: Block, cases: readonly Value[], targets: readonly Block[]): void {
    this.emitList(Op.Switch, Type.Void, [selector, ...cases]);
    this.func.setSuccessors(this.block, [otherwise, ...targets]);
  }
  ret(value: Value = noValue): void {
    this.emit(Op.Ret, Type.Void, value);
  }
}
