import { Combiner } from "./immediates.ts";
import { Op } from "./op.ts";

/** The operation that joins two values of a reduction or a scan. */
export const combinerOps: Readonly<Record<Combiner, Op>> = {
  [Combiner.Add]: Op.Add,
  [Combiner.Mul]: Op.Mul,
  [Combiner.And]: Op.And,
  [Combiner.Or]: Op.Or,
  [Combiner.Xor]: Op.Xor,
  [Combiner.SMin]: Op.SMin,
  [Combiner.SMax]: Op.SMax,
  [Combiner.UMin]: Op.UMin,
  [Combiner.UMax]: Op.UMax,
  [Combiner.FAdd]: Op.FAdd,
  [Combiner.FMul]: Op.FMul,
  [Combiner.FMin]: Op.FMin,
  [Combiner.FMax]: Op.FMax,
};

const signBit = 1 << 31;

/** The value that a combiner passes over, as a 32-bit or a 64-bit number. */
export function identityBits(combiner: Combiner, isWide: boolean): [low: number, high: number] {
  const withTop = (top: number, rest = 0): [number, number] => (isWide ? [rest, top] : [top, 0]);
  const infinity = isWide ? 0x7ff00000 : 0x7f800000;
  switch (combiner) {
    case Combiner.Mul:
      return [1, 0];
    case Combiner.And:
    case Combiner.UMin:
      return withTop(-1, -1);
    case Combiner.SMin:
      return withTop(~signBit, -1);
    case Combiner.SMax:
      return withTop(signBit);
    case Combiner.FMul:
      return withTop(isWide ? 0x3ff00000 : 0x3f800000);
    case Combiner.FMin:
      return withTop(infinity);
    case Combiner.FMax:
      return withTop(infinity | signBit);
    default:
      return [0, 0];
  }
}
