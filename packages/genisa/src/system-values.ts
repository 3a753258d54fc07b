/** Derives the work-item built-ins from what the hardware and the driver supply. */
import { Op, SystemValue, Type, type Value, isPointer, noValue } from "@spv2gen/ir";
import type { Emitter } from "./emitter.ts";
import type { Term } from "./term.ts";
import { deviceThreadNumber, tileNumber } from "./tiles.ts";

/** Marks a function that takes its subgroup's id from the local ids, which must then be dealt out in linear order. */
export const linearIdsAttribute = "spv2gen-linear-ids";

export function rewriteSystemValue(emitter: Emitter, type: Type, wanted: SystemValue): Value {
  if (isPointer(type)) return noValue;
  if (wanted === SystemValue.SubgroupId && !emitter.device.numbersGroupThreads)
    return withinGroup(emitter, wanted).resize(type, false).value;
  if (wanted < SystemValue.GlobalId)
    return type === Type.I32 ? known(emitter, wanted) : supplied(emitter, wanted, type).value;
  if (wanted < SystemValue.GlobalLinearId) {
    const axis = wanted - SystemValue.GlobalId;
    // Uniform terms first, so that a lane does one addition.
    const start = groupStart(emitter, axis, type).add(supplied(emitter, SystemValue.GlobalOffset + axis, type));
    return start.add(supplied(emitter, SystemValue.LocalId + axis, type)).value;
  }
  if (wanted === SystemValue.TileNumber) return tileNumber(emitter).resize(type, false).value;
  if (wanted === SystemValue.DeviceThreadNumber) return deviceThreadNumber(emitter).resize(type, false).value;
  if (wanted === SystemValue.GlobalLinearId) {
    const position = (axis: number): Term =>
      groupStart(emitter, axis, type).add(supplied(emitter, SystemValue.LocalId + axis, type));
    return linear(position, (axis) => supplied(emitter, SystemValue.GlobalSize + axis, type)).value;
  }
  return withinGroup(emitter, wanted).resize(type, false).value;
}

/** What a required work-group size settles. */
function known(emitter: Emitter, wanted: SystemValue): Value {
  const sizes = emitter.func.kernel?.requiredGroupSize;
  if (sizes?.[wanted - SystemValue.LocalId] === 1) return emitter.integer(Type.I32, 0);
  // A shader's work-groups are all whole.
  const ownSize = emitter.func.kernel?.shader && sizes?.[wanted - SystemValue.LocalSize];
  const size = ownSize ?? sizes?.[wanted - SystemValue.EnqueuedLocalSize];
  return size === undefined ? noValue : emitter.integer(Type.I32, size);
}

function supplied(emitter: Emitter, wanted: SystemValue, type: Type = Type.I32): Term {
  return emitter.term(emitter.nullary(Op.SystemValue, Type.I32, wanted)).resize(type, false);
}

function groupStart(emitter: Emitter, axis: number, type: Type): Term {
  return supplied(emitter, SystemValue.GroupId + axis, type).mul(
    supplied(emitter, SystemValue.EnqueuedLocalSize + axis, type),
  );
}

function linear(position: (axis: number) => Term, size: (axis: number) => Term): Term {
  return position(2).mul(size(1)).add(position(1)).mul(size(0)).add(position(0));
}

function withinGroup(emitter: Emitter, wanted: SystemValue): Term {
  const sizes = wanted === SystemValue.EnqueuedSubgroupCount ? SystemValue.EnqueuedLocalSize : SystemValue.LocalSize;
  const size = (axis: number): Term => supplied(emitter, sizes + axis);
  const linearId = (): Term => linear((axis) => supplied(emitter, SystemValue.LocalId + axis), size);
  if (wanted === SystemValue.LocalLinearId) return linearId();
  const lanes = emitter.term(emitter.nullary(Op.SimdSize, Type.I32));
  if (wanted === SystemValue.SubgroupId) {
    emitter.func.attributes.set(linearIdsAttribute, "");
    return linearId().lshr(lanes.unary(Op.FirstBitLow));
  }
  const workItems = size(0).mul(size(1)).mul(size(2));
  if (wanted === SystemValue.SubgroupSize)
    return workItems.sub(supplied(emitter, SystemValue.SubgroupId).mul(lanes)).min(lanes);
  return workItems.add(lanes).sub(1).lshr(lanes.unary(Op.FirstBitLow));
}
