/** The layout of bfloat16 and of integers of odd widths, which is LLVM's for SPIR. */
import { FPEncoding, SpvOp } from "@spv2gen/headers";
import { Type, bitsOf, elementType, integerType, isInteger, lengthOf, vectorType } from "@spv2gen/ir";
import { alignUp, limits } from "@spv2gen/stage";
import type { Hooks } from "../extensions/extension.ts";
import { type SpirvType, setScalar } from "../types.ts";
import type { Unit } from "../unit.ts";
import { integerOfWidth } from "./builder.ts";

const widestAlignment = 8;

/** Whether a type, or its element, is an integer that no device has. */
export function isOddInteger(type: Type): boolean {
  const element = elementType(type);
  if (element === Type.I32 || !isInteger(type)) return false;
  return element !== Type.I64 && element !== Type.I1 && element !== Type.I8 && element !== Type.I16;
}

/** A vector's elements are packed bit by bit. */
export const packedBits = (type: Type): number => bitsOf(type) * lengthOf(type);

const powerOfTwoBytes = (bits: number): number => 2 ** Math.max(0, 32 - Math.clz32(bits - 1) - 3);

/** Whole integers that cover an odd type's room in memory. */
export const coveringType = ({ bytes }: SpirvType): Type =>
  bytes <= widestAlignment ? integerType(8 * bytes) : vectorType(Type.I64, bytes / widestAlignment);

/** Gives a module the integer widths that `allows` accepts. */
export function oddIntegerTypes(unit: Unit, allows: (bits: number) => boolean): NonNullable<Hooks["types"]> {
  return {
    [SpvOp.TypeInt](type, next) {
      const bits = unit.spirv.words[type.at + 2]!;
      const { most, of } = limits.integerBits;
      if (bits === 0 || !allows(bits)) return next();
      if (bits > most) {
        type.problem = { code: "limit", message: `${bits} ${of}; the limit is ${most}` };
        return;
      }
      const ir = integerOfWidth(bits);
      if (!isOddInteger(ir)) return next();
      unit.linker.hasOddNumbers = true;
      setScalar(type, ir, bits <= 64 ? powerOfTwoBytes(bits) : alignUp(bits, 64) / 8);
      type.alignment = Math.min(type.bytes, widestAlignment);
    },
    [SpvOp.TypeVector](type, next) {
      next();
      if (isOddInteger(type.ir)) setScalar(type, type.ir, powerOfTwoBytes(packedBits(type.ir)));
    },
  };
}

export function bfloatTypes({ spirv, linker }: Unit): NonNullable<Hooks["types"]> {
  return {
    [SpvOp.TypeFloat](type, next) {
      const encoding: FPEncoding | undefined = spirv.next(type.at) > type.at + 3 ? spirv.words[type.at + 3] : undefined;
      if (encoding !== FPEncoding.BFloat16KHR || spirv.words[type.at + 2] !== bitsOf(Type.BF16)) return next();
      linker.hasOddNumbers = true;
      setScalar(type, Type.BF16, bitsOf(Type.BF16) / 8);
    },
  };
}
