import { Flag, type Func, Op, Type, type Value, isSamplerRow, takesDerivatives } from "@spv2gen/ir";

/** An image that the kernel may write is read by `TypedRead`. */
export const readsUnchangingImage = (op: Op): boolean => isSamplerRow(op);

/** Whether an instruction reads memory or an image that nothing writes while the kernel runs, and so may move. */
export function readsUnchanging(func: Func, value: Value): boolean {
  if (func.op(value) !== Op.Load) return readsUnchangingImage(func.op(value)) && !takesDerivatives(func.op(value));
  if (func.flags(value) & Flag.Volatile) return false;
  return (func.flags(value) & Flag.Invariant) !== 0 || func.type(func.arg(value, 0)) === Type.ConstantPointer;
}

/** It may also count one that has been removed. */
export function hasUnmaskedRegion(func: Func): boolean {
  for (let value = 0 as Value; value < func.valueBound; value++)
    if (func.op(value) === Op.UnmaskedRegionBegin) return true;
  return false;
}

/** A load that left an unmasked region would lose the lanes that are off, so in a function that has one, none may move. */
export function pinUnmaskedLoads(func: Func): void {
  if (!hasUnmaskedRegion(func)) return;
  for (let value = 0 as Value; value < func.valueBound; value++)
    if (func.op(value) === Op.Load && readsUnchanging(func, value)) func.setFlags(value, Flag.Volatile);
}
