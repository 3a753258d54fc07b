/** Chooses, for an instruction with a bound on its error, the cheapest routine that keeps to it. */
import { Decoration, OpenClStd, SpvOp } from "@spv2gen/headers";
import {
  Builtin,
  Flag,
  Op,
  Type,
  type Value,
  elementType,
  floatFromBits,
  isFloat,
  noValue,
  withElement,
} from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "../extension.ts";
import { madeBy } from "../hints/keep.ts";
import { nativeEverywhere } from "../target.ts";
import { type Bounds, libraryBounds } from "./error-bounds.ts";
import { listOf } from "@spv2gen/stage";

const correctlyRounded = 0.5;
/** A result computed in double precision and rounded errs by this at most. */
const throughDouble = 0.5 + 2 ** -20;
const floatDivision = 2.5;
/** What the math unit alone gives, where its relative error is bounded. */
const mathUnit = 4;

/** The library's routine for each of the math unit's operations, and for each routine that uses that unit bare. */
function fullForms(): { ops: ReadonlyMap<Op, Builtin>; builtins: ReadonlyMap<Builtin, Builtin> } {
  return {
    ops: new Map([
      [Op.Sin, Builtin.Sin],
      [Op.Cos, Builtin.Cos],
      [Op.Exp2, Builtin.Exp2],
      [Op.Log2, Builtin.Log2],
      [Op.Pow, Builtin.Powr],
      [Op.Rsq, Builtin.Rsqrt],
      [Op.Sqrt, Builtin.Sqrt],
    ]),
    builtins: new Map([
      [Builtin.NativeExp, Builtin.Exp],
      [Builtin.NativeExp10, Builtin.Exp10],
      [Builtin.NativeLog, Builtin.Log],
      [Builtin.NativeLog10, Builtin.Log10],
      [Builtin.NativeTan, Builtin.Tan],
    ]),
  };
}

class Chooser {
  readonly #bounds: ReadonlyMap<Builtin, Bounds> = libraryBounds();
  readonly #full = fullForms();

  /** Gives what takes the instruction's place, or `noValue` if it stays. */
  choose(translator: Translator, value: Value, most: number): Value {
    const { func } = translator;
    const op = func.op(value);
    const [a, b] = [func.arg(value, 0), func.argCount(value) > 1 ? func.arg(value, 1) : noValue];
    const called: Builtin | undefined = op === Op.Builtin ? func.immediate(value) : undefined;
    if (op === Op.Reciprocal) return divide(translator, translator.builder.float(func.type(a), 1), a, most);
    if (op === Op.FDiv || called === Builtin.NativeDivide) return divide(translator, a, b, most);
    const builtin = called === undefined ? this.#full.ops.get(op) : (this.#full.builtins.get(called) ?? called);
    const bounds = builtin === undefined ? undefined : this.#bounds.get(builtin);
    if (bounds !== undefined) return routine(translator, builtin!, bounds, a, b, most);
    if (called === Builtin.Mix || called === Builtin.Smoothstep) refuseUnbounded(translator);
    const rounds = [Op.FAdd, Op.FSub, Op.FMul, Op.Fma, Op.IeeeDivide, Op.IeeeSqrt, Op.FPTrunc, Op.SIToFP, Op.UIToFP];
    if (rounds.includes(op) || called === Builtin.Fdim || called === Builtin.Ldexp)
      need(translator, correctlyRounded, most);
    return noValue;
  }
}

function need(translator: Translator, best: number, most: number): void {
  const shown = (ulp: number): number => Number(ulp.toPrecision(7));
  if (most < best)
    translator.unsupported(
      `SPV_INTEL_fp_max_error asks for an error of at most ${shown(most)} ulp, and the best routine promises ${shown(best)}`,
    );
}

function refuseUnbounded(translator: Translator): never {
  translator.unsupported("SPV_INTEL_fp_max_error asks for a bound, and no routine for this instruction has one in ulp");
}

function divide(translator: Translator, a: Value, b: Value, most: number): Value {
  need(translator, correctlyRounded, most);
  return translator.builder.binary(most < floatDivision ? Op.IeeeDivide : Op.FDiv, a, b);
}

function routine(
  translator: Translator,
  builtin: Builtin,
  [float, double]: Bounds,
  a: Value,
  b: Value,
  most: number,
): Value {
  const { builder, func } = translator;
  const type = func.type(a);
  const call = (as: Type, flags: number = Flag.None): Value => {
    const widened = (value: Value): Value =>
      value !== noValue && isFloat(func.type(value)) ? builder.cast(Op.FPExt, as, value) : value;
    return builder.cast(
      Op.FPTrunc,
      type,
      builder.emit(Op.Builtin, as, widened(a), widened(b), noValue, builtin, flags),
    );
  };
  if (builtin === Builtin.Sqrt && most < float) {
    need(translator, correctlyRounded, most);
    return builder.unary(Op.IeeeSqrt, a);
  }
  if (elementType(type) === Type.F64) {
    need(translator, double, most);
    return call(type);
  }
  // A half goes through float, whose error shrinks by the bits that it lacks.
  const own = elementType(type) === Type.F32 ? float : correctlyRounded + float / 2 ** 13;
  const hasBareForm = builtin === Builtin.Sqrt || builtin === Builtin.Rsqrt || builtin === Builtin.Exp2;
  if (most >= own) return call(type, hasBareForm && most >= mathUnit ? Flag.Approximate : Flag.None);
  need(translator, throughDouble, most);
  return call(withElement(type, Type.F64));
}

function maxError(): Hooks {
  const chooser = new Chooser();
  const bounded: Interceptor = (translator, next) => {
    const { func, builder, words } = translator;
    const parameter = translator.decoration(Decoration.FPMaxErrorDecorationINTEL);
    if (parameter === 0) return next(translator);
    const most = floatFromBits(Type.F32, BigInt(words[parameter]!));
    if (!(most > 0)) translator.invalid("the bound on the error must be positive");
    const [result, made] = madeBy(translator, next);
    const { before } = builder;
    for (const value of made.filter((each) => isFloat(func.type(each)) && func.argCount(each) > 0)) {
      builder.before = value;
      const chosen = chooser.choose(translator, value, most);
      if (chosen !== noValue) func.replace(value, chosen);
    }
    builder.before = before;
    return typeof result === "number" ? func.resolve(result) : result;
  };
  const unbounded: Interceptor = (translator, next) =>
    translator.decoration(Decoration.FPMaxErrorDecorationINTEL) === 0 ? next(translator) : refuseUnbounded(translator);
  const each = <Key extends number>(first: Key, last: Key, handler: Interceptor): Record<number, Interceptor> =>
    Object.fromEntries(listOf(last - first + 1, (index) => [first + index, handler]));
  return {
    instructions: {
      ...each(SpvOp.ConvertSToF, SpvOp.FConvert, bounded),
      ...each(SpvOp.FAdd, SpvOp.VectorTimesScalar, bounded),
      [SpvOp.ExtInst]: bounded,
      [SpvOp.Dot]: unbounded,
    },
    instructionSets: { "OpenCL.std": each(OpenClStd.cross, OpenClStd.fast_normalize, unbounded) },
  };
}

export const maxErrorFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_fp_max_error",
    class: "executes",
    support: nativeEverywhere,
    summary:
      "The cheapest routine within the bound is chosen, in double precision if need be. If none is, it is refused.",
    activate: maxError,
  },
];
