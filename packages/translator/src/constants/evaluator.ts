import {
  AddressSpace,
  Builtin,
  Func,
  Op,
  type Type,
  type Value,
  addressSpaceOf,
  bitsOf,
  constantBits,
  elementType,
  evaluate,
  isFloat,
  lengthOf,
} from "@spv2gen/ir";
import { Translator, slotsFor } from "../translator.ts";
import type { Unit } from "../unit.ts";
import { flatten } from "../values.ts";
import { listOf } from "@spv2gen/stage";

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
  /** The constant being computed; 0 between computations. */
  #id = 0;

  constructor(unit: Unit) {
    this.#translator = new Translator(unit, this.#func, slotsFor(unit.spirv));
  }

  /** Every scalar of a constant, in order. */
  scalars(id: number): Scalar[] {
    if (this.#id !== 0) this.#refuse();
    this.#id = id;
    this.#translator.at = this.#translator.unit.spirv.definitions[id]!;
    const leaves = flatten(this.#translator.translatedId(id));
    while (this.#results.length < this.#func.valueBound)
      this.#results.push(this.#evaluate(this.#results.length as Value));
    this.#id = 0;
    return leaves.flatMap((leaf) => this.#results[leaf]!);
  }

  integer(id: number): number {
    const { bits, global } = this.scalars(id)[0]!;
    return global === undefined ? Number(bits) : this.#refuse(id);
  }

  #refuse(id: number = this.#id): never {
    const { unit } = this.#translator;
    return unit.refuse(
      "unsupported",
      "the constant cannot be computed before the program is loaded",
      unit.spirv.definitions[id]!,
    );
  }

  #evaluate(value: Value): readonly Scalar[] {
    const func = this.#func;
    const type = func.type(value);
    const args = listOf(func.argCount(value), (index) => this.#results[func.arg(value, index)]!);
    switch (func.op(value)) {
      case Op.Constant:
        return [{ bits: constantBits(func, value) }];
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
        return listOf(lengthOf(type), (index) => {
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
    return listOf(lengthOf(type), (index) => ({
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
        return { bits: this.#compute(value, a.bits, b.bits) ?? this.#refuse() };
    }
  }

  #touchesGlobalSpace(cast: Value): boolean {
    const func = this.#func;
    return [cast, func.arg(cast, 0)].some((value) => addressSpaceOf(func.type(value)) === AddressSpace.Global);
  }

  #compute(value: Value, a: bigint, b: bigint): bigint | undefined {
    const func = this.#func;
    const type = elementType(func.type(value));
    const from = elementType(func.type(func.arg(value, 0)));
    const immediate = func.immediate(value);
    if (func.op(value) !== Op.Builtin) return evaluate(func.op(value), type, from, [a, b], immediate);
    const builtin: Builtin = immediate;
    if (builtin !== Builtin.SModulo && builtin !== Builtin.FloorModulo) return undefined;
    // Both are remainders with the divisor's sign.
    const remainder = evaluate(isFloat(type) ? Op.FRem : Op.SRem, type, type, [a, b], 0)!;
    const signBit = 1n << BigInt(bitsOf(type) - 1);
    const isZero = (isFloat(type) ? remainder & ~signBit : remainder) === 0n;
    if (isZero || ((remainder ^ b) & signBit) === 0n) return remainder;
    return evaluate(isFloat(type) ? Op.FAdd : Op.Add, type, type, [remainder, b], 0);
  }
}
