/** What a thread knows about itself, and how threads wait for each other. */
import { SystemValue, type Value } from "@spv2gen/ir";
import { DataType, Opcode } from "@spv2gen/machine";
import { groupIdBytes, scratchByte, subgroupIdByte } from "../payload.ts";
import { type Ref, Shape, refTo } from "../virtual/ref.ts";
import { type BarrierHalf, Mode, Pseudo } from "../virtual/step.ts";
import { selectNarrowRead } from "./integer.ts";
import type { Selector } from "./selector.ts";

export function selectSystemValue(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const { payload } = selector.needs;
  const which: SystemValue = func.immediate(value);
  const header = (byte: number): Ref => refTo(code.addTemp(Shape.Header), DataType.UD, byte);
  const implicit = (first: SystemValue, byte: number, size: number): Ref =>
    refTo(code.addTemp(Shape.Payload, payload.implicit(first, byte + size)), DataType.UD, byte);
  const dimension = which % 3;
  if (which < SystemValue.GroupId) selectNarrowRead(selector, value);
  else if (which < SystemValue.LocalSize) selector.bind(value, header(groupIdBytes[dimension]!));
  else if (which <= SystemValue.WorkDimensions) selector.bind(value, implicit(which - dimension, dimension * 4, 4));
  else if (which === SystemValue.SubgroupId) {
    payload.readsSubgroupId = true;
    selector.alu(Opcode.And, selector.define(value), header(subgroupIdByte), selector.immediate(DataType.UD, 0xff));
  } else if (which === SystemValue.ThreadNumber)
    selector.result(selector.begin(Pseudo.ThreadNumber, Mode.Scalar), selector.define(value));
  else if (which === SystemValue.ScratchOffset) selector.bind(value, header(scratchByte));
  else selector.bind(value, implicit(which, 0, 8));
}

export function selectRuntimeValue(selector: Selector, value: Value): void {
  const word = selector.code.addTemp(
    Shape.Payload,
    selector.needs.payload.pushed(),
    selector.func.immediate(value) * 4,
  );
  selector.bind(value, refTo(word, DataType.UD));
}

export function selectLaneId(selector: Selector, value: Value): void {
  selector.result(selector.begin(Pseudo.LaneId), selector.define(value));
}

export function selectBarrier(selector: Selector, halves: BarrierHalf): void {
  selector.needs.usesBarrier = true;
  selector.begin(Pseudo.Barrier, Mode.Scalar, halves);
}

export function selectClock(selector: Selector, value: Value): void {
  selector.result(selector.begin(Pseudo.Clock, Mode.Scalar), selector.define(value));
}
