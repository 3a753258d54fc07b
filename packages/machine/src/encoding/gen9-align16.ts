/**
 * Gen9 has three sources, and math macros, only in Align16, where an operand is vectors of four channels. Here they
 * become regions: the swizzle `xyzw` is packed lanes, a replicated element is a scalar, and a vector with one channel
 * enabled is a single lane. A macro's `mme` number lies over the swizzle.
 */
import { Condition, type Instruction, Predicate, sourceOf } from "../instruction.ts";
import { sourceCountOf } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import {
  DataType,
  type Operand,
  type Region,
  byteOf,
  destinationRegion,
  general,
  horizontalStrideOf,
  isGeneral,
  linearStrideOf,
  modifierOf,
  noMacroRegister,
  region,
  regionOf,
  scalarRegion,
  typeOf,
  typeSize,
  withModifier,
} from "../operand.ts";
import { type OperandForm, type Reading, demand, overwrite, putPlace, readCode, readPlace } from "./dialect.ts";
import { type Codes, type Field, absent, get, put } from "./field.ts";
import * as fields from "./gen9-fields.ts";
import type { OperandFields } from "./layout.ts";

const packed = region(2, 2, 1);
const packedThird = region(1, 1, 0);
const allChannels = 0xf;
const xyzw = 0xe4;
/** A double takes two channels, so these pick the first or the second of a vector's two. */
const xyxy = 0x44;
const zwzw = 0xee;
const doubleBytes = 8;
export const vectorBytes = 16;

/** The lanes of one vector. */
const vectorLanes = (type: DataType): number => (type === DataType.DF ? 2 : 4);
const isSingleOrHalf = (type: DataType): boolean => type === DataType.F || type === DataType.HF;
const channelsOf = (type: DataType, lane: number): number => (type === DataType.DF ? 3 << (2 * lane) : 1 << lane);

function enterAlign16({ predicate, dst }: Instruction, words: Int32Array): void {
  put(words, fields.align16, 1);
  // The other predicates' codes mean single channels here.
  demand(words, predicate <= Predicate.Lane && horizontalStrideOf(dst) === 1);
}

function checkAlign16({ predicate }: Instruction, { words, fail }: Reading): void {
  if (!get(words, fields.align16)) fail("it is not Align16");
  if (predicate > Predicate.Lane) fail("its predicate is one of Align16's own");
}

function macroRegister({ words, fail }: Reading, field: Field): number {
  const number = get(words, field);
  return number <= noMacroRegister ? number : fail(`macro register ${number} is reserved`);
}

function encodeDestination({ dst, lanes }: Instruction, words: Int32Array): void {
  const type = typeOf(dst);
  const lane = lanes === 1 ? (byteOf(dst) / typeSize(type)) % vectorLanes(type) : 0;
  demand(words, (byteOf(dst) / typeSize(type)) % vectorLanes(type) === lane && Number.isInteger(lane));
  if (lanes === 1) overwrite(words, fields.lanesField, fields.laneCounts.codeOf(vectorLanes(type)));
  put(words, fields.ternaryChannels, lanes === 1 ? channelsOf(type, lane) : allChannels);
  put(words, fields.ternaryDst.byte, byteOf(dst) - lane * typeSize(type));
}

/** The lane of the vector that a one-lane instruction enables, or else 0. */
function decodeLane(instruction: Instruction, type: DataType, { words, fail }: Reading): number {
  const channels = get(words, fields.ternaryChannels);
  if (channels === allChannels && instruction.lanes > 1) return 0;
  const lane = [0, 1, 2, 3].find((candidate) => channelsOf(type, candidate) === channels);
  if (lane === undefined || instruction.lanes !== vectorLanes(type)) return fail("its channels are no region");
  instruction.lanes = 1;
  return lane;
}

/** Doubles cannot be replicated: the nearest thing repeats one of the two in each vector. `iga64` writes it as a scalar. */
export const pairwiseRegion: Region = region(2, 2, 0);
export const isPairwiseDouble = (source: Operand): boolean =>
  typeOf(source) === DataType.DF && regionOf(source) === pairwiseRegion;

/** 0 if a source of three is stored as a scalar, and 1 if as packed lanes. Nothing else can be stored. */
export function align16StrideOf(instruction: Instruction, index: number): number {
  const source = sourceOf(instruction, index);
  if (isPairwiseDouble(source)) return 0;
  if (instruction.lanes > 1) {
    const stride = linearStrideOf(source, instruction.lanes);
    return stride === 0 && typeOf(source) === DataType.DF && instruction.lanes > vectorLanes(DataType.DF) ? -1 : stride;
  }
  // In the first lane of a vector, a packed source reads what a scalar would.
  const isFirstLane = (byteOf(source) | byteOf(instruction.dst)) % vectorBytes === 0;
  return Number(isFirstLane && regionOf(source) === (index === 2 ? packedThird : packed));
}

function encodeSource(source: Operand, index: number, stride: number, words: Int32Array): void {
  const { replicates, swizzle, byte } = fields.ternarySources[index]!;
  demand(words, stride === 0 || stride === 1);
  const isDoubleScalar = stride === 0 && typeOf(source) === DataType.DF;
  const second = isDoubleScalar ? byteOf(source) & doubleBytes : 0;
  put(words, replicates, Number(stride === 0 && !isDoubleScalar));
  put(words, swizzle, !isDoubleScalar ? xyzw : second ? zwzw : xyxy);
  put(words, byte, byteOf(source) - second);
}

function decodeSource(index: number, type: DataType, lane: number, lanes: number, { words, fail }: Reading): Operand {
  const source = fields.ternarySources[index]!;
  const [register, byte, swizzle] = [get(words, source.register), get(words, source.byte), get(words, source.swizzle)];
  const scalar = (offset: number): Operand => general(register, byte + offset, type, scalarRegion);
  if (get(words, source.replicates)) return type === DataType.DF ? fail("it replicates a double") : scalar(0);
  if (type === DataType.DF && (swizzle === xyxy || swizzle === zwzw)) {
    const shape = lanes > vectorLanes(type) ? pairwiseRegion : scalarRegion;
    if (byte % vectorBytes !== 0) fail("a vector is not aligned");
    return general(register, byte + (swizzle === zwzw ? doubleBytes : 0), type, shape);
  }
  if (swizzle !== xyzw) fail("a swizzle is no region");
  return lane > 0 ? scalar(lane * typeSize(type)) : general(register, byte, type, index === 2 ? packedThird : packed);
}

export function ternaryForm(condition: Field, conditions: Codes<Condition>): OperandForm {
  const { ternaryDst, ternarySources, ternarySourceType, ternaryTypes } = fields;
  const [src0, src1, src2] = ternarySources;
  return {
    registers: {
      scoreboard: absent,
      dst: ternaryDst.register,
      src0: src0.register,
      src1: src1.register,
      src2: src2.register,
    },
    encode(instruction, words) {
      const { dst, lanes } = instruction;
      const isMacro = instruction.opcode === Opcode.Madm;
      const firstType = typeOf(instruction.src0);
      enterAlign16(instruction, words);
      demand(words, isGeneral(dst) && !(isMacro && lanes === 1));
      put(words, condition, conditions.codeOf(instruction.condition));
      put(words, ternaryDst.type, ternaryTypes.codeOf(typeOf(dst)));
      put(words, ternarySourceType, ternaryTypes.codeOf(firstType));
      if (isMacro) put(words, ternaryDst.macroRegister, byteOf(dst));
      else encodeDestination(instruction, words);
      for (const [index, { isHalf, modifier, swizzle }] of ternarySources.entries()) {
        const source = sourceOf(instruction, index);
        const type = typeOf(source);
        demand(words, isGeneral(source) && (isSingleOrHalf(firstType) ? isSingleOrHalf(type) : type === firstType));
        put(words, isHalf, Number(index > 0 && type === DataType.HF));
        put(words, modifier, modifierOf(source));
        if (!isMacro) encodeSource(source, index, align16StrideOf(instruction, index), words);
        else {
          demand(words, linearStrideOf(source, lanes) === 1);
          put(words, swizzle, byteOf(source));
        }
      }
    },
    decode(instruction, reading) {
      const { words } = reading;
      const isMacro = instruction.opcode === Opcode.Madm;
      checkAlign16(instruction, reading);
      instruction.condition = readCode(reading, condition, conditions, "condition");
      const dstType = readCode(reading, ternaryDst.type, ternaryTypes, "type");
      const firstType = readCode(reading, ternarySourceType, ternaryTypes, "type");
      if (instruction.lanes === 1) reading.fail("it has three sources and less than a vector");
      const lane = isMacro ? 0 : decodeLane(instruction, dstType, reading);
      if (!isMacro && get(words, ternaryDst.byte) % (vectorLanes(dstType) * typeSize(dstType)) !== 0)
        reading.fail("its destination is not aligned");
      const byte = isMacro
        ? macroRegister(reading, ternaryDst.macroRegister)
        : get(words, ternaryDst.byte) + lane * typeSize(dstType);
      instruction.dst = general(get(words, ternaryDst.register), byte, dstType, destinationRegion(1));
      const read = (index: number): Operand => {
        const source = ternarySources[index]!;
        const mixed = get(words, source.isHalf) ? DataType.HF : DataType.F;
        const type = index > 0 && isSingleOrHalf(firstType) ? mixed : firstType;
        const operand = isMacro
          ? general(get(words, source.register), macroRegister(reading, source.macroRegister), type, packed)
          : decodeSource(index, type, lane, instruction.lanes, reading);
        return withModifier(operand, get(words, source.modifier));
      };
      instruction.src0 = read(0);
      instruction.src1 = read(1);
      instruction.src2 = read(2);
    },
  };
}

/** `math.invm` and `math.rsqtm`. Their function is in the field of a condition. */
export function mathMacroForm(subfunction: Field): OperandForm {
  const { dst, src0, src1, registerTypes } = fields;
  const write = (words: Int32Array, place: OperandFields, operand: Operand): void => {
    putPlace(words, place, operand, place.macroRegister);
    put(words, place.type, registerTypes.codeOf(typeOf(operand)));
    put(words, place.modifier, modifierOf(operand));
  };
  return {
    registers: { scoreboard: absent, dst: dst.register, src0: src0.register, src1: src1.register, src2: absent },
    encode(instruction, words) {
      const { lanes } = instruction;
      enterAlign16(instruction, words);
      demand(words, instruction.condition === Condition.EarlyOut);
      put(words, subfunction, instruction.subfunction);
      write(words, dst, instruction.dst);
      for (let index = 0; index < sourceCountOf(instruction); index++) {
        const [source, place] = [sourceOf(instruction, index), index === 0 ? src0 : src1];
        demand(words, lanes === 1 || linearStrideOf(source, lanes) === 1);
        write(words, place, source);
        put(words, place.vertical, place.verticalStrides.codeOf(vectorLanes(typeOf(source))));
      }
    },
    decode(instruction, reading) {
      checkAlign16(instruction, reading);
      const read = (place: OperandFields): Operand => {
        const type = readCode(reading, place.type, registerTypes, "type");
        macroRegister(reading, place.macroRegister);
        if (place === dst) return readPlace(reading, place, type, destinationRegion(1), place.macroRegister);
        if (readCode(reading, place.vertical, place.verticalStrides, "stride") !== vectorLanes(type))
          reading.fail("a source's vectors are not packed");
        const shape = instruction.lanes === 1 ? scalarRegion : packed;
        const source = readPlace(reading, place, type, shape, place.macroRegister);
        return withModifier(source, get(reading.words, place.modifier));
      };
      instruction.condition = Condition.EarlyOut;
      instruction.dst = read(dst);
      instruction.src0 = read(src0);
      if (sourceCountOf(instruction) === 2) instruction.src1 = read(src1);
    },
  };
}
