/** Shuffles by a distance, as shuffles by a lane's number. Code generation takes that number modulo the SIMD width. */
import { Op, Type } from "@spv2gen/ir";
import { isGroupInvariant } from "../facts.ts";
import type { Term } from "../term.ts";
import { laneId } from "./subgroups.ts";

const fromLane = (own: Term, lane: Term): Term => own.binary(Op.WaveShuffleIndex, lane);

export const shuffleXor = (own: Term, bits: Term): Term => fromLane(own, laneId(own.emitter).xor(bits));

function isSameInAllLanes({ emitter, value }: Term): boolean {
  const { func } = emitter;
  const isFromEnd = func.op(value) === Op.Sub && func.op(func.arg(value, 0)) === Op.SimdSize;
  return isGroupInvariant(emitter, isFromEnd ? func.arg(value, 1) : value);
}

export function shuffleDown(current: Term, next: Term, distance: Term): Term {
  const { emitter } = current;
  const lane = laneId(emitter);
  const source = lane.add(distance);
  if (current.value === next.value) return fromLane(current, source);
  // Each lane then knows which of its two values will be read.
  if (isSameInAllLanes(distance)) return fromLane(lane.below(distance).select(next, current), source);
  const lanes = emitter.term(emitter.nullary(Op.SimdSize, Type.I32));
  return source.below(lanes).select(fromLane(current, source), fromLane(next, source));
}
