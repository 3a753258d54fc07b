import {
  Flag,
  type Func,
  type Module,
  Op,
  Type,
  type Value,
  bitsOf,
  foldConstant,
  integerConstant,
  noValue,
} from "@spv2gen/ir";

/** A rule gives a simpler value that equals an instruction, or `noValue`. */
export type Rule = (rewriter: Rewriter, value: Value) => Value;

/** What rules build with. Whatever they make is simplified and numbered at once. */
export abstract class Rewriter {
  readonly func: Func;
  readonly module: Module;

  constructor(func: Func, module: Module) {
    this.func = func;
    this.module = module;
  }

  /** Puts a new instruction before the one being simplified, and gives what it comes to. */
  protected abstract place(value: Value): Value;
  /** The constant that a condition is known to be here, or the condition. */
  abstract decide(condition: Value): Value;

  make(op: Op, type: Type, a: Value, b = noValue, c = noValue, immediate = 0, flags: number = Flag.None): Value {
    const { func } = this;
    const folded = foldConstant(func, op, type, a, b, c, immediate);
    if (folded !== noValue) return folded;
    const value = func.create(op, type, c !== noValue ? 3 : b !== noValue ? 2 : 1, immediate, flags);
    func.setArg(value, 0, a);
    if (b !== noValue) func.setArg(value, 1, b);
    if (c !== noValue) func.setArg(value, 2, c);
    return this.place(value);
  }
  vector(type: Type, elements: readonly Value[]): Value {
    const value = this.func.create(Op.BuildVector, type, elements.length);
    for (let lane = 0; lane < elements.length; lane++) this.func.setArg(value, lane, elements[lane]!);
    return this.place(value);
  }
  binary(op: Op, a: Value, b: Value, flags: number = Flag.None): Value {
    return this.make(op, this.func.type(a), a, b, noValue, 0, flags);
  }
  withInteger(op: Op, a: Value, b: number): Value {
    return this.binary(op, a, this.integer(this.func.type(a), b));
  }
  integer(type: Type, value: number): Value {
    return integerConstant(this.func, type, value);
  }
  compare(predicate: number, a: Value, b: Value): Value {
    return this.make(Op.ICmp, Type.I1, a, b, noValue, predicate);
  }
  not(value: Value): Value {
    return this.withInteger(Op.Xor, value, -1);
  }
  cast(op: Op, type: Type, value: Value): Value {
    return this.func.type(value) === type ? value : this.make(op, type, value);
  }
}

/** Whether a value is that operation with a constant second operand. */
export const isWithConstant = (func: Func, value: Value, op: Op): boolean =>
  func.op(value) === op && func.isConstant(func.arg(value, 1));

/** The count of that shift by a constant within the width, or -1. */
export function shiftCount(func: Func, value: Value, op: Op): number {
  if (!isWithConstant(func, value, op)) return -1;
  const count = func.arg(value, 1);
  return func.highBits(count) === 0 && func.immediate(count) >>> 0 < bitsOf(func.type(value))
    ? func.immediate(count)
    : -1;
}

/** Whether a value extends an i32. */
export const isWidenedWord = (func: Func, value: Value): boolean =>
  (func.op(value) === Op.ZExt || func.op(value) === Op.SExt) && func.type(func.arg(value, 0)) === Type.I32;
