import {
  ArchitectureRegister,
  DataType,
  Opcode,
  type Operand,
  SharedFunction,
  architecture,
  dpasDepthOf,
  dpasElementsOf,
  dpasPrecisionOf,
  dpasRepeatOf,
  dpasShape,
  dpasSourceBits,
  general,
  scalarRegion,
  systolicShapeOf,
  systolicTypeOf,
  typeSize,
  withRegion,
  withType,
} from "@spv2gen/machine";
import { noRef, viewType } from "../virtual/ref.ts";
import { ownBlockFields, rowStart } from "../virtual/rows.ts";
import { Mode, Pseudo, type Step } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { createSend, noRegister, wholeRegisters } from "./sends.ts";
import { listOf } from "@spv2gen/stage";

const { UD } = DataType;

const fullRows = 8;

/** Whatever the SIMD width, its operands are stretches of registers, and it has the lanes of the array. */
export function emitDpas(emitter: Emitter, step: Step): void {
  const rows = dpasRepeatOf(systolicShapeOf(emitter.code.descriptor(step)));
  // Only a product of all eight rows can meet the fault, against which IGC chains a dummy one before it.
  if (rows < fullRows || !emitter.device.workarounds.halveSystolicProducts) return emitRows(emitter, step, 0, rows);
  emitRows(emitter, step, 0, rows / 2);
  emitRows(emitter, step, rows / 2, rows / 2);
}

function emitRows(emitter: Emitter, step: Step, firstRow: number, rows: number): void {
  const { code, device } = emitter;
  const form = code.descriptor(step);
  const shape = systolicShapeOf(form);
  const typeAt = (position: number): DataType => systolicTypeOf(form, position);
  const bitsOf = (source: number): number => dpasSourceBits(shape, source, typeAt(1 + source));
  const leftRowBytes = (dpasElementsOf(shape, bitsOf(1), bitsOf(2)) * bitsOf(2)) / 8;
  const rowBytes = (position: number): number =>
    position < 2 ? device.systolicLanes * typeSize(typeAt(position)) : position === 2 ? 0 : leftRowBytes;
  const registerOf = (slot: number, position: number): number =>
    emitter.registerOf(slot) + (firstRow * rowBytes(position)) / device.registerBytes;
  const source = (row: number): Operand => {
    const slot = rowStart(code, step, row);
    const type = typeAt(1 + row);
    if (slot === rowStart(code, step, row + 1)) return architecture(ArchitectureRegister.Null, 0, type, scalarRegion);
    return general(registerOf(slot, 1 + row), 0, type, scalarRegion);
  };
  const dpas = emitter.begin(Opcode.Dpas, Mode.None, device.systolicLanes, 0);
  dpas.subfunction = dpasShape(dpasDepthOf(shape), rows, dpasPrecisionOf(shape, 1), dpasPrecisionOf(shape, 2));
  dpas.dst = general(registerOf(code.resultSlot(step), 0), 0, typeAt(0), packed);
  dpas.src0 = source(0);
  dpas.src1 = source(1);
  dpas.src2 = source(2);
  if (device.workarounds.refreshSystolicSources && firstRow === 0) {
    // The array may otherwise reuse what it read of src1 for an earlier instruction.
    const first = withType(dpas.src1, UD);
    emitter.stream.unmasked(Opcode.Mov, dpas.lanes, withRegion(first, packed), withRegion(first, consecutive));
  }
  emitter.stream.add(dpas);
}

/** Messages share their payload. Each first writes the fields that it does not share, which nothing else reads. */
export function emitBlockMessage(emitter: Emitter, step: Step): void {
  const { code, stream } = emitter;
  const payload = emitter.registerOf(rowStart(code, step, 0));
  for (const [index, field] of ownBlockFields.entries()) {
    const slot = code.sourceSlot(step) + index;
    if (code.ref(slot) === noRef) continue;
    const dst = general(payload, 4 * field, viewType(code.ref(slot)), packed);
    stream.unmasked(Opcode.Mov, 1, dst, withRegion(emitter.source(slot, 0), scalarRegion));
  }
  const dst = code.resultCount(step) > 0 ? emitter.registerOf(code.resultSlot(step)) : noRegister;
  const send = createSend(emitter, SharedFunction.Ugm, Mode.Scalar, code.descriptor(step), dst, payload);
  send.extendedDescriptor = code.offset(step);
  send.src1Length = code.detail(step);
  if (send.src1Length > 0) send.src1 = wholeRegisters(emitter.registerOf(rowStart(code, step, 1)));
  stream.add(send);
}

/** `PackLanes` and `UnpackLanes`. A result that shares its register with a source is made in the workspace. */
export function emitLanePacking(emitter: Emitter, step: Step): void {
  const { code, stream, plan } = emitter;
  const result = code.resultSlot(step);
  const sources = listOf(code.sourceCount(step), (index) => code.sourceSlot(step) + index);
  const target = sources.some((slot) => emitter.registerOf(slot) === emitter.registerOf(result)) ? result + 1 : result;
  const narrow = viewType(code.ref(sources[0]!));
  const partBytes = plan.lanes * typeSize(narrow);
  const move = (dst: Operand, source: Operand): void => {
    const instruction = emitter.begin(Opcode.Mov, Mode.None, plan.lanes, 0);
    instruction.dst = dst;
    instruction.src0 = source;
    stream.addInPieces(instruction);
  };
  if (code.operation(step) === Pseudo.UnpackLanes) {
    const part = emitter.byteOf(sources[0]!) + code.detail(step) * partBytes;
    move(withType(emitter.destination(target, 0), UD), emitter.at(part, narrow, consecutive));
  } else
    for (const [part, slot] of sources.entries())
      move(emitter.at(emitter.byteOf(target) + part * partBytes, narrow, packed), emitter.source(slot, 0));
  if (target !== result) move(emitter.destination(result, 0), emitter.source(target, 0));
}
