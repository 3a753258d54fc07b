/** The optional operands of an image instruction, and its coordinates. */
import { ImageOperands as Given } from "@spv2gen/headers";
import { type ImageOperandName, type ImageOperands, ImageShape, Type, type Value, coordinateNames } from "@spv2gen/ir";
import type { Image } from "../../instructions/image-type.ts";
import { numbers } from "../../instructions/images.ts";
import type { Translator } from "../../translator.ts";

const withOneOperand =
  Given.Bias |
  Given.Lod |
  Given.ConstOffset |
  Given.Offset |
  Given.ConstOffsets |
  Given.Sample |
  Given.MinLod |
  Given.MakeTexelAvailable |
  Given.MakeTexelVisible |
  Given.Offsets;
const harmless = Given.SignExtend | Given.ZeroExtend | Given.Nontemporal | Given.NonPrivateTexel;
export const sharing: number = Given.MakeTexelAvailable | Given.MakeTexelVisible | Given.VolatileTexel;
export const oneOffset: number = Given.ConstOffset | Given.Offset;

export class Options {
  readonly #mask: number;
  readonly #first: number;

  /** The mask is operand number `operand`, if the instruction is that long. */
  constructor(translator: Translator, operand: number, allowed: number) {
    this.#mask = operand < translator.count ? translator.word(operand) : 0;
    this.#first = operand + 1;
    if (this.#mask & ~(allowed | harmless)) translator.invalid("the instruction cannot have these image operands");
  }

  has(bits: number): boolean {
    return (this.#mask & bits) !== 0;
  }

  /** The number of the operand that goes with the first of these bits that is set. */
  at(bits: number): number {
    let operand = this.#first;
    for (let bit = 1; !(bit & bits & this.#mask); bit *= 2)
      if (bit & this.#mask) operand += bit === (Given.Grad as number) ? 2 : Number((bit & withOneOperand) !== 0);
    return operand;
  }
}

export const named = (names: readonly ImageOperandName[], values: readonly Value[]): ImageOperands =>
  Object.fromEntries(values.map((value, index) => [names[index], value]));

/** The first numbers of an operand. */
export const leading = (translator: Translator, operand: number, type: Type, count: number): Value[] =>
  numbers(translator, operand, type, count, count);

export const scalarAt = (translator: Translator, operand: number, type: Type): Value =>
  leading(translator, operand, type, 1)[0]!;

export const coordinateCount = ({ dimensions, isArrayed }: Image): number => dimensions + Number(isArrayed);

export const placeOf = ({ shape }: Image, coordinates: readonly Value[]): ImageOperands =>
  named(shape === ImageShape.CubeArray ? [...coordinateNames, "layer"] : coordinateNames, coordinates);
