/**
 * Where a dimension of local ids fills less than a register, Intel's tools mishandle more than one: `ocloc validate`
 * refuses the size that the driver requires, and for image kernels the driver lays the ids out for narrower registers.
 * Such a kernel asks for no ids, and derives them from its thread's number and its lanes'. So does one that needs
 * them in linear order, if the driver might put them in tiles. Where a thread does not know its number, that kernel takes
 * the driver's ids after all, and tells its lanes' places from them.
 */
import {
  Condition,
  DataType,
  InstructionOption,
  MathFunction,
  Modifier,
  Opcode,
  type Operand,
  type Region,
  general,
  immediate,
  region,
  scalarRegion,
  typeSize,
  withModifier,
} from "@spv2gen/machine";
import { localIdRegisters, subgroupIdByte } from "../payload.ts";
import { emitLaneNumbers } from "./arithmetic.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";

const { D, F, UD, UW } = DataType;
const floatHalfBits = 0x3f000000;
/** The driver tiles only a group whose height is a multiple of this. */
const tiledRows = 4;

interface Workspace {
  readonly write: (unit: number, type: DataType) => Operand;
  readonly read: (unit: number, type: DataType) => Operand;
  readonly scalar: (type: DataType, unit?: number) => Operand;
  /** The first register of one dimension's ids. */
  readonly rowOf: (dimension: number) => number;
}

/** The lane bank is still empty, so its first units are used: three for lanes, and the fourth for a scalar. */
function workspaceOf({ plan, device }: Emitter): Workspace {
  const at = (unit: number, type: DataType, shape: Region): Operand =>
    general(plan.laneBank + unit * plan.unitRegisters, 0, type, shape);
  return {
    write: (unit, type) => at(unit, type, packed),
    read: (unit, type) => at(unit, type, typeSize(type) === 2 ? region(2, 1, 0) : consecutive),
    scalar: (type, unit = 3) => at(unit, type, scalarRegion),
    rowOf: (dimension) => 1 + dimension * localIdRegisters(device, plan.lanes),
  };
}

/**
 * Leaves in unit 0 each lane's place in the order of the group's threads. Tiles go down columns, in bands of rows; the
 * linear order is the same with bands of one row.
 */
function emitPlacesOfIds(emitter: Emitter, sizeSlot: number): void {
  const { stream } = emitter;
  const { lanes } = emitter.plan;
  const { write, read, scalar, rowOf } = workspaceOf(emitter);
  const columnWidth = lanes === 8 ? 2 : 4;
  const bandRows = lanes === 32 ? 8 : 4;
  const sizeOf = (axis: number): Operand => emitter.payloadValue(sizeSlot, axis * 4, UW);
  const idsOf = (axis: number): Operand => general(rowOf(axis), 0, UW, consecutive);
  const [width, height, depth] = [sizeOf(0), sizeOf(1), sizeOf(2)];
  const [x, y, z] = [idsOf(0), idsOf(1), idsOf(2)];
  const xOf = (lane: number): Operand => general(rowOf(0), lane * 2, UW, scalarRegion);
  const minus = (operand: Operand): Operand => withModifier(operand, Modifier.Negate);

  // All of these are zero in tiles. The last tells them from the linear order that Level Zero gives the same group.
  stream.unmasked(Opcode.And, 1, write(3, D), width, immediate(UW), columnWidth - 1);
  for (const [opcode, left, right, constant] of [
    [Opcode.And, height, immediate(UW), tiledRows - 1],
    [Opcode.Xor, depth, immediate(UW), 1],
    [Opcode.Xor, xOf(columnWidth), xOf(0), 0],
  ] as const) {
    stream.unmasked(opcode, 1, write(2, D), left, right, constant);
    stream.unmasked(Opcode.Or, 1, write(3, D), scalar(D), scalar(D, 2));
  }
  // The scalar becomes a band's last row, unit 1 the lane's row in its band, and unit 0 the band's top.
  stream.unmasked(Opcode.Add, 1, write(3, D), scalar(D), immediate(D), -1);
  stream.unmasked(Opcode.Asr, 1, write(3, D), scalar(D), immediate(UD), 31);
  stream.unmasked(Opcode.And, 1, write(3, D), scalar(D), immediate(D), bandRows - 1);
  stream.unmasked(Opcode.And, lanes, write(1, D), y, scalar(D));
  stream.unmasked(Opcode.Add, lanes, write(0, D), y, minus(read(1, D)));
  // The last band may be cut short.
  stream.unmasked(Opcode.Add, lanes, write(2, D), minus(read(0, D)), height);
  stream.unmasked(Opcode.Add, lanes, write(2, D), read(2, D), immediate(D), -1);
  const lesser = stream.create(Opcode.Sel, lanes, InstructionOption.NoMask, write(2, D), read(2, D), scalar(D));
  lesser.condition = Condition.Less;
  stream.addInPieces(lesser);
  // Before the lane come its column's earlier rows, the bands above, the columns to its left, and the earlier layers.
  stream.unmasked(Opcode.Mul, lanes, write(1, D), read(1, D), immediate(UW), columnWidth);
  stream.unmasked(Opcode.Add, lanes, write(1, D), read(1, D), x);
  stream.unmasked(Opcode.Mul, lanes, write(0, D), read(0, D), width);
  stream.unmasked(Opcode.Add, lanes, write(1, D), read(1, D), read(0, D));
  stream.unmasked(Opcode.And, lanes, write(0, D), x, immediate(D), -columnWidth);
  stream.unmasked(Opcode.Mul, lanes, write(0, D), read(0, D), read(2, UW));
  stream.unmasked(Opcode.Add, lanes, write(1, D), read(1, D), read(0, D));
  stream.unmasked(Opcode.Mul, lanes, write(0, D), z, height);
  stream.unmasked(Opcode.Mul, lanes, write(0, D), read(0, D), width);
  stream.unmasked(Opcode.Add, lanes, write(0, D), read(0, D), read(1, D));
}

/** `sizeSlot` is the payload's slot for the group's size. */
export function emitDerivedLocalIds(emitter: Emitter, sizeSlot: number): void {
  const { stream, plan, payload } = emitter;
  const { lanes } = plan;
  const { write, read, scalar, rowOf } = workspaceOf(emitter);
  const store = (dimension: number, unit: number): void =>
    stream.unmasked(Opcode.Mov, lanes, general(rowOf(dimension), 0, UW, packed), read(unit, UW));

  if (emitter.device.numbersGroupThreads) {
    stream.unmasked(Opcode.And, 1, write(3, UD), general(0, subgroupIdByte, UD, scalarRegion), immediate(UD), 0xff);
    stream.unmasked(Opcode.Mul, 1, write(3, UD), scalar(UD), immediate(UW), lanes);
    stream.unmasked(Opcode.Add, lanes, write(0, D), emitLaneNumbers(emitter), scalar(D));
  } else emitPlacesOfIds(emitter, sizeSlot);
  // Units 0 and 1 take turns to hold what is left of the linear id, and its quotient by the next size.
  for (const dimension of [0, 1]) {
    const [rest, quotient] = [dimension, 1 - dimension];
    stream.unmasked(Opcode.Mov, 1, write(3, F), emitter.payloadValue(sizeSlot, dimension * 4, UD));
    const invert = stream.create(Opcode.Math, 1, InstructionOption.NoMask, write(3, F), scalar(F));
    invert.subfunction = MathFunction.Inv;
    stream.add(invert);
    // Adding a half keeps the product clear of whole numbers by far more than the reciprocal's error.
    stream.unmasked(Opcode.Mov, lanes, write(2, F), read(rest, D));
    stream.unmasked(Opcode.Add, lanes, write(2, F), read(2, F), immediate(F), floatHalfBits);
    stream.unmasked(Opcode.Mul, lanes, write(2, F), read(2, F), scalar(F));
    stream.unmasked(Opcode.Mov, lanes, write(quotient, D), read(2, F));
    stream.unmasked(
      Opcode.Mul,
      lanes,
      write(2, D),
      read(quotient, D),
      emitter.payloadValue(sizeSlot, dimension * 4, UW),
    );
    stream.unmasked(Opcode.Add, lanes, write(rest, D), read(rest, D), withModifier(read(2, D), Modifier.Negate));
    store(dimension, rest);
  }
  if (payload.localIdDimensions === 3) store(2, 0);
}
