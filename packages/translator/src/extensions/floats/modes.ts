/** Rewrites a function's float instructions so that each says how it rounds and what it does with denormals. */
import {
  Builder,
  Builtin,
  Flag,
  FloatMode,
  FloatPredicate,
  type Func,
  Immediate,
  IntPredicate,
  Op,
  Rounding,
  Trait,
  Type,
  type Value,
  bitsOf,
  elementType,
  hasTrait,
  immediateKindOf,
  integerType,
  neutralZero,
  noValue,
  withElement,
} from "@spv2gen/ir";
import { listOf } from "@spv2gen/stage";

/** The mode of one width is a `FloatMode` with these above it. */
export enum Mode {
  /** Intel's ALT mode, for floats only: no result is infinite, and roots and logarithms drop their operand's sign. */
  Alternative = 8,
  KeepsSpecials = 16,
}

/** A byte each for the modes of half, float and double. */
export type Modes = number;

const widths = [16, 32, 64];
const types = [Type.F16, Type.F32, Type.F64];
const largestFloat = (2 - 2 ** -23) * 2 ** 127;

export function withMode(modes: Modes, width: number, decided: number, set: number): Modes {
  const shift = 8 * widths.indexOf(width);
  return shift < 0 ? modes : (modes & ~(decided << shift)) | (set << shift);
}

export function applyModes(func: Func, modes: Modes): void {
  const rewriter = new Rewriter(func, modes);
  for (const block of func.blocks)
    for (let value = func.first(block), next = value; value !== noValue; value = next) {
      next = func.next(value);
      const op = func.op(value);
      const computes = hasTrait(op, Trait.Elementwise) || immediateKindOf(op) === Immediate.Combiner;
      if (computes && op !== Op.Select && op !== Op.Freeze && op !== Op.ArithmeticFence) rewriter.rewrite(value);
    }
}

class Rewriter {
  readonly #func: Func;
  readonly #builder: Builder;
  readonly #modes: Modes;

  constructor(func: Func, modes: Modes) {
    this.#func = func;
    this.#builder = new Builder(func);
    this.#modes = modes;
  }

  #modeOf(value: Value): number {
    const index = types.indexOf(elementType(this.#func.type(value)));
    return index < 0 ? 0 : (this.#modes >> (8 * index)) & 0xff;
  }

  rewrite(value: Value): void {
    const func = this.#func;
    const builder = this.#builder.at(value);
    const type = func.type(value);
    const args = listOf(func.argCount(value), (index) => func.arg(value, index));
    const mode = this.#modeOf(value);
    const anyMode = args.reduce((all, arg) => all | this.#modeOf(arg), mode);
    if (anyMode === 0) return;
    const assumptions = Flag.NoNaNs | Flag.NoInfinities | Flag.NoSignedZeros;
    if (anyMode & Mode.KeepsSpecials) func.setFlags(value, func.flags(value) & ~assumptions);
    const isAlternative = (mode & Mode.Alternative) !== 0 && elementType(type) === Type.F32;
    if (isAlternative && dropsSign(func, value)) args[0] = builder.unary(Op.FAbs, args[0]!);
    let result = this.#arithmetic(value, args, mode & (FloatMode.Rounding | FloatMode.Flush));
    result ||= this.#flushed(
      this.#rounded(
        value,
        args.map((arg) => this.#flushed(arg)),
        mode & FloatMode.Rounding,
      ),
    );
    if (isAlternative)
      for (const [predicate, bound] of [
        [FloatPredicate.Ogt, builder.float(type, largestFloat)],
        [FloatPredicate.Olt, builder.float(type, -largestFloat)],
      ] as const)
        result = builder.select(builder.fcmp(predicate, result, bound), bound, result);
    func.replace(value, result);
  }

  #fma(a: Value, b: Value, c: Value, mode: number): Value {
    return this.#builder.emit(Op.ControlledFma, this.#func.type(a), a, b, c, mode);
  }
  #like(value: Value, number: number): Value {
    return this.#builder.float(this.#func.type(value), number);
  }

  /** What the hardware does in any mode; `noValue` for the rest. */
  #arithmetic(value: Value, [a = noValue, b = noValue, c = noValue]: readonly Value[], mode: number): Value {
    if (mode === 0) return noValue;
    switch (this.#func.op(value)) {
      case Op.FAdd:
        return this.#fma(a, this.#like(a, 1), b, mode);
      case Op.FSub:
        return this.#fma(this.#builder.unary(Op.FNeg, b), this.#like(a, 1), a, mode);
      case Op.FMul:
        return this.#fma(a, b, this.#like(a, neutralZero(mode)), mode);
      case Op.Fma:
        return this.#fma(a, b, c, mode);
      default:
        return noValue;
    }
  }

  #flushed(value: Value): Value {
    const func = this.#func;
    const isFlushed = func.op(value) === Op.ControlledFma && func.immediate(value) & FloatMode.Flush;
    if (isFlushed || (this.#modeOf(value) & FloatMode.Flush) === 0) return value;
    return this.#fma(value, this.#like(value, 1), this.#like(value, -0), FloatMode.Flush);
  }

  /** The instruction anew. Conversions, quotients and square roots round as asked; other routines keep their error bounds. */
  #rounded(value: Value, args: readonly Value[], rounding: Rounding): Value {
    const func = this.#func;
    const builder = this.#builder;
    const [op, type] = [func.op(value), func.type(value)];
    const [a = noValue, b = noValue] = args;
    if (rounding !== Rounding.NearestEven) {
      if (op === Op.FPTrunc) return builder.emit(truncation(rounding), type, a);
      if (op === Op.SIToFP || op === Op.UIToFP)
        return builder.emit(
          op === Op.SIToFP ? Op.SIToFPRounded : Op.UIToFPRounded,
          type,
          a,
          noValue,
          noValue,
          rounding,
        );
      if (op === Op.FDiv || op === Op.IeeeDivide)
        return this.#directed(builder.binary(Op.IeeeDivide, a, b), b, a, rounding);
      if (op === Op.IeeeSqrt || isBuiltin(func, value, [Builtin.Sqrt])) {
        const root = builder.unary(Op.IeeeSqrt, a);
        return this.#directed(root, root, a, rounding);
      }
    }
    const copy = func.createLike(func, value);
    args.forEach((arg, index) => func.setArg(copy, index, arg));
    func.insert(copy, builder.block, value);
    return copy;
  }

  /**
   * `nearest * factor` is about `product`. Rounded up and down, their difference keeps its sign even when it is tiny, and
   * that says whether `nearest` must move to its neighbour.
   */
  #directed(nearest: Value, factor: Value, product: Value, rounding: Rounding): Value {
    const builder = this.#builder;
    const type = this.#func.type(nearest);
    const words = withElement(type, integerType(bitsOf(type)));
    const bits = builder.cast(Op.BitCast, words, nearest);
    const abs = (value: Value): Value => builder.unary(Op.FAbs, value);
    const residualIs = (predicate: FloatPredicate, toward: Rounding): Value => {
      const residual = this.#fma(builder.unary(Op.FNeg, abs(nearest)), abs(factor), abs(product), toward);
      return builder.cast(Op.ZExt, words, builder.fcmp(predicate, residual, this.#like(nearest, 0)));
    };
    const inward = builder.binary(Op.Sub, bits, residualIs(FloatPredicate.Olt, Rounding.Down));
    if (rounding === Rounding.TowardZero) return builder.cast(Op.BitCast, type, inward);
    const outward = builder.binary(Op.Add, bits, residualIs(FloatPredicate.Ogt, Rounding.Up));
    const isNegative = builder.icmp(IntPredicate.Slt, bits, builder.integer(words, 0));
    const [negative, positive] = rounding === Rounding.Up ? [inward, outward] : [outward, inward];
    return builder.cast(Op.BitCast, type, builder.select(isNegative, negative, positive));
  }
}

const truncation = (rounding: Rounding): Op =>
  rounding === Rounding.TowardZero ? Op.FPTruncTowardZero : rounding === Rounding.Up ? Op.FPTruncUp : Op.FPTruncDown;

const isBuiltin = (func: Func, value: Value, among: readonly Builtin[]): boolean =>
  func.op(value) === Op.Builtin && among.includes(func.immediate(value));

function dropsSign(func: Func, value: Value): boolean {
  const logarithms = [Builtin.Log, Builtin.Log2, Builtin.Log10, Builtin.NativeLog, Builtin.NativeLog10];
  return (
    [Op.Log2, Op.Rsq, Op.Sqrt, Op.IeeeSqrt].includes(func.op(value)) ||
    isBuiltin(func, value, [Builtin.Sqrt, Builtin.Rsqrt, ...logarithms])
  );
}
