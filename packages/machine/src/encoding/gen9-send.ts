/** Gen9 has two kinds of send: `send` with one payload, and `sends` with two and other places for its fields. */
import { Condition, type Instruction, InstructionOption, addressDwordMask } from "../instruction.ts";
import { Opcode, type SharedFunction } from "../opcodes.ts";
import {
  DataType,
  type Operand,
  general,
  isGeneral,
  isNull,
  noOperand,
  scalarRegion,
  typeOf,
  byteOf,
} from "../operand.ts";
import { type OperandForm, demand, overwrite, putPlace, readCode, readPlace } from "./dialect.ts";
import { type Codes, absent, bits, get, joined, put, zeros } from "./field.ts";
import { dst, noFields, registerTypes, src0, src1 } from "./gen9-fields.ts";

const { DescriptorInRegister, ExtendedDescriptorInRegister, SplitSend } = InstructionOption;

export const sendCodes = { send: 0x31, sendc: 0x32, sends: 0x33, sendsc: 0x34 };

const opcodeField = bits(6, 0);
const unit = bits(27, 24);
const descriptor = bits(126, 96);
/** With the descriptor in `a0.0`, the hardware still takes this bit, for 16-bit data, from the instruction. */
const halfData = 1 << 30;

const single = {
  extendedDescriptor: joined(zeros(16), bits(67, 64), bits(83, 80), bits(88, 85), bits(94, 91)),
  /** The descriptor is src1: an immediate, or `a0.0`. */
  descriptorFile: bits(90, 89),
  immediateFile: 3,
  addressRegister: 0x10,
};

const split = {
  src1: { ...noFields, isGeneral: bits(36), register: bits(51, 44) },
  descriptorInRegister: bits(77),
  extendedDescriptorInRegister: bits(61),
  extendedDescriptor: joined(zeros(16), bits(95, 80)),
  addressDword: bits(82, 80),
  src1Length: bits(67, 64),
};

const needsSplit = ({ src1, src1Length, options }: Instruction): boolean =>
  !isNull(src1) || src1Length !== 0 || (options & ExtendedDescriptorInRegister) !== 0;

/** Whether Gen9 holds this send as `sends`. */
export const isSplitSend = (instruction: Instruction): boolean =>
  needsSplit(instruction) || (instruction.options & SplitSend) !== 0;

/** Later generations' sends have no types, which is `:ub`. It stands for the types that Mesa gives every send. */
export const sendResultType = (type: DataType): DataType => (type === DataType.UB ? DataType.UW : type);
export const sendPayloadType = (type: DataType): DataType => (type === DataType.UB ? DataType.UD : type);

const isHalf = (operand: Operand): boolean => typeOf(operand) === DataType.HF;

function encodeSingle(instruction: Instruction, words: Int32Array): void {
  put(words, dst.horizontal, 1);
  putPlace(words, src0, instruction.src0, absent);
  put(words, src0.type, registerTypes.codeOf(sendPayloadType(typeOf(instruction.src0))));
  put(words, single.extendedDescriptor, instruction.extendedDescriptor);
  if (instruction.options & DescriptorInRegister) put(words, src1.register, single.addressRegister);
  else put(words, single.descriptorFile, single.immediateFile);
}

function encodeSplit(instruction: Instruction, words: Int32Array): void {
  const { opcode, options, extendedDescriptor } = instruction;
  overwrite(words, opcodeField, opcode === Opcode.Send ? sendCodes.sends : sendCodes.sendsc);
  demand(words, isGeneral(instruction.src0) && byteOf(instruction.src0) === 0);
  putPlace(words, split.src1, instruction.src1, absent);
  put(words, split.descriptorInRegister, Number((options & DescriptorInRegister) !== 0));
  if (options & ExtendedDescriptorInRegister) {
    // The register holds the length of src1.
    demand(words, instruction.src1Length === 0 && extendedDescriptor <= addressDwordMask);
    put(words, split.extendedDescriptorInRegister, 1);
    put(words, split.addressDword, extendedDescriptor);
    return;
  }
  put(words, split.extendedDescriptor, extendedDescriptor);
  put(words, split.src1Length, instruction.src1Length);
}

export function sendForm(units: Codes<SharedFunction>): OperandForm {
  return {
    registers: { scoreboard: absent, dst: dst.register, src0: src0.register, src1: split.src1.register, src2: absent },
    encode(instruction, words) {
      const isSplit = isSplitSend(instruction);
      demand(words, instruction.condition === Condition.None);
      put(words, unit, units.codeOf(instruction.subfunction));
      putPlace(words, dst, instruction.dst, absent);
      put(words, dst.type, registerTypes.codeOf(sendResultType(typeOf(instruction.dst))));
      if (isSplit) encodeSplit(instruction, words);
      else encodeSingle(instruction, words);
      if (!(instruction.options & DescriptorInRegister)) put(words, descriptor, instruction.descriptor);
      else if (isHalf(instruction.dst) || (!isSplit && isHalf(instruction.src0))) put(words, descriptor, halfData);
    },
    decode(instruction, reading) {
      const { words } = reading;
      instruction.subfunction = readCode(reading, unit, units, "shared function");
      instruction.dst = readPlace(
        reading,
        dst,
        sendResultType(readCode(reading, dst.type, registerTypes, "type")),
        scalarRegion,
        absent,
      );
      if (get(words, opcodeField) < sendCodes.sends) {
        const type = sendPayloadType(readCode(reading, src0.type, registerTypes, "type"));
        instruction.src0 = readPlace(reading, src0, type, scalarRegion, absent);
        instruction.src1 = noOperand;
        instruction.extendedDescriptor = get(words, single.extendedDescriptor);
        if (get(words, single.descriptorFile) !== single.immediateFile) instruction.options |= DescriptorInRegister;
      } else {
        if (get(words, src0.isIndirect)) reading.fail("its payload is indirect");
        instruction.src0 = general(get(words, src0.register), 0, DataType.UB, scalarRegion);
        instruction.src1 = readPlace(reading, split.src1, DataType.UB, scalarRegion);
        if (get(words, split.descriptorInRegister)) instruction.options |= DescriptorInRegister;
        if (get(words, split.extendedDescriptorInRegister)) {
          instruction.options |= ExtendedDescriptorInRegister;
          instruction.extendedDescriptor = get(words, split.addressDword);
        } else {
          instruction.extendedDescriptor = get(words, split.extendedDescriptor);
          instruction.src1Length = get(words, split.src1Length);
        }
        if (!needsSplit(instruction)) instruction.options |= SplitSend;
      }
      if (!(instruction.options & DescriptorInRegister)) instruction.descriptor = get(words, descriptor);
    },
  };
}
