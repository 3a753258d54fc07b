import { Flag, type Func, Op, Type, type Value } from "@spv2gen/ir";

/** An image that the kernel may write is read by `TypedRead`. */
export const readsUnchangingImage = (op: Op): boolean =>
  op === Op.SampleL || op === Op.SampleD || op === Op.SamplerLoad || op === Op.QuerySize;

/** Whether an instruction reads memory or an image that nothing writes while the kernel runs. */
export function readsUnchanging(func: Func, value: Value): boolean {
  if (func.op(value) !== Op.Load) return readsUnchangingImage(func.op(value));
  if (func.flags(value) & Flag.Volatile) return false;
  return (func.flags(value) & Flag.Invariant) !== 0 || func.type(func.arg(value, 0)) === Type.ConstantPointer;
}
