/**
 * Where a dimension of local ids fills less than a register, Intel's tools mishandle more than one: `ocloc validate`
 * refuses the size that the driver requires, and for image kernels the driver lays the ids out for narrower registers.
 * Such a kernel asks for no ids, and derives them from its thread's number and its lanes'. So does one that needs
 * them in linear order, if the driver might put them in tiles. Where a thread does not know its number, that kernel asks
 * for the ids in an order that the driver never tiles, and tells its lanes' places from them.
 */
import {
  DataType,
  InstructionOption,
  MathFunction,
  Modifier,
  Opcode,
  type Operand,
  type Triple,
  general,
  immediate,
  region,
  scalarRegion,
  withModifier,
} from "@spv2gen/machine";
import { localIdRegisters, subgroupIdByte } from "../payload.ts";
import { emitLaneNumbers } from "./arithmetic.ts";
import { type Emitter, consecutive, packed } from "./emitter.ts";

const { D, F, UD, UW } = DataType;
const floatHalfBits = 0x3f000000;

export const untiledWalkOrder: Triple = [0, 2, 1];

/** `sizeSlot` is the payload's slot for the group's size. The lane bank is still empty, so its first units are used. */
export function emitDerivedLocalIds(emitter: Emitter, sizeSlot: number): void {
  const { stream, plan, payload } = emitter;
  const { lanes } = plan;
  const write = (unit: number, type: DataType): Operand =>
    general(plan.laneBank + unit * plan.unitRegisters, 0, type, packed);
  const read = (unit: number, type: DataType): Operand =>
    general(plan.laneBank + unit * plan.unitRegisters, 0, type, consecutive);
  const scalar = (type: DataType): Operand => general(plan.laneBank + 3 * plan.unitRegisters, 0, type, scalarRegion);
  const rowOf = (dimension: number): number => 1 + dimension * localIdRegisters(emitter.device, lanes);
  const store = (dimension: number, unit: number): void =>
    stream.unmasked(
      Opcode.Mov,
      lanes,
      general(rowOf(dimension), 0, UW, packed),
      general(plan.laneBank + unit * plan.unitRegisters, 0, UW, region(2, 1, 0)),
    );

  if (emitter.device.numbersGroupThreads) {
    stream.unmasked(Opcode.And, 1, write(3, UD), general(0, subgroupIdByte, UD, scalarRegion), immediate(UD), 0xff);
    stream.unmasked(Opcode.Mul, 1, write(3, UD), scalar(UD), immediate(UW), lanes);
    stream.unmasked(Opcode.Add, lanes, write(0, D), emitLaneNumbers(emitter), scalar(D));
  } else {
    const [fastest, middle, slowest] = untiledWalkOrder;
    stream.unmasked(Opcode.Mov, lanes, write(0, D), general(rowOf(slowest), 0, UW, consecutive));
    for (const dimension of [middle, fastest]) {
      stream.unmasked(Opcode.Mul, lanes, write(0, D), read(0, D), emitter.payloadValue(sizeSlot, dimension * 4, UW));
      stream.unmasked(Opcode.Add, lanes, write(0, D), read(0, D), general(rowOf(dimension), 0, UW, consecutive));
    }
  }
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
