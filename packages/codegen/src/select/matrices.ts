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
} from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import { type Ref, Shape, noRef, pitchOf, refTo, tempOf, typed } from "../virtual/ref.ts";
import { Mode, Pseudo } from "../virtual/step.ts";
import { type Selector, laneShapeFor } from "./selector.ts";

const { D, UB, UD, UQ, UW } = DataType;

export const isDotProduct = (op: Op): boolean => op >= Op.Dp4aSs && op <= Op.Dp4aUs;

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

function wholeElements(selector: Selector, vector: Value): Ref[] {
  const type = selector.func.type(vector);
  return Array.from({ length: lengthOf(type) }, (_, index) => selector.wholeElement(vector, index, laneShapeFor(type)));
}

/** `PackLanes` and `UnpackLanes`. */
export function selectLanePacking(selector: Selector, value: Value): void {
  const { func } = selector;
  const packs = func.op(value) === Op.PackLanes;
  const source = func.arg(value, 0);
  const narrow = (packs ? lengthOf(func.type(source)) === 4 : func.type(value) === Type.I8) ? UB : UW;
  const sources = wholeElements(selector, source);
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

/** A message's x or y, less the constant that the message can add itself. */
function coordinateOf(selector: Selector, message: Value, axis: number): [base: Value, offset: number] {
  const { func } = selector;
  const sum = func.arg(message, 1 + axis);
  const offset = func.op(sum) === Op.Add ? selector.smallConstant(func.arg(sum, 1)) : undefined;
  return offset !== undefined && blockOffsetFits(selector.needs.device, offset) ? [func.arg(sum, 0), offset] : [sum, 0];
}

/** The x or y that all of a surface's messages have, if it is known before the surface; otherwise `noValue`. */
function sharedCoordinate(selector: Selector, surface: Value, axis: number): Value {
  const { func, flow } = selector;
  let shared = noValue;
  for (let index = 0; index < flow.uses.count(surface); index++) {
    const user = flow.uses.user(surface, index);
    if (func.op(user) < Op.BlockRead || func.op(user) > Op.BlockPrefetch) return noValue;
    const [base] = coordinateOf(selector, user, axis);
    if (index > 0 && base !== shared) return noValue;
    shared = base;
  }
  const step = selector.firstStepOf(shared);
  return func.block(shared) === noBlock || (step > 0 && step < selector.firstStepOf(surface)) ? shared : noValue;
}

export function selectBlockSurface(selector: Selector, value: Value): void {
  const { func, code } = selector;
  const payload = tempOf(selector.temp(Shape.Block));
  const write = (field: BlockField, source: Ref, type: DataType = UD): void => {
    const dst = refTo(payload, type, 4 * field);
    const mode = field === BlockField.Base ? Mode.None : Mode.Updates;
    if (selector.isUniform(source)) return void selector.move(dst, source, mode);
    const own = pitchOf(code.shapeOf(source)) < 4 ? selector.aligned(source, 4) : source;
    const step = selector.begin(Pseudo.ReadLane, mode);
    selector.result(step, dst);
    code.addSource(step, own);
    code.addSource(step, selector.immediate(UD, 0));
  };
  const base = selector.ref(func.arg(value, 0));
  if (selector.isUniform(base)) write(BlockField.Base, base, UQ);
  else for (const half of [0, 1]) write(BlockField.Base + half, selector.part(base, UD, 4 * half));
  for (const index of [0, 1, 2]) write(BlockField.Width + index, selector.ref(func.arg(value, 1 + index)));
  write(BlockField.Size, selector.immediate(UD, func.immediate(value)));
  const shared = [0, 1].map((axis) => sharedCoordinate(selector, value, axis));
  shared.forEach((coordinate, axis) => coordinate !== noValue && write(BlockField.X + axis, selector.ref(coordinate)));
  selector.presetCoordinates.set(value, shared);
  selector.bindElements(
    value,
    Array.from({ length: BlockField.Size + 1 }, (_, field) => refTo(payload, UD, 4 * field)),
  );
}

export function selectBlockMessage(selector: Selector, value: Value): void {
  const { func, code, needs } = selector;
  const descriptor = func.immediate(value);
  let surface = func.arg(value, 0);
  // A copy for each lane, of what was made in a divergent loop.
  if (func.op(surface) === Op.Freeze) surface = func.arg(surface, 0);
  const preset = selector.presetCoordinates.get(surface);
  const shape = blockShapeOf(descriptor, func.immediate(surface));
  if (preset === undefined || shape === undefined)
    refuse("invalid", "a 2D block message does not fit its surface", { function: func.name });
  const [x, y] = [0, 1].map((axis) => coordinateOf(selector, value, axis));
  const coordinates = [x!, y!].map(([base], axis) => (base === preset[axis] ? noRef : selector.ref(base)));
  const data = func.op(value) === Op.BlockWrite ? wholeElements(selector, func.arg(value, 3)) : [];
  const step = selector.begin(Pseudo.BlockMessage, Mode.Scalar, data.length && registersPerBlock(needs.device, shape));
  code.setMessage(step, descriptor, blockOffsets(x![1], y![1]));
  if (func.op(value) === Op.BlockRead)
    for (const result of selector.defineElements(value)) selector.result(step, result);
  for (const source of [...coordinates, selector.element(surface, 0), ...data]) code.addSource(step, source);
}
