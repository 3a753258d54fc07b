/** Brings an operation across work-items to a type of 32 or 64 bits, and hands it to its scope. */
import { Combiner, Op, Type, type Value, isFloat, isInteger, isVector, noValue, opName, typeName } from "@spv2gen/ir";
import type { Emitter } from "../emitter.ts";
import { looseWord } from "../integers/narrow.ts";
import { fromBits, toBits } from "../memory/access.ts";
import type { Term } from "../term.ts";
import { combineLanes, isNativeAcrossLanes, shuffle } from "./subgroups.ts";
import { broadcastInGroup, combineGroup } from "./workgroups.ts";

export function rewriteGroupOperation(
  emitter: Emitter,
  op: Op,
  type: Type,
  a: Value,
  b: Value,
  combiner: Combiner,
): Value {
  if (op === Op.WaveClustered && !isClusterSize(emitter, b))
    emitter.refuse(op, "a cluster's size must be a constant power of two");
  if (isNativeAcrossLanes(emitter.device, op, type, combiner)) return noValue;
  const moves = op === Op.WaveShuffleIndex || op === Op.WorkgroupBroadcast;
  const suits = isFloat(type) ? moves || combiner >= Combiner.FAdd : isInteger(type) && combiner < Combiner.FAdd;
  if (!suits || isVector(type)) emitter.refuse(op, `this ${opName(op)} does not take ${typeName(type)}`);
  const own = emitter.term(a);
  if (moves) {
    const fetch = op === Op.WaveShuffleIndex ? shuffle : broadcastInGroup;
    return fromBits(
      asWord(toBits(own), (bits) => fetch(bits, emitter.term(b))),
      type,
    ).value;
  }
  const inGroup = op === Op.WorkgroupAll || op === Op.WorkgroupPrefix;
  return widened(own, combiner, (wide) =>
    inGroup ? combineGroup(op, combiner, wide) : combineLanes(op, combiner, wide, b),
  ).value;
}

function isClusterSize({ func }: Emitter, size: Value): boolean {
  const lanes = func.immediate(size);
  return func.isConstant(size) && lanes > 0 && (lanes & (lanes - 1)) === 0;
}

/** For work whose low bits do not depend on the high ones. */
function asWord(own: Term, work: (wide: Term) => Term): Term {
  if (own.width >= 32) return work(own);
  return work(own.emitter.term(looseWord(own.emitter, own.value))).cast(Op.Trunc, own.type);
}

function widened(own: Term, combiner: Combiner, work: (wide: Term) => Term): Term {
  if (own.type === Type.F16) return work(own.cast(Op.FPExt, Type.F32)).cast(Op.FPTrunc, Type.F16);
  if (own.width >= 32 || combiner < Combiner.SMin) return asWord(own, work);
  // At the top of a word, a narrow integer has the word's order and the word's identity.
  const spare = 32 - own.width;
  return asWord(own, (word) => work(word.shl(spare)).lshr(spare));
}
