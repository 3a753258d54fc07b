// Addresses are kept as a variable base with one constant added last, which a message takes for free and which lets
// neighbouring accesses share their base.
import {
  Flag,
  Op,
  Type,
  type Value,
  bitsOf,
  byteSizeOf,
  elementType,
  isPointer,
  isVector,
  isZero,
  lengthOf,
  noValue,
  pointerType,
  signedValue,
} from "@spv2gen/ir";
import { baseOf, offsetOf } from "../memory/alias.ts";
import { possibleBits } from "./known-bits.ts";
import { type Rewriter, isWithConstant, shiftCount } from "./rewriter.ts";
import { listOf } from "@spv2gen/stage";

const deepest = 5;
const largestOffset = 1 << 20;

/** How an expression within an offset reaches 64 bits. It must not wrap before it does. */
enum Widening {
  None = Flag.None,
  Signed = Flag.NoSignedWrap,
  Unsigned = Flag.NoUnsignedWrap,
}

/** Takes the constant term out of a 64-bit offset. */
class Offset {
  readonly #rewriter: Rewriter;

  constructor(rewriter: Rewriter) {
    this.#rewriter = rewriter;
  }

  /** An `or` of a constant's bits into zeros is a sum that never wraps. */
  #isSum(value: Value, widening: Widening): boolean {
    const { func } = this.#rewriter;
    if (func.op(value) === Op.Add) return (func.flags(value) & widening) === (widening as number);
    if (!isWithConstant(func, value, Op.Or)) return false;
    const constant = func.arg(value, 1);
    return (
      func.highBits(constant) === 0 &&
      func.immediate(constant) >= 0 &&
      (possibleBits(func, func.arg(value, 0)) & func.immediate(constant)) === 0
    );
  }

  #factor(value: Value): number {
    const { func } = this.#rewriter;
    const count = shiftCount(func, value, Op.Shl);
    const factor =
      count >= 0 ? 2 ** count : isWithConstant(func, value, Op.Mul) ? signedValue(func, func.arg(value, 1)) : 0;
    return factor > 0 && factor <= largestOffset ? factor : 0;
  }

  #wideningOf(value: Value): Widening {
    const { func } = this.#rewriter;
    const op = func.op(value);
    if (
      (op !== Op.SExt && op !== Op.ZExt) ||
      func.type(value) !== Type.I64 ||
      func.type(func.arg(value, 0)) !== Type.I32
    )
      return Widening.None;
    return op === Op.SExt ? Widening.Signed : Widening.Unsigned;
  }

  /** Only a 32-bit sum's own constant is taken: what is left of a longer expression might wrap where the whole did not. */
  constantIn(value: Value, widening: Widening = Widening.None, depth = 0): number {
    const { func } = this.#rewriter;
    if (depth === deepest) return 0;
    if (this.#isSum(value, widening) && func.isConstant(func.arg(value, 1))) {
      const constant = signedValue(func, func.arg(value, 1));
      return Math.abs(constant) > largestOffset || (constant < 0 && widening === Widening.Unsigned) ? 0 : constant;
    }
    if (widening !== Widening.None) return 0;
    if (func.op(value) === Op.Add)
      return (
        this.constantIn(func.arg(value, 0), widening, depth + 1) +
        this.constantIn(func.arg(value, 1), widening, depth + 1)
      );
    if (this.#wideningOf(value) !== Widening.None)
      return this.constantIn(func.arg(value, 0), this.#wideningOf(value), depth + 1);
    const factor = this.#factor(value);
    const product = factor === 0 ? 0 : factor * this.constantIn(func.arg(value, 0), widening, depth + 1);
    return Math.abs(product) > largestOffset ? 0 : product;
  }

  /** The value less `constantIn` it. */
  rest(value: Value, widening: Widening = Widening.None, depth = 0): Value {
    const rewriter = this.#rewriter;
    const { func } = rewriter;
    if (this.constantIn(value, widening, depth) === 0) return value;
    const op = func.op(value);
    const first = func.arg(value, 0);
    if (op === Op.SExt || op === Op.ZExt)
      return rewriter.make(op, Type.I64, this.rest(first, this.#wideningOf(value), depth + 1));
    const second = func.arg(value, 1);
    if (op === Op.Shl || op === Op.Mul) return rewriter.binary(op, this.rest(first, widening, depth + 1), second);
    if (func.isConstant(second)) return first;
    return rewriter.binary(Op.Add, this.rest(first, widening, depth + 1), this.rest(second, widening, depth + 1));
  }
}

export function simplifyAddress(rewriter: Rewriter, value: Value, base: Value, offset: Value): Value {
  const { func } = rewriter;
  if (isZero(func, offset)) return base;
  // The base less its constant may lie outside the object, so the parts are not in bounds.
  const add = (pointer: Value, bytes: Value): Value => rewriter.binary(Op.GetElementPtr, pointer, bytes);
  if (isWithConstant(func, base, Op.GetElementPtr)) {
    const inner = func.arg(base, 1);
    if (!func.isConstant(offset)) return add(add(func.arg(base, 0), offset), inner);
    const type = func.type(offset);
    const sum = signedValue(func, inner) + signedValue(func, offset);
    const areSmall =
      Math.abs(signedValue(func, inner)) + Math.abs(signedValue(func, offset)) < 2 ** Math.min(31, bitsOf(type) - 1);
    if (!areSmall) return noValue;
    return rewriter.binary(
      Op.GetElementPtr,
      func.arg(base, 0),
      rewriter.integer(type, sum),
      func.flags(value) & func.flags(base),
    );
  }
  if (func.isConstant(offset) || func.type(offset) !== Type.I64) return noValue;
  const splitter = new Offset(rewriter);
  const constant = splitter.constantIn(offset);
  return constant === 0 ? noValue : add(add(base, splitter.rest(offset)), rewriter.integer(Type.I64, constant));
}

/** What a load from a read-only global gives. */
export function loadConstant(rewriter: Rewriter, load: Value, pointer: Value): Value {
  const { func, module } = rewriter;
  const base = baseOf(func, pointer);
  if (func.op(base) !== Op.GlobalAddress || func.flags(load) & Flag.Volatile) return noValue;
  const { readOnly, initializer, pointers } = module.globals[func.immediate(base)]!;
  const type = func.type(load);
  const start = offsetOf(func, pointer);
  const end = start + byteSizeOf(type);
  if (!readOnly || initializer === undefined || start < 0 || end > initializer.length) return noValue;
  const address = pointers.find(({ offset }) => offset < end && start < offset + 8);
  if (address !== undefined) {
    if (address.offset !== start || !isPointer(type) || type !== pointerType(module.globals[address.target]!.space))
      return noValue;
    return rewriter.binary(
      Op.GetElementPtr,
      func.globalAddress(type, address.target),
      rewriter.integer(Type.I64, address.addend),
    );
  }
  const size = byteSizeOf(elementType(type));
  const wordAt = (at: number, bytes: number): number =>
    bytes <= 0 ? 0 : initializer[at]! | (wordAt(at + 1, Math.min(bytes, 4) - 1) << 8);
  const element = (at: number): Value => func.constant(elementType(type), wordAt(at, size), wordAt(at + 4, size - 4));
  if (!isVector(type)) return element(start);
  return rewriter.vector(
    type,
    listOf(lengthOf(type), (lane) => element(start + lane * size)),
  );
}
