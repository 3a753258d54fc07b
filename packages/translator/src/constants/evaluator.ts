import {
  AddressSpace,
  Builtin,
  Func,
  IntPredicate,
  Op,
  Type,
  type Value,
  addressSpaceOf,
  bitsOf,
  elementType,
  floatConstant,
  floatValue,
  isSignedPredicate,
  lengthOf,
} from "@spv2gen/ir";
import { Translator, slotsFor } from "../translator.ts";
import type { Unit } from "../unit.ts";
import { flatten } from "../values.ts";

/** A number's bits, or an address: `bits` past the start of a global. */
export interface Scalar {
  readonly bits: bigint;
  readonly global?: number | undefined;
}

const zero: Scalar = { bits: 0n };

/**
 * Computes the constants that must be known before the program runs: array lengths and initializers. They are translated
 * as in any function, so types are checked and composites taken apart in one place, and the resulting IR is evaluated.
 */
export class ConstantEvaluator {
  readonly #func = new Func("constants");
  readonly #translator: Translator;
  /** By value: its elements. */
  readonly #results: (readonly Scalar[])[] = [[]];
  #id = 0;

  constructor(unit: Unit) {
    this.#translator = new Translator(unit, this.#func, slotsFor(unit.spirv));
  }

  /** Every scalar of a constant, in order. */
  scalars(id: number): Scalar[] {
    this.#id = id;
    this.#translator.at = this.#translator.unit.spirv.definitions[id]!;
    const leaves = flatten(this.#translator.translatedId(id));
    while (this.#results.length < this.#func.valueBound)
      this.#results.push(this.#evaluate(this.#results.length as Value));
    return leaves.flatMap((leaf) => this.#results[leaf]!);
  }

  #refuse(): never {
    const { unit } = this.#translator;
    return unit.refuse(
      "unsupported",
      "the constant cannot be computed before the program is loaded",
      unit.spirv.definitions[this.#id]!,
    );
  }

  #evaluate(value: Value): readonly Scalar[] {
    const func = this.#func;
    const type = func.type(value);
    const args = Array.from({ length: func.argCount(value) }, (_, index) => this.#results[func.arg(value, index)]!);
    switch (func.op(value)) {
      case Op.Constant:
        return [{ bits: this.#bitsOf(value) }];
      case Op.GlobalAddress:
        return [{ bits: 0n, global: func.immediate(value) }];
      case Op.BuildVector:
        return args.flat();
      case Op.ExtractElement:
        return [args[0]![Number(args[1]![0]!.bits)]!];
      case Op.InsertElement:
        return args[0]!.with(Number(args[2]![0]!.bits), args[1]![0]!);
      case Op.BitCast:
        return this.#regroup(args[0]!, bitsOf(func.type(func.arg(value, 0))), type);
      default:
        return Array.from({ length: lengthOf(type) }, (_, index) => {
          const { bits, global } = this.#element(
            value,
            args.map((elements) => elements[index] ?? elements[0]!),
          );
          if (global !== undefined && bitsOf(type) < 64) this.#refuse();
          return { bits: BigInt.asUintN(bitsOf(type), bits), global };
        });
    }
  }

  #regroup(elements: readonly Scalar[], width: number, type: Type): Scalar[] {
    if (elements.some(({ global }) => global !== undefined)) this.#refuse();
    const whole = elements.reduceRight((high, { bits }) => (high << BigInt(width)) | bits, 0n);
    return Array.from({ length: lengthOf(type) }, (_, index) => ({
      bits: BigInt.asUintN(bitsOf(type), whole >> BigInt(index * bitsOf(type))),
    }));
  }

  /** The operations that an address may pass through. */
  #element(value: Value, [a = zero, b = zero, c = zero]: readonly Scalar[]): Scalar {
    const func = this.#func;
    switch (func.op(value)) {
      case Op.Undef:
        return zero;
      case Op.Select:
        return a.bits === 0n ? c : b;
      case Op.AddrSpaceCast:
        // A global address is the same in the generic space; how the others look there is lowering's affair.
        if (a.bits !== 0n && a.global === undefined && !this.#touchesGlobalSpace(value)) this.#refuse();
        return a;
      case Op.PtrToInt:
      case Op.IntToPtr:
        return a;
      case Op.GetElementPtr:
      case Op.Add:
        if (a.global !== undefined && b.global !== undefined) this.#refuse();
        return { bits: a.bits + b.bits, global: a.global ?? b.global };
      case Op.Sub:
        if (b.global !== undefined && b.global !== a.global) this.#refuse();
        return { bits: a.bits - b.bits, global: b.global === undefined ? a.global : undefined };
      default:
        if (a.global !== undefined || b.global !== undefined || func.argCount(value) === 0) this.#refuse();
        return { bits: this.#integer(value, a.bits, b.bits) ?? this.#float(value, a.bits, b.bits) };
    }
  }

  #touchesGlobalSpace(cast: Value): boolean {
    const func = this.#func;
    return [cast, func.arg(cast, 0)].some((value) => addressSpaceOf(func.type(value)) === AddressSpace.Global);
  }

  /** SPIR-V leaves division by zero and long shifts undefined; here they give 0. */
  #integer(value: Value, a: bigint, b: bigint): bigint | undefined {
    const func = this.#func;
    const width = bitsOf(func.type(func.arg(value, 0)));
    const [signedA, signedB] = [BigInt.asIntN(width, a), BigInt.asIntN(width, b)];
    switch (func.op(value)) {
      case Op.Trunc:
      case Op.ZExt:
        return a;
      case Op.SExt:
        return signedA;
      case Op.Mul:
        return a * b;
      case Op.And:
        return a & b;
      case Op.Or:
        return a | b;
      case Op.Xor:
        return a ^ b;
      case Op.Shl:
        return b < width ? a << b : 0n;
      case Op.LShr:
        return b < width ? a >> b : 0n;
      case Op.AShr:
        return b < width ? signedA >> b : 0n;
      case Op.UDiv:
        return b === 0n ? 0n : a / b;
      case Op.URem:
        return b === 0n ? 0n : a % b;
      case Op.SDiv:
        return b === 0n ? 0n : signedA / signedB;
      case Op.SRem:
        return b === 0n ? 0n : signedA % signedB;
      case Op.Builtin:
        if (func.immediate(value) !== (Builtin.SModulo as number)) return undefined;
        return b === 0n ? 0n : ((signedA % signedB) + signedB) % signedB;
      case Op.ICmp: {
        const predicate = func.immediate(value);
        const difference = isSignedPredicate(predicate) ? signedA - signedB : a - b;
        const relation = difference < 0n ? IntPredicate.Ult : difference > 0n ? IntPredicate.Ugt : IntPredicate.Eq;
        return predicate & relation ? 1n : 0n;
      }
      case Op.SIToFP:
        return this.#roundedInteger(value, signedA);
      case Op.UIToFP:
        return this.#roundedInteger(value, a);
      default:
        return undefined;
    }
  }

  /** A double holds more than twice the digits of the narrower floats, so rounding twice gives the right result. */
  #float(value: Value, aBits: bigint, bBits: bigint): bigint {
    const func = this.#func;
    const source = elementType(func.type(func.arg(value, 0)));
    const [a, b] = [aBits, bBits].map((bits) =>
      floatValue(func, func.constant(source, Number(BigInt.asIntN(32, bits)), Number(BigInt.asIntN(32, bits >> 32n)))),
    ) as [number, number];
    const range = 1n << BigInt(bitsOf(func.type(value)));
    switch (func.op(value)) {
      case Op.FNeg:
        return aBits ^ (range / 2n);
      case Op.FPExt:
      case Op.FPTrunc:
        return this.#rounded(value, a);
      case Op.FAdd:
        return this.#rounded(value, a + b);
      case Op.FSub:
        return this.#rounded(value, a - b);
      case Op.FMul:
        return this.#rounded(value, a * b);
      case Op.FDiv:
        return this.#rounded(value, a / b);
      case Op.FRem:
        return this.#rounded(value, a % b);
      case Op.FPToSI:
        return saturated(a, -range / 2n, range / 2n - 1n);
      case Op.FPToUI:
        return saturated(a, 0n, range - 1n);
      case Op.Builtin:
        if (func.immediate(value) !== (Builtin.FloorModulo as number)) this.#refuse();
        return this.#rounded(value, Math.sign(a % b) === -Math.sign(b) ? (a % b) + b : a % b);
      default:
        return this.#refuse();
    }
  }

  /** Bits that a double would drop are kept as one sticky bit, lest a narrower result be rounded twice. */
  #roundedInteger(value: Value, integer: bigint): bigint {
    const dropped = 0xfffn;
    const isNarrow = elementType(this.#func.type(value)) !== Type.F64;
    const needsSticky = isNarrow && !Number.isSafeInteger(Number(integer)) && (integer & dropped) !== 0n;
    return this.#rounded(value, Number(needsSticky ? (integer & ~dropped) | (dropped + 1n) : integer));
  }

  #rounded(value: Value, number: number): bigint {
    return this.#bitsOf(floatConstant(this.#func, elementType(this.#func.type(value)), number));
  }

  #bitsOf(constant: Value): bigint {
    return (BigInt(this.#func.highBits(constant) >>> 0) << 32n) | BigInt(this.#func.immediate(constant) >>> 0);
  }
}

function saturated(number: number, least: bigint, most: bigint): bigint {
  if (Number.isNaN(number)) return 0n;
  return number <= least ? least : number >= most ? most : BigInt(Math.trunc(number));
}
