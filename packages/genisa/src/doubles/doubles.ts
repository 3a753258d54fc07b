/**
 * Doubles on a device that has none, as pairs of words. Short sequences are emitted in place. A long one stays a pure
 * operation until the passes have shared, hoisted and removed what they can, and then becomes a call of a routine that
 * the module has once.
 */
import { FloatMode, type FloatPredicate, Func, Op, Rounding, Type, type Value, noValue } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { signBit, withTopWord } from "../floats/format.ts";
import { high, highHalf, joinedDouble, low, lowHalf, pairType } from "../integers/halves.ts";
import { unusedName } from "../names.ts";
import type { Term } from "../term.ts";
import { add, multiply, multiplyAdd } from "./arithmetic.ts";
import { roundToWhole } from "./conversions.ts";
import { divide, squareRoot } from "./division.ts";
import { bound, compare } from "./order.ts";
import { fieldOf, withSign } from "./parts.ts";
import { listOf } from "@spv2gen/stage";

interface Routine {
  readonly name: string;
  readonly body: (...operands: Term[]) => Term;
}

const fma = (rounding: Rounding): Routine => ({
  name: rounding === Rounding.NearestEven ? "fma" : `fma_${Rounding[rounding]}`,
  body: (x, y, z) => multiplyAdd(x!, y!, z!, rounding),
});

/** In any other `Rounding` than to nearest, an `Op.ControlledFma` has a routine of its own. */
const routineOf = (op: Op, immediate: number): Routine | undefined =>
  op === Op.ControlledFma ? fma(immediate) : routines[op];

const routines: Readonly<Partial<Record<Op, Routine>>> = {
  [Op.FAdd]: { name: "add", body: add },
  [Op.FMul]: { name: "multiply", body: multiply },
  [Op.Fma]: fma(Rounding.NearestEven),
  [Op.IeeeDivide]: { name: "divide", body: divide },
  [Op.IeeeSqrt]: { name: "sqrt", body: squareRoot },
  [Op.Floor]: { name: "floor", body: (x) => roundToWhole(x, Rounding.Down) },
  [Op.Ceil]: { name: "ceil", body: (x) => roundToWhole(x, Rounding.Up) },
  [Op.RoundTowardZero]: { name: "trunc", body: (x) => roundToWhole(x, Rounding.TowardZero) },
  [Op.RoundEven]: { name: "rint", body: (x) => roundToWhole(x, Rounding.NearestEven) },
};

/** Gives nothing for an operation that is made of others, as it is on any device. */
export function onSoftDoubles(op: Op, x: Term, y: Term, z: Term, predicate: FloatPredicate): Term | undefined {
  switch (op) {
    case Op.Select:
      return joinedDouble(x.select(low(y), low(z)), x.select(high(y), high(z)));
    case Op.FCmp:
      return compare(predicate, x, y);
    case Op.FMin:
    case Op.FMax:
      return bound(op, x, y);
    case Op.FNeg:
      return withTopWord(x, high(x).xor(signBit));
    case Op.FAbs:
      return withTopWord(x, high(x).and(~signBit));
    case Op.FSub:
      return x.add(y.neg());
    case Op.ArithmeticFence:
      return x;
    case Op.ControlledFma: {
      const flushed = (term: Term): Term =>
        predicate & FloatMode.Flush ? term.unless(fieldOf(term).eq(0), withSign(term.like(0), high(term))) : term;
      return flushed(deferred(op, flushed(x), flushed(y), flushed(z), predicate & FloatMode.Rounding));
    }
    default:
      return op in routines ? deferred(op, x, y, z) : undefined;
  }
}

function deferred(op: Op, x: Term, y: Term, z: Term, immediate = 0): Term {
  const { emitter } = x;
  const pair = emitter.keep(Op.SplitPair, pairType, emitter.keep(op, Type.F64, x.value, y.value, z.value, immediate));
  return joinedDouble(emitter.term(emitter.extract(pair, 0)), emitter.term(emitter.extract(pair, 1)));
}

/** The routines of one module. */
export class DoubleRoutines {
  readonly #indices = new Map<string, number>();
  readonly #emitterFor: (func: Func) => Emitter;

  constructor(emitterFor: (func: Func) => Emitter) {
    this.#emitterFor = emitterFor;
  }

  /** Makes calls of the long operations, and adds their routines to the module. Says whether there were any. */
  callFrom(func: Func): boolean {
    const emitter = this.#emitterFor(func);
    const splits: Value[] = [];
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const op = func.op(value);
        if (op === Op.SplitPair) splits.push(value);
        else if (func.type(value) === Type.F64 && routineOf(op, func.immediate(value)))
          func.replace(value, this.#call(emitter, value));
      }
    const ofCalls = splits.filter((split) => func.type(func.arg(split, 0)) === pairType);
    for (const split of ofCalls) func.replace(split, func.arg(split, 0));
    return ofCalls.length > 0;
  }

  #call(emitter: Emitter, operation: Value): Value {
    const { func, module } = emitter.at(operation);
    const { name, body } = routineOf(func.op(operation), func.immediate(operation))!;
    const count = func.argCount(operation);
    if (!this.#indices.has(name)) {
      const routine = this.#build(unusedName(module, `spv2gen.double_${name}`), count, body);
      this.#indices.set(name, module.functions.push(routine) - 1);
    }
    const words: Value[] = [];
    for (let index = 0; index < count; index++)
      words.push(lowHalf(emitter, func.arg(operation, index)), highHalf(emitter, func.arg(operation, index)));
    return emitter.emitList(Op.Call, pairType, words, this.#indices.get(name));
  }

  #build(name: string, operandCount: number, body: Routine["body"]): Func {
    const func = new Func(name, pairType);
    const emitter = this.#emitterFor(func).atEndOf(func.addBlock());
    const word = (): Term => emitter.term(func.addParameter(Type.I32));
    const result = body(...listOf(operandCount, () => joinedDouble(word(), word())));
    emitter.keep(Op.Ret, Type.Void, emitter.vector([low(result).value, high(result).value]));
    return func;
  }
}
