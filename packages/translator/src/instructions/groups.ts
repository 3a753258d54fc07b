/** Reductions, scans and broadcasts over a subgroup or a work-group. */
import { GroupOperation, SpvOp } from "@spv2gen/headers";
import { Combiner, Op, SystemValue, Type, TypeKind, type Value, combinerOps, noValue } from "@spv2gen/ir";
import type { Handler, Handlers, Translator } from "../translator.ts";
import { elementsOf } from "../values.ts";
import { isWorkgroupScope } from "./atomics.ts";
import { acrossLanes, anyLane, everyLane, fromLane } from "./lanes.ts";

function clusterSize(translator: Translator): Value {
  const size = translator.count > 3 ? translator.constant(3) : 0;
  if (size < 1 || size >= 2 ** 31 || (size & (size - 1)) !== 0)
    translator.invalid("the cluster's size must be a power of two");
  return translator.builder.integer(Type.I32, size);
}

function combine(translator: Translator, combiner: Combiner, operation: GroupOperation, value: Value): Value {
  const { builder, func } = translator;
  const isWorkgroup = isWorkgroupScope(translator);
  return acrossLanes(translator, value, (own) => {
    const emit = (op: Op, size = noValue): Value => builder.emit(op, func.type(own), own, size, noValue, combiner);
    const prefix = isWorkgroup ? Op.WorkgroupPrefix : Op.WavePrefix;
    if (operation === GroupOperation.Reduce) return emit(isWorkgroup ? Op.WorkgroupAll : Op.WaveAll);
    if (operation === GroupOperation.ExclusiveScan) return emit(prefix);
    if (operation === GroupOperation.InclusiveScan) return builder.binary(combinerOps[combiner], emit(prefix), own);
    if (operation === GroupOperation.ClusteredReduce && !isWorkgroup)
      return emit(Op.WaveClustered, clusterSize(translator));
    return translator.unsupported("the group operation is not supported at this scope");
  });
}

export function numeric(combiner: Combiner): Handler {
  const kind = combiner >= Combiner.FAdd ? TypeKind.Float : TypeKind.Integer;
  return (translator) =>
    combine(translator, combiner, translator.word(1), translator.value(2, translator.resultOf(kind)));
}

export function logical(combiner: Combiner): Handler {
  return (translator) =>
    combine(translator, combiner, translator.word(1), translator.value(2, translator.boolResult()));
}

function vote(combiner: Combiner, inSubgroup: (translator: Translator, holds: Value) => Value): Handler {
  return (translator) => {
    const holds = translator.value(1, Type.I1);
    return isWorkgroupScope(translator)
      ? combine(translator, combiner, GroupOperation.Reduce, holds)
      : inSubgroup(translator, holds);
  };
}

function broadcast(translator: Translator): Value {
  const { builder } = translator;
  const value = translator.plain(1);
  if (!isWorkgroupScope(translator)) return fromLane(translator, value, translator.integer(2, Type.I32));
  const ids = elementsOf(builder, translator.integers(2));
  if (ids.length > 3) translator.invalid("a local id has at most three dimensions", translator.word(2));
  const linear = ids
    .map((id) => builder.resize(Type.I32, id, false))
    .reduceRight((outer, id, axis) => {
      const size = builder.nullary(Op.SystemValue, Type.I32, SystemValue.LocalSize + axis);
      return builder.binary(Op.Add, builder.binary(Op.Mul, outer, size), id);
    });
  return acrossLanes(translator, value, (element) => builder.binary(Op.WorkgroupBroadcast, element, linear));
}

export const groupHandlers: Handlers = {
  [SpvOp.GroupAll]: vote(Combiner.And, everyLane),
  [SpvOp.GroupAny]: vote(Combiner.Or, anyLane),
  [SpvOp.GroupBroadcast]: broadcast,
  [SpvOp.GroupIAdd]: numeric(Combiner.Add),
  [SpvOp.GroupSMin]: numeric(Combiner.SMin),
  [SpvOp.GroupSMax]: numeric(Combiner.SMax),
  [SpvOp.GroupUMin]: numeric(Combiner.UMin),
  [SpvOp.GroupUMax]: numeric(Combiner.UMax),
  [SpvOp.GroupFAdd]: numeric(Combiner.FAdd),
  [SpvOp.GroupFMin]: numeric(Combiner.FMin),
  [SpvOp.GroupFMax]: numeric(Combiner.FMax),

  [SpvOp.GroupNonUniformIAdd]: numeric(Combiner.Add),
  [SpvOp.GroupNonUniformIMul]: numeric(Combiner.Mul),
  [SpvOp.GroupNonUniformSMin]: numeric(Combiner.SMin),
  [SpvOp.GroupNonUniformSMax]: numeric(Combiner.SMax),
  [SpvOp.GroupNonUniformUMin]: numeric(Combiner.UMin),
  [SpvOp.GroupNonUniformUMax]: numeric(Combiner.UMax),
  [SpvOp.GroupNonUniformBitwiseAnd]: numeric(Combiner.And),
  [SpvOp.GroupNonUniformBitwiseOr]: numeric(Combiner.Or),
  [SpvOp.GroupNonUniformBitwiseXor]: numeric(Combiner.Xor),
  [SpvOp.GroupNonUniformFAdd]: numeric(Combiner.FAdd),
  [SpvOp.GroupNonUniformFMul]: numeric(Combiner.FMul),
  [SpvOp.GroupNonUniformFMin]: numeric(Combiner.FMin),
  [SpvOp.GroupNonUniformFMax]: numeric(Combiner.FMax),
  [SpvOp.GroupNonUniformLogicalAnd]: logical(Combiner.And),
  [SpvOp.GroupNonUniformLogicalOr]: logical(Combiner.Or),
  [SpvOp.GroupNonUniformLogicalXor]: logical(Combiner.Xor),
};
