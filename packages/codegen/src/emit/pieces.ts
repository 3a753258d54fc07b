/** Respells an instruction as the device needs it: with fewer lanes, narrower types or other regions. */
import {
  DataType,
  type Device,
  Format,
  formatOf,
  widthOf,
  Instruction,
  InstructionOption,
  type Operand,
  Predicate,
  byteOf,
  destinationRegion,
  horizontalStrideOf,
  isGeneral,
  isImmediate,
  linearStrideOf,
  region,
  registerOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  withPlace,
  withRegion,
  withType,
} from "@spv2gen/machine";
import { listOf } from "@spv2gen/stage";

const { UD } = DataType;

export const copyOf = (instruction: Instruction): Instruction => Object.assign(new Instruction(), instruction);

function moved(operand: Operand, bytes: number, { registerBytes }: Device): Operand {
  if (!isGeneral(operand)) return operand;
  const byte = byteOf(operand) + bytes;
  return withPlace(operand, registerOf(operand) + Math.floor(byte / registerBytes), byte % registerBytes);
}

const sourcePitch = (source: Operand, lanes: number): number =>
  isGeneral(source) ? linearStrideOf(source, lanes) * typeSize(typeOf(source)) : 0;

/** No operand of a piece spans more than two registers. It has one or two sources, with evenly spaced lanes if it is cut. */
export function byLanes(whole: Instruction, device: Device): Instruction[] {
  const { dst, src0, src1 } = whole;
  const dstPitch = horizontalStrideOf(dst) * typeSize(typeOf(dst));
  const [pitch0, pitch1] = [sourcePitch(src0, whole.lanes), sourcePitch(src1, whole.lanes)];
  const lanes = (2 * device.registerBytes) / Math.max(4, dstPitch, pitch0, pitch1);
  if (lanes >= whole.lanes) return [whole];
  return listOf(whole.lanes / lanes, (index) => {
    const piece = copyOf(whole);
    const lane = index * lanes;
    piece.lanes = lanes;
    piece.firstLane += lane;
    piece.dst = moved(dst, lane * dstPitch, device);
    piece.src0 = moved(src0, lane * pitch0, device);
    piece.src1 = moved(src1, lane * pitch1, device);
    return piece;
  });
}

/** A move of 64-bit integers, as moves of their dwords. */
export function byDwords(move: Instruction, device: Device): Instruction[] {
  const { dst, src0, lanes } = move;
  const stride = isImmediate(src0) ? 0 : verticalStrideOf(src0);
  const ignoresLanes = move.options & InstructionOption.NoMask && move.predicate === Predicate.None;
  if (lanes === 1 && ignoresLanes && !isImmediate(src0)) {
    move.lanes = 2;
    move.dst = withRegion(withType(dst, UD), destinationRegion(1));
    move.src0 = withRegion(withType(src0, UD), region(1, 1, 0));
    return [move];
  }
  return [move.immediate, move.immediateHigh].map((bits, half) => {
    const piece = copyOf(move);
    piece.dst = withRegion(withType(moved(dst, half * 4, device), UD), destinationRegion(lanes === 1 ? 1 : 2));
    piece.src0 = withRegion(withType(moved(src0, half * 4, device), UD), region(2 * stride, 1, 0));
    piece.immediate = bits;
    piece.immediateHigh = 0;
    return piece;
  });
}

const widestRow = 8;

function withWideRegion(source: Operand, lanes: number, { registerBytes }: Device): Operand {
  const stride = verticalStrideOf(source);
  if (!isGeneral(source) || stride === 0 || stride > 4 || widthOf(source) !== 1) return source;
  const pitch = stride * typeSize(typeOf(source));
  const width = Math.min(lanes, widestRow, registerBytes / pitch);
  // No row may cross a register's end.
  return byteOf(source) % (width * pitch) < pitch ? withRegion(source, region(width * stride, width, stride)) : source;
}

/** Spells evenly spaced lanes as long rows, in place of rows of one. */
export function widenRegions(instruction: Instruction, device: Device): void {
  const format = formatOf(instruction.opcode);
  if (instruction.lanes === 1 || (format !== Format.Basic && format !== Format.Math)) return;
  instruction.src0 = withWideRegion(instruction.src0, instruction.lanes, device);
  instruction.src1 = withWideRegion(instruction.src1, instruction.lanes, device);
}
