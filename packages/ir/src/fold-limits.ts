import { Op } from "./op.ts";

/** The flags that name a fold. */
export type FoldFlag = "modifiers" | "sat" | "pred" | "condMod" | "regioning";

/** Where a row has a flag and the fold cannot be made, the reason. */
export function foldLimitsOf(op: Op): Partial<Record<FoldFlag, string>> {
  switch (op) {
    case Op.Mul:
      return {
        modifiers: "from Xe-LP on, a product with a dword takes no modifier on its factors",
        condMod: "the flags of a product with a dword are undefined, as it is cut from 48 or 64 bits",
      };
    case Op.SMulHigh:
    case Op.UMulHigh:
      return { condMod: "`mach` takes no condition" };
    case Op.SDiv:
    case Op.UDiv:
    case Op.SRem:
    case Op.URem:
      return { modifiers: "the math unit's integer division takes no modifier, and from Xe-HPG on there is none" };
    case Op.InsertElement:
      return { modifiers: "elements have registers of their own, so there is no instruction to take it" };
    case Op.Trunc:
      return { modifiers: "a narrow value is the low bytes of its register, so there is no instruction to take it" };
    case Op.ZExt:
      return { sat: "its result lies within the range of both wider types, so there is nothing to clamp" };
    default:
      return {};
  }
}
