/** vISA's types, and the conversions between them. */
import { Op, Type, bitsOf, isFloat } from "@spv2gen/ir";
import type { Word } from "../../term-builder.ts";

export interface VisaType {
  /** bfloat16 is held in an i16. */
  readonly ir: Type;
  readonly bytes: number;
  readonly kind: "signed" | "unsigned" | "float" | "bfloat";
}

export interface Typed {
  readonly word: Word;
  readonly type: VisaType;
}

export const visaType = (ir: Type, kind: VisaType["kind"]): VisaType => ({ ir, bytes: bitsOf(ir) / 8, kind });

export function typeNamed(spelled: string): VisaType | undefined {
  const name = spelled.toLowerCase();
  if (name === "bf") return visaType(Type.I16, "bfloat");
  const float = [Type.F16, Type.F32, Type.F64][["hf", "f", "df"].indexOf(name)];
  if (float !== undefined) return visaType(float, "float");
  const integer = [Type.I8, Type.I16, Type.I32, Type.I64][["b", "w", "d", "q"].indexOf(name.replace(/^u/, ""))];
  return integer === undefined ? undefined : visaType(integer, name.startsWith("u") ? "unsigned" : "signed");
}

export const isReal = ({ kind }: VisaType): boolean => kind === "float" || kind === "bfloat";

/** As `mov` converts: integers wrap, floats round to nearest, and a float saturates as it is cut to an integer. */
export function convert({ word, type }: Typed, to: VisaType): Word {
  if (type.kind === "bfloat" && to.kind !== "bfloat") {
    const float = word.resize(Type.I32, false).shl(16).cast(Op.BitCast, Type.F32);
    return convert({ word: float, type: visaType(Type.F32, "float") }, to);
  }
  if (to.kind === "bfloat" && type.kind !== "bfloat")
    return convert({ word, type }, visaType(Type.F32, "float")).cast(Op.FloatToBFloat, Type.I16);
  const isSigned = type.kind === "signed";
  if (!isFloat(type.ir))
    return isFloat(to.ir) ? word.cast(isSigned ? Op.SIToFP : Op.UIToFP, to.ir) : word.resize(to.ir, isSigned);
  if (isFloat(to.ir)) return word.cast(to.bytes > type.bytes ? Op.FPExt : Op.FPTrunc, to.ir);
  return word.cast(to.kind === "signed" ? Op.FPToSI : Op.FPToUI, to.ir);
}

/** As `.sat` converts. An integer must be one of 64 bits. */
export function saturate({ word, type }: Typed, to: VisaType): Word {
  if (isReal(to))
    return convert(
      { word: isReal(type) || type.kind === "signed" ? word.clamp(0, 1) : word.binary(Op.UMin, 1), type },
      to,
    );
  if (isReal(type)) return convert({ word, type }, to);
  const isSigned = to.kind === "signed";
  if (to.bytes === 8) {
    if (to.kind === type.kind) return word;
    return isSigned ? word.binary(Op.UMin, word.like(-1).lshr(1)) : word.max(0);
  }
  const span = 2 ** (8 * to.bytes - Number(isSigned));
  const clamped = type.kind === "signed" ? word.clamp(isSigned ? -span : 0, span - 1) : word.binary(Op.UMin, span - 1);
  return clamped.resize(to.ir, false);
}
