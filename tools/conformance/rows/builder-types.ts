/** Calls that must not compile. `npm run typecheck` fails if one does; nothing runs them. */
import { type BuildableOp, IntPredicate, Op, Rounding, type RowBuilder, Type, type Value } from "@spv2gen/ir";

export function misuse(builder: RowBuilder, x: Value): void {
  // @ts-expect-error Too few operands.
  builder.row(Op.Add, [x]);
  // @ts-expect-error Too many.
  builder.row(Op.StoreStructured2, [x, x, x, x, x, x, x]);
  // @ts-expect-error Too few, even though more may follow.
  builder.row(Op.SampleL, [x, x, x, x, x], { type: Type.F32, immediate: 0 });
  // @ts-expect-error A number is no value.
  builder.row(Op.FNeg, [1]);
  // @ts-expect-error The operand does not say what the result is.
  builder.row(Op.ZExt, [x]);
  // @ts-expect-error The predicate is missing.
  builder.row(Op.ICmp, [x, x]);
  // @ts-expect-error The immediate is of another kind.
  builder.row(Op.ICmp, [x, x], { immediate: Rounding.Up });
  // @ts-expect-error The row has no immediate.
  builder.row(Op.Add, [x, x], { immediate: IntPredicate.Eq });
  // @ts-expect-error A constant is in no block.
  builder.row(Op.Constant, []);
}
type Empty<Members extends never> = Members;

/** Only the four values that stand in no block have no call. */
export type WithoutCall = Empty<Exclude<Op, BuildableOp | Op.Constant | Op.Undef | Op.Parameter | Op.GlobalAddress>>;
