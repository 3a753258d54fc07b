/** Reductions, scans and shuffles that no instruction does, from those that one does. */
import { Combiner, Op, Type, type Value, combinerOps, identityBits, isFloat, noValue } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import type { Emitter } from "../emitter.ts";
import { repeat } from "../flow.ts";
import { high, joined, joinedAs, low } from "../integers/halves.ts";
import type { Term } from "../term.ts";

const maskBits = 32;

/** Whether code generation takes a row as it is: a shuffle of words, or a combiner that is one instruction. */
export function isNativeAcrossLanes(device: Device, op: Op, type: Type, combiner: Combiner): boolean {
  if (op === Op.WaveBallot) return true;
  if (op === Op.WaveShuffleIndex) return type === Type.I32;
  if (op !== Op.WaveAll && op !== Op.WavePrefix && op !== Op.WaveClustered) return false;
  if (combiner >= Combiner.FAdd) return type === Type.F32 || (type === Type.F64 && device.hasDouble);
  if (type === Type.I32) return combiner !== Combiner.Mul;
  return type === Type.I64 && combiner === Combiner.Add && device.hasInt64;
}

export const laneId = (emitter: Emitter): Term => emitter.term(emitter.nullary(Op.LaneId, Type.I32));

export function identityLike({ emitter, type, width }: Term, combiner: Combiner): Term {
  return emitter.term(emitter.func.constant(type, ...identityBits(combiner, width === 64)));
}

/** A reduction or a scan on any type. `size` is a cluster's. */
export function acrossLanes(op: Op, combiner: Combiner, own: Term, size: Value = noValue): Term {
  return own.emitter.term(own.emitter.emit(op, own.type, own.value, size, noValue, combiner));
}

/** A scalar of 32 or 64 bits from another lane. */
export function shuffle(own: Term, lane: Term): Term {
  if (own.type === Type.I32) return own.binary(Op.WaveShuffleIndex, lane);
  return joinedAs(own.type, shuffle(low(own), lane), shuffle(high(own), lane));
}

export function combineLanes(op: Op, combiner: Combiner, own: Term, size: Value): Term {
  const { emitter, type } = own;
  if (op === Op.QuadPrefix) return scanQuad(combiner, own);
  if (isNativeAcrossLanes(emitter.device, op, type, combiner)) return acrossLanes(op, combiner, own, size);
  if (isFloat(type)) return byShuffles(op, combiner, own, size);
  if (combiner === Combiner.Add) {
    // Sums of half words cannot overflow.
    const sum = (word: Term): Term => acrossLanes(op, combiner, word, size);
    const middle = sum(low(own).lshr(16)).resize(type, false).shl(16);
    return joined(sum(low(own).and(0xffff)), sum(high(own))).add(middle);
  }
  if (combiner === Combiner.And || combiner === Combiner.Or || combiner === Combiner.Xor)
    return joined(acrossLanes(op, combiner, low(own), size), acrossLanes(op, combiner, high(own), size));
  if (combiner < Combiner.SMin || op === Op.WavePrefix) return byShuffles(op, combiner, own, size);
  // The high halves choose the lanes whose low halves compete.
  const upper = acrossLanes(op, combiner, high(own), size);
  const unsigned = combiner === Combiner.SMin || combiner === Combiner.UMin ? Combiner.UMin : Combiner.UMax;
  const candidate = high(own).eq(upper).select(low(own), identityLike(upper, unsigned));
  return joined(acrossLanes(op, unsigned, candidate, size), upper);
}

const ballot = (holds: Term): Term => holds.emitter.term(holds.emitter.emit(Op.WaveBallot, Type.I32, holds.value));

/** -1 if the mask is empty. */
const highestLane = (mask: Term): Term => mask.unary(Op.LeadingZeros).from(maskBits - 1);

/** A bit for each active lane that this one is combined with. */
function peersOf(emitter: Emitter, size: Value): Term {
  const active = ballot(emitter.number(Type.I1, 1));
  const lanes = size === noValue ? maskBits : emitter.func.immediate(size);
  if (lanes >= maskBits) return active;
  return active.and(active.like(2 ** lanes - 1).shl(laneId(emitter).and(-lanes)));
}

/**
 * Any combiner, with only the active lanes at work. Each holds the result of a run of lanes that ends with itself, and
 * a link to the lane before that run. Taking on the linked lane's result and link doubles the run.
 */
function byShuffles(op: Op, combiner: Combiner, own: Term, size: Value): Term {
  const { emitter } = own;
  const identity = identityLike(own, combiner);
  const peers = peersOf(emitter, size);
  const previous = highestLane(peers.and(peers.like(-1).shl(laneId(emitter)).not()));
  const [inclusive] = repeat([own, previous], (run, link) => {
    const isLinked = link.ge(0);
    const longer = run.binary(combinerOps[combiner], isLinked.select(shuffle(run, link), identity));
    const further = isLinked.select(shuffle(link, link), link);
    return { next: [longer, further], again: ballot(further.ge(0)).ne(0) };
  });
  if (op !== Op.WavePrefix) return shuffle(inclusive, highestLane(peers));
  return previous.ge(0).select(shuffle(inclusive, previous), identity);
}

const quadLanes = 4;

/** Each lane takes in those of its quad's first three lanes that are active and below it. */
function scanQuad(combiner: Combiner, own: Term): Term {
  const { emitter } = own;
  const identity = identityLike(own, combiner);
  const lane = laneId(emitter);
  const first = lane.and(-quadLanes);
  const below = ballot(emitter.number(Type.I1, 1)).and(lane.like(-1).shl(lane).not()).lshr(first);
  const part = (place: number): Term =>
    below
      .and(1 << place)
      .ne(0)
      .select(shuffle(own, first.or(place)), identity);
  return part(0).binary(combinerOps[combiner], part(1)).binary(combinerOps[combiner], part(2));
}
