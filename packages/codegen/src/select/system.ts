/** What a thread knows about itself, and how threads wait for each other. */
import { Fence, SystemValue, type Value, fenceScope } from "@spv2gen/ir";
import {
  ArchitectureRegister,
  DataType,
  FenceFlush,
  FenceScope,
  Opcode,
  SharedFunction,
  lscFenceDescriptor,
} from "@spv2gen/machine";
import { type Ref, Shape, refTo } from "../virtual/ref.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { selectNarrowRead } from "./integer.ts";
import type { Selector } from "./selector.ts";

/** Bytes of `r0`. */
const groupIdBytes = [4, 24, 28];
const subgroupIdByte = 8;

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
  } else if (which === SystemValue.ThreadState) selectThreadState(selector, value);
  else selector.bind(value, implicit(which, 0, 8));
}

function selectThreadState(selector: Selector, value: Value): void {
  const lowByteOf = (register: ArchitectureRegister): Ref => {
    const whole = selector.temp(Shape.Scalar32);
    const byte = selector.temp(Shape.Scalar32);
    selector.move(whole, refTo(selector.code.addTemp(Shape.State, register), DataType.UD));
    selector.alu(Opcode.And, byte, whole, selector.immediate(DataType.UD, 0xff));
    return byte;
  };
  const thread = lowByteOf(ArchitectureRegister.State);
  const core = lowByteOf(ArchitectureRegister.Message);
  selector.alu(Opcode.Mad, selector.define(value), thread, core, selector.immediate(DataType.UW, 0x100));
}

export function selectLaneId(selector: Selector, value: Value): void {
  selector.result(selector.begin(Pseudo.LaneId), selector.define(value));
}

export function selectFence(selector: Selector, value: Value): void {
  const fence = selector.func.immediate(value);
  const leavesGroup = fenceScope(fence) >= Fence.Device;
  // A work-group shares its first-level cache. Past it, a reader must drop what that cache holds.
  const flush = leavesGroup && fence & Fence.Acquire ? FenceFlush.Invalidate : FenceFlush.None;
  const scope = leavesGroup ? FenceScope.Gpu : FenceScope.Group;
  if (fence & Fence.Local) writeFence(selector, SharedFunction.Slm, FenceScope.Group, FenceFlush.None);
  if (fence & Fence.Global) writeFence(selector, SharedFunction.Ugm, scope, flush);
  if (fence & Fence.Image && selector.needs.payload.bindings.images.length > 0) {
    selector.needs.usesImageFence = true;
    const times = selector.needs.device.workarounds.repeatTypedFences ? 2 : 1;
    for (let time = 0; time < times; time++) writeFence(selector, SharedFunction.Tgm, FenceScope.Gpu, FenceFlush.Evict);
  }
}

function writeFence(selector: Selector, unit: SharedFunction, scope: FenceScope, flush: FenceFlush): void {
  selector.code.setMessage(selector.begin(Pseudo.Fence, Mode.Scalar, unit), lscFenceDescriptor(scope, flush), 0);
}

export function selectBarrier(selector: Selector): void {
  selector.needs.usesBarrier = true;
  selector.begin(Pseudo.Barrier, Mode.Scalar);
}
