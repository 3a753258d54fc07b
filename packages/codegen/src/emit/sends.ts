/** Sends a message whose operands are rows of lane-bank registers, in as many parts as the device needs. */
import {
  DataType,
  type Instruction,
  Opcode,
  type Operand,
  type SharedFunction,
  destinationRegion,
  dstLengthOf,
  general,
  isGeneral,
  noOperand,
  region,
  registerOf,
  scalarRegion,
  src0LengthOf,
} from "@spv2gen/machine";
import { Mode } from "../virtual/step.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";
import { copyOf } from "./pieces.ts";

const { UB, UD, UQ } = DataType;

export const noRegister = -1;

export const wholeRegisters = (first: number): Operand =>
  first === noRegister ? noOperand : general(first, 0, UB, scalarRegion);

export function createSend(
  emitter: Emitter,
  unit: SharedFunction,
  mode: number,
  descriptor: number,
  dst: number,
  src0: number,
): Instruction {
  const send = emitter.begin(Opcode.Send, mode, emitter.lanesOf(mode), 0);
  send.subfunction = unit;
  send.descriptor = descriptor;
  send.dst = wholeRegisters(dst);
  send.src0 = wholeRegisters(src0);
  return send;
}

/** Elements that lie one after another: each for all lanes, or in a step of one lane, side by side. */
export interface Row {
  readonly register: number;
  readonly length: number;
  /** 4 or 8; or 0 for a header, which every part shares. */
  readonly elementBytes: number;
  /** The message takes the two dwords of each element as elements of their own. */
  readonly inDwords: boolean;
  /** Its last element is one word in a register, of which each lane is to get a copy. */
  readonly endsInMask?: boolean;
}

export const rowOf = (register: number, length: number, elementBytes: number, inDwords = false): Row => ({
  register,
  length,
  elementBytes,
  inDwords,
});
export const noRow: Row = rowOf(noRegister, 0, 0);

/**
 * `model` has all but its lanes and registers. With `isBlock`, a message of one lane takes its elements side by side, as
 * they lie.
 */
export function emitInParts(
  emitter: Emitter,
  model: Instruction,
  partLanes: number,
  [dst, src0, src1]: readonly [Row, Row, Row],
  isBlock: boolean,
  beforePart?: (lane: number) => void,
): void {
  const { plan, device, stream } = emitter;
  const lanes = model.lanes;
  const keepsOrder = lanes === 1 ? isBlock : partLanes === lanes;
  const isStaged = (row: Row): boolean => row.inDwords || (row.length > 1 && !keepsOrder);
  model.lanes = partLanes;
  for (let lane = 0; lane < lanes; lane += partLanes) {
    const send = lane + partLanes < lanes ? copyOf(model) : model;
    let free = plan.staging;
    const place = (row: Row, isResult: boolean): number => {
      if (row.register === noRegister) return noRegister;
      if (!isStaged(row)) return row.register + (lane * row.elementBytes) / device.registerBytes;
      const first = free;
      free += (row.length * row.elementBytes * Math.max(partLanes, device.simdWidths[0]!)) / device.registerBytes;
      if (!isResult) stage(emitter, row, first, lane, partLanes, false);
      return first;
    };
    beforePart?.(lane);
    send.firstLane = lane;
    send.src0 = wholeRegisters(place(src0, false));
    send.src1 = wholeRegisters(place(src1, false));
    const results = place(dst, true);
    send.dst = wholeRegisters(results);
    separateAddresses(emitter, send, free);
    stream.add(send);
    if (dst.endsInMask) {
      const last = results + dst.length - 1;
      stream.unmasked(Opcode.Mov, partLanes, general(last, 0, UD, packed), general(last, 0, DataType.UW, scalarRegion));
    }
    if (results !== noRegister && isStaged(dst)) stage(emitter, dst, results, lane, partLanes, true);
  }
}

/** Copies one part of a row to or from the staging registers. */
function stage(emitter: Emitter, row: Row, staging: number, lane: number, lanes: number, isResult: boolean): void {
  const { plan, device, stream } = emitter;
  const { elementBytes } = row;
  const pieceBytes = row.inDwords ? 4 : elementBytes;
  const type = pieceBytes === 8 ? UQ : UD;
  const stride = lanes === 1 ? 0 : elementBytes / pieceBytes;
  let staged = staging * device.registerBytes;
  for (let element = 0; element < row.length; element++) {
    const start =
      row.register * device.registerBytes + (element * (lanes === 1 ? 1 : plan.lanes) + lane) * elementBytes;
    for (let byte = start; byte < start + elementBytes; byte += pieceBytes) {
      const move = emitter.begin(Opcode.Mov, lanes === 1 ? Mode.Scalar : Mode.None, lanes, lane);
      move.dst = isResult ? emitter.at(byte, type, destinationRegion(stride || 1)) : emitter.at(staged, type, packed);
      move.src0 = isResult
        ? emitter.at(staged, type, lanes === 1 ? scalarRegion : consecutive)
        : emitter.at(byte, type, region(stride, 1, 0));
      stream.addInPieces(move);
      staged += Math.max(lanes, device.simdWidths[0]!) * pieceBytes;
    }
  }
}

/**
 * Some devices let no other operand share a register with the addresses. One may when a value is stored at itself, or
 * when one lane's address claims the registers of a whole row.
 */
function separateAddresses({ device, stream }: Emitter, send: Instruction, spare: number): void {
  const { separateSendResult, separateSendSources } = device.workarounds;
  const first = registerOf(send.src0);
  const length = src0LengthOf(send.descriptor);
  const overlaps = (other: Operand, otherLength: number): boolean =>
    isGeneral(other) && registerOf(other) < first + length && first < registerOf(other) + otherLength;
  if (
    !(separateSendResult && overlaps(send.dst, dstLengthOf(send.descriptor))) &&
    !(separateSendSources && overlaps(send.src1, send.src1Length))
  )
    return;
  const dwords = send.lanes === 1 ? 2 : (length * device.registerBytes) / 4;
  stream.unmasked(Opcode.Mov, dwords, general(spare, 0, UD, packed), general(first, 0, UD, consecutive));
  send.src0 = wholeRegisters(spare);
}
