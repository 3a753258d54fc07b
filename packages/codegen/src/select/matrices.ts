/** `dpas`, `dp4a` and 2D block messages, and the moves between values and their images in registers. */
import { Op, Type, type Value, isZero, lengthOf, noBlock, noValue } from "@spv2gen/ir";
import {
  BlockField,
  DataType,
  Opcode,
  blockOffsetFits,
  blockOffsets,
  blockShapeOf,
  registersPerBlock,
  typeSize,
} from "@spv2gen/machine";
import { listOf, refuse } from "@spv2gen/stage";
import { type Ref, Shape, noRef, refTo, tempOf, typed, viewType } from "../virtual/ref.ts";
import { ownBlockFields } from "../virtual/rows.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { type Selector, laneShapeFor } from "./selector.ts";
import { copyLaneZero } from "./lanes.ts";
import { shiftedBytes } from "./sources.ts";

const { D, UB, UD, UW } = DataType;

const isDotProduct = (op: Op): boolean => op >= Op.Dp4aSs && op <= Op.Dp4aUs;

function writeDotProduct(selector: Selector, dst: Ref, dot: Value, addend: Ref, mode: Mode): void {
  const { func } = selector;
  const op = func.op(dot);
  const factor = (index: number, signed: boolean): Ref =>
    selector.inRegister(selector.as(func.arg(dot, index), signed ? D : UD));
  const first = factor(1, op === Op.Dp4aSs || op === Op.Dp4aSu);
  selector.alu(Opcode.Dp4a, dst, addend, first, factor(2, op === Op.Dp4aSs || op === Op.Dp4aUs), mode);
}

const sumTypeOf = (dot: Op): DataType => (dot === Op.Dp4aUu ? UD : D);

export function selectDotProduct(selector: Selector, value: Value): void {
  const type = sumTypeOf(selector.func.op(value));
  const addend = selector.as(selector.func.arg(value, 0), type);
  writeDotProduct(selector, selector.define(value, type), value, addend, Mode.None);
}

/** Selects a saturating sum whose second operand is a bare dot product as one instruction, and says whether it did. */
export function selectSaturatedDotProduct(selector: Selector, value: Value): boolean {
  const { func } = selector;
  const type = func.op(value) === Op.SAddSaturate ? D : UD;
  const isBare = (dot: Value): boolean =>
    isDotProduct(func.op(dot)) &&
    sumTypeOf(func.op(dot)) === type &&
    selector.isFoldable(dot) &&
    isZero(func, func.arg(dot, 0));
  const side = [1, 0].find((index) => isBare(func.arg(value, index)));
  if (side === undefined) return false;
  const addend = selector.as(func.arg(value, 1 - side), type);
  writeDotProduct(selector, selector.define(value, type), func.arg(value, side), addend, Mode.Saturate);
  return true;
}

export function selectTensorRounding(selector: Selector, value: Value): void {
  const source = selector.inRegister(selector.as(selector.func.arg(value, 0), DataType.F));
  selector.needs.usesFloats = true;
  selector.move(selector.define(value, DataType.TF32), source);
}

export function wholeElements(selector: Selector, vector: Value): Ref[] {
  const type = selector.func.type(vector);
  return listOf(lengthOf(type), (index) => selector.wholeElement(vector, index, laneShapeFor(type)));
}

/** One element of a vector of bytes or words, with a dword for each lane. One that is cut from a dword is read in place. */
function narrowElement(selector: Selector, vector: Value, index: number, type: DataType): Ref {
  const { func } = selector;
  let value = func.op(vector) === Op.BuildVector ? func.arg(vector, index) : vector;
  while (func.op(value) === Op.BitCast || func.op(value) === Op.Trunc) value = func.arg(value, 0);
  const byte = func.op(vector) === Op.BuildVector ? shiftedBytes(selector, value, 8 * typeSize(type)) : 0;
  if (byte === 0) return typed(selector.wholeElement(vector, index, Shape.Lanes32), type);
  return selector.part(selector.inShape(selector.ref(func.arg(value, 0)), Shape.Lanes32), type, byte);
}

/** `PackLanes` and `UnpackLanes`. */
export function selectLanePacking(selector: Selector, value: Value): void {
  const { func } = selector;
  const packs = func.op(value) === Op.PackLanes;
  const source = func.arg(value, 0);
  const narrow = (packs ? lengthOf(func.type(source)) === 4 : func.type(value) === Type.I8) ? UB : UW;
  const sources = packs
    ? listOf(lengthOf(func.type(source)), (index) => narrowElement(selector, source, index, narrow))
    : wholeElements(selector, source);
  const step = selector.begin(packs ? Pseudo.PackLanes : Pseudo.UnpackLanes, Mode.None, func.immediate(value));
  selector.result(step, selector.define(value));
  selector.result(step, selector.temp(Shape.Lanes32));
  for (const ref of sources) selector.code.addSource(step, typed(ref, narrow));
}

export function selectDpas(selector: Selector, value: Value): void {
  const { func, code, needs, flow } = selector;
  const addend = func.arg(value, 0);
  const isZeros =
    func.op(addend) === Op.BuildVector
      ? Array.from({ length: func.argCount(addend) }).every((_, index) => isZero(func, func.arg(addend, index)))
      : isZero(func, addend);
  const addends = isZeros ? [] : wholeElements(selector, addend);
  const rights = wholeElements(selector, func.arg(value, 1));
  const lefts = wholeElements(selector, func.arg(value, 2));
  const step = selector.begin(Pseudo.Dpas);
  code.setMessage(step, func.immediate(value), rights.length, addends.length);
  for (const result of selector.defineElements(value)) selector.result(step, result);
  for (const source of [...addends, ...rights, ...lefts]) code.addSource(step, source);
  needs.usesFloats = needs.usesSystolicArray = true;
  // Two fused threads share one array, and one may not use it while the other skips the instruction.
  needs.needsUnfusedThreads ||= needs.device.hasFusedUnits && (!func.kernel || flow.layout.branchDiverges.includes(1));
}

/** What a message writes to one of `ownBlockFields`, less the constant that it can add itself. */
function fieldOf(selector: Selector, message: Value, field: number): [value: Value, offset: number] {
  const { func } = selector;
  const sum = func.arg(message, 1 + field);
  const isOffset = func.op(sum) === Op.Add && ownBlockFields[field] !== BlockField.Base;
  const offset = isOffset ? selector.smallConstant(func.arg(sum, 1)) : undefined;
  return offset !== undefined && blockOffsetFits(selector.needs.device, offset) ? [func.arg(sum, 0), offset] : [sum, 0];
}

/** The value that all of a surface's messages have for a field, if it is known before the surface; otherwise `noValue`. */
function sharedField(selector: Selector, surface: Value, field: number): Value {
  const { func, flow } = selector;
  let shared = noValue;
  for (let index = 0; index < flow.uses.count(surface); index++) {
    const user = flow.uses.user(surface, index);
    if (func.op(user) < Op.BlockRead || func.op(user) > Op.BlockPrefetch) return noValue;
    const [value] = fieldOf(selector, user, field);
    if (index > 0 && value !== shared) return noValue;
    shared = value;
  }
  const step = selector.firstStepOf(shared);
  return func.block(shared) === noBlock || (step > 0 && step < selector.firstStepOf(surface)) ? shared : noValue;
}

export function selectBlockSurface(selector: Selector, value: Value): void {
  const { func } = selector;
  const payload = tempOf(selector.temp(Shape.Block));
  const write = (field: BlockField, source: Ref): void =>
    copyLaneZero(selector, refTo(payload, viewType(source), 4 * field), source, Mode.Updates);
  selector.move(refTo(payload, UD, 4 * BlockField.Size), selector.immediate(UD, func.immediate(value)));
  for (const index of [0, 1, 2]) write(BlockField.Width + index, selector.ref(func.arg(value, 1 + index)));
  const shared = ownBlockFields.map((_, field) => sharedField(selector, value, field));
  shared.forEach((known, field) => known !== noValue && write(ownBlockFields[field]!, selector.ref(known)));
  selector.presetFields.set(value, shared);
  selector.bindElements(
    value,
    listOf(BlockField.Size + 1, (field) => refTo(payload, UD, 4 * field)),
  );
}

export function selectBlockMessage(selector: Selector, value: Value): void {
  const { func, code, needs } = selector;
  const descriptor = func.immediate(value);
  let surface = func.arg(value, 0);
  // A copy for each lane, of what was made in a divergent loop.
  if (func.op(surface) === Op.Freeze) surface = func.arg(surface, 0);
  const preset = selector.presetFields.get(surface);
  const shape = blockShapeOf(descriptor, func.immediate(surface));
  if (preset === undefined || shape === undefined)
    refuse("invalid", "a 2D block message does not fit its surface", { function: func.name });
  const fields = ownBlockFields.map((_, field) => fieldOf(selector, value, field));
  const own = fields.map(([known], field) =>
    known === preset[field] ? noRef : selector.inRegister(selector.ref(known)),
  );
  const data = func.op(value) === Op.BlockWrite ? wholeElements(selector, func.arg(value, 1 + fields.length)) : [];
  const step = selector.begin(Pseudo.BlockMessage, Mode.Scalar, data.length && registersPerBlock(needs.device, shape));
  code.setMessage(step, descriptor, blockOffsets(fields[0]![1], fields[1]![1]));
  if (func.op(value) === Op.BlockRead)
    for (const result of selector.defineElements(value)) selector.result(step, result);
  for (const source of [...own, selector.element(surface, 0), ...data]) code.addSource(step, source);
}
