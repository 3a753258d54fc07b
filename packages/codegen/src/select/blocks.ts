/** A subgroup's blocks. Every lane has the same address, so lane 0's is taken. */
import { requestedCaching } from "@spv2gen/genisa";
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import {
  AddressModel,
  AddressSize,
  DataSize,
  DataType,
  LscOperation,
  Opcode,
  SharedFunction,
  lscDescriptor,
} from "@spv2gen/machine";
import { type Ref, Shape, refTo, tempOf, viewType } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { handleSources, surfaceOf } from "./bindless.ts";
import { copyLaneZero } from "./lanes.ts";
import { wholeElements } from "./matrices.ts";
import { uniformAddress } from "./memory.ts";
import type { Selector } from "./selector.ts";

/** The data port takes an offset from this byte of a header, and counts a store's in 16s. */
const headerOffsetByte = 8;
const storeOffsetShift = 4;

const dataOf = ({ func }: Selector, block: Value): Value =>
  func.type(block) === Type.Void ? func.arg(block, func.argCount(block) - 1) : noValue;

function writeStep(selector: Selector, block: Value, operation: Pseudo, detail: number, sources: readonly Ref[]): Step {
  const data = dataOf(selector, block);
  const sent = data === noValue ? [] : wholeElements(selector, data);
  const step = selector.begin(operation, Mode.Scalar, detail);
  if (data === noValue) for (const result of selector.defineElements(block)) selector.result(step, result);
  for (const source of [...sources, ...sent]) selector.code.addSource(step, source);
  return step;
}

function uniformWord(selector: Selector, value: Value): Ref {
  const ref = selector.ref(value);
  if (selector.isUniform(ref)) return selector.inRegister(ref);
  const word = selector.temp(Shape.Scalar32);
  copyLaneZero(selector, word, ref, Mode.None);
  return word;
}

function addressBlock(selector: Selector, address: Value): Ref {
  const ref = selector.ref(address);
  if (selector.isUniform(ref)) return uniformAddress(selector, address);
  const block = selector.temp(Shape.Block, viewType(ref));
  copyLaneZero(selector, block, ref, Mode.None);
  return block;
}

function offsetHeader(selector: Selector, offset: Value, writes: boolean): Ref {
  const word = uniformWord(selector, offset);
  const header = selector.temp(Shape.Block);
  const shift = selector.immediate(DataType.UD, writes ? storeOffsetShift : 0);
  selector.alu(Opcode.Shr, refTo(tempOf(header), DataType.UD, headerOffsetByte), word, shift);
  return header;
}

export function selectSubgroupBlock(selector: Selector, value: Value): void {
  const { func, code, device } = selector;
  const place = func.arg(value, 0);
  const writes = dataOf(selector, value) !== noValue;
  const isBindless = func.op(place) === Op.BindlessHandle;
  const isLocal = func.type(place) === Type.LocalPointer;
  const handles = isBindless ? handleSources(selector, place) : [];
  const address =
    isBindless && !device.hasLoadStoreCache
      ? offsetHeader(selector, func.arg(value, 1), writes)
      : addressBlock(selector, func.arg(value, Number(isBindless)));
  const unit = isLocal ? SharedFunction.Slm : SharedFunction.Ugm;
  const step = writeStep(selector, value, Pseudo.SubgroupBlock, unit, [...handles, address]);
  const descriptor = lscDescriptor(
    writes ? LscOperation.Store : LscOperation.Load,
    isBindless ? AddressModel.BindlessSurfaceState : AddressModel.Flat,
    isBindless || isLocal ? AddressSize.A32 : AddressSize.A64,
    DataSize.D32,
    1,
    isLocal ? undefined : requestedCaching(device, func, value, !writes),
  );
  code.setMessage(step, descriptor, 0);
  code.setBinding(step, 0, handles.length);
}

export function selectMediaBlock(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const image = func.arg(value, 0);
  const loose = [
    ...[1, 2].map((axis) => uniformWord(selector, func.arg(value, axis))),
    ...handleSources(selector, image),
  ];
  const step = writeStep(selector, value, Pseudo.MediaBlock, 0, loose);
  const width = func.immediate(func.arg(value, 3));
  if (width > 0 && selector.device.hasDataPort)
    selector.needs.payload.bindings.mediaBlockImages.add(surfaceOf(selector, image));
  code.setMessage(step, width, func.immediate(func.arg(value, 4)), 0);
  code.setBinding(step, surfaceOf(selector, image), loose.length);
  selector.needs.readsBindlessImages ||= !func.isConstant(image) && func.op(value) === Op.SimdMediaBlockRead;
}
