/** Messages to the render cache. A step's descriptor is the row's immediate. */
import { Op, TargetRead, TargetWrite, type Value, isZero } from "@spv2gen/ir";
import {
  DataType,
  type Device,
  Opcode,
  type Operand,
  type RenderWrite,
  SharedFunction,
  general,
  immediate,
  noOperand,
  region,
  renderHeader,
  renderReadDescriptor,
  renderWriteDescriptor,
  renderWriteExtendedDescriptor,
  scalarRegion,
  typeSize,
  withLengths,
} from "@spv2gen/machine";
import { type FragmentFacts, colorChannels, listOf } from "@spv2gen/stage";
import { type Emitter, consecutive, packed } from "../emit/emitter.ts";
import { createSend, noRegister, wholeRegisters } from "../emit/sends.ts";
import { emitLastMessage } from "../emit/threads.ts";
import { guardFor, noteGuardUse } from "../select/conditions.ts";
import { noGuard } from "../select/flags.ts";
import type { Selector } from "../select/selector.ts";
import { type Ref, Shape } from "../virtual/ref.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { flagWord } from "./pixel-inputs.ts";

const { UB, UD, UW } = DataType;
const headerRegisters = 2;
/** In the header's first dword, the bits that announce the parts of a write. */
const partBits = 0xf << 11;

const needsHeader = (device: Device, form: number, dualSource: boolean): boolean =>
  !device.hasRenderTargetDescriptor && (dualSource || (form & TargetWrite.Target) !== 0);

/** At any width, these leave room for a header. */
function headerUnits(selector: Selector): Ref[] {
  return listOf(headerRegisters, () => {
    const unit = selector.temp(Shape.Lanes32);
    selector.result(selector.begin(Pseudo.Undefined), unit);
    return unit;
  });
}

/** The first row has the header and the mask, which are shorter than their units. Gives the units of both rows. */
export function selectTargetWrite(selector: Selector, value: Value): number {
  const { func, code, device } = selector;
  const form = func.immediate(value);
  const dualSource = func.op(value) === Op.RTDualBlendSource;
  const count = func.argCount(value);
  const isLast = (form & TargetWrite.Last) !== 0;
  const sources = needsHeader(device, form, dualSource) ? headerUnits(selector) : [];
  const prefix = sources.length + Number((form & TargetWrite.Mask) !== 0);
  for (let index = 1; index < count; index++) {
    const isPacked = (index === 1 && form & TargetWrite.Mask) || (index === count - 1 && form & TargetWrite.Stencil);
    if (isPacked && !isLast) {
      // It is packed where it lies, and the next write needs it too.
      sources.push(selector.temp(Shape.Lanes32));
      selector.move(sources.at(-1)!, selector.ref(func.arg(value, index)));
    } else sources.push(selector.wholeElement(func.arg(value, index), 0, Shape.Lanes32));
  }
  const kept = func.arg(value, 0);
  const guard = func.isConstant(kept) && !isZero(func, kept) ? noGuard : guardFor(selector, kept, true);
  const step = selector.begin(
    Pseudo.Message,
    guard | (isLast ? Mode.EndsThread : Mode.None),
    SharedFunction.RenderCache,
  );
  code.setMessage(step, form, Number(dualSource), prefix);
  for (const source of sources) code.addSource(step, source);
  if (guard !== noGuard) noteGuardUse(selector, guard);
  return sources.length;
}

export function selectTargetRead(selector: Selector, value: Value): void {
  const header = headerUnits(selector);
  const step = selector.begin(Pseudo.Message, Mode.None, SharedFunction.RenderCache);
  selector.code.setMessage(step, selector.func.immediate(value), 0, header.length);
  for (const channel of selector.defineElements(value)) selector.result(step, channel);
  for (const unit of header) selector.code.addSource(step, unit);
}

/** Starts a header as the payload's first two registers, announcing no part. */
function copyHeader({ stream }: Emitter, register: number): void {
  const header = general(register, 0, UD, packed);
  stream.unmasked(Opcode.Mov, renderHeader.bytes / 4, header, general(0, 0, UD, consecutive));
  stream.unmasked(Opcode.And, 1, header, general(0, 0, UD, scalarRegion), immediate(UD), ~partBits);
}

function emitWriteHeader(emitter: Emitter, register: number, write: RenderWrite, mode: number): void {
  const { stream, device } = emitter;
  const field = (byte: number, type: DataType, shape = packed): Operand =>
    emitter.at(register * device.registerBytes + byte, type, shape);
  copyHeader(emitter, register);
  const parts = (write.hasAlpha ? renderHeader.alphaBit : 0) | (write.hasStencil ? renderHeader.stencilBit : 0);
  if (parts !== 0) stream.unmasked(Opcode.Or, 1, field(0, UD), field(0, UD, scalarRegion), immediate(UD), parts);
  if (write.target > 0)
    stream.unmasked(Opcode.Mov, 1, field(4 * renderHeader.targetDword, UD), immediate(UD), noOperand, write.target);
  if (!(mode & Mode.Guarded)) return;
  const { pixelMaskByte } = renderHeader;
  const mask = field(pixelMaskByte, UW);
  stream.unmasked(mode & Mode.Inverted ? Opcode.Not : Opcode.Mov, 1, mask, flagWord(emitter, mode, 0));
  stream.unmasked(
    Opcode.And,
    1,
    mask,
    field(pixelMaskByte, UW, scalarRegion),
    emitter.at(pixelMaskByte, UW, scalarRegion),
  );
}

function emitPacking(emitter: Emitter, register: number, slot: number, type: DataType): void {
  const spread = emitter.at(emitter.byteOf(slot), type, region(4 / typeSize(type), 1, 0));
  emitter.stream.unmasked(Opcode.Mov, emitter.plan.lanes, general(register, 0, type, packed), spread);
}

/** The binding table starts with the targets, in their order. */
export function emitTargetWrite(emitter: Emitter, step: Step, facts: FragmentFacts): void {
  const { code, plan, device } = emitter;
  const form = code.descriptor(step);
  const has = (part: TargetWrite): boolean => (form & part) !== 0;
  const dualSource = code.offset(step) !== 0;
  const target = form & TargetWrite.Target;
  const write: RenderWrite = {
    binding: facts.writesColor ? target : facts.targets,
    target,
    lanes: plan.lanes,
    firstLane: 0,
    last: has(TargetWrite.Last),
    isNull: has(TargetWrite.NoColor),
    dualSource,
    hasHeader: needsHeader(device, form, dualSource),
    hasAlpha: has(TargetWrite.Alpha),
    hasMask: has(TargetWrite.Mask),
    hasDepth: has(TargetWrite.Depth),
    hasStencil: has(TargetWrite.Stencil),
  };
  const [first, end] = [code.sourceSlot(step), code.endSlot(step)];
  const body = first + code.addressCount(step);
  const start = emitter.registerOf(first);
  const headerLength = write.hasHeader ? headerRegisters : 0;
  if (write.hasHeader) emitWriteHeader(emitter, start, write, code.mode(step));
  if (write.hasMask) emitPacking(emitter, start + headerLength, body - 1, UW);
  if (write.hasStencil) emitPacking(emitter, emitter.registerOf(end - 1), end - 1, UB);
  const prefixLength = headerLength + Number(write.hasMask);
  const bodyLength = (end - body) * plan.unitRegisters;
  const descriptor = withLengths(renderWriteDescriptor(write), prefixLength || bodyLength, 0);
  const send = createSend(emitter, SharedFunction.RenderCache, code.mode(step), descriptor, noRegister, start);
  send.opcode = Opcode.Sendc;
  send.extendedDescriptor = renderWriteExtendedDescriptor(device, write);
  if (prefixLength > 0) {
    send.src1 = wholeRegisters(emitter.registerOf(body));
    send.src1Length = bodyLength;
  }
  if (write.last) emitLastMessage(emitter, send);
  else emitter.stream.add(send);
}

export function emitTargetRead(emitter: Emitter, step: Step, perSample: boolean): void {
  const { code, plan, stream } = emitter;
  const header = emitter.registerOf(code.sourceSlot(step));
  copyHeader(emitter, header);
  const read = { binding: code.descriptor(step) & TargetWrite.Target, lanes: plan.lanes, firstLane: 0, perSample };
  const descriptor = withLengths(renderReadDescriptor(read), headerRegisters, colorChannels * plan.unitRegisters);
  const dst = emitter.registerOf(code.resultSlot(step));
  const send = createSend(emitter, SharedFunction.RenderCache, Mode.None, descriptor, dst, header);
  if (code.descriptor(step) & TargetRead.InOrder) send.opcode = Opcode.Sendc;
  stream.add(send);
}
