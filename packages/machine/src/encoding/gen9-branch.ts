/** Gen9's branches and `wait` are written as instructions of two sources, most of whose operands are fixed. */
import { Condition, type Instruction, InstructionOption } from "../instruction.ts";
import { OpcodeTrait, hasRegisterTarget, hasTrait } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  type Operand,
  architecture,
  destinationRegion,
  isGeneral,
  isNull,
  noOperand,
  scalarRegion,
  typeOf,
} from "../operand.ts";
import { type OperandForm, demand, putPlace, readCode, readPlace } from "./dialect.ts";
import { absent, get, put } from "./field.ts";
import { dst, immediateTypes, registerTypes, src0, src1, widths } from "./gen9-fields.ts";
import type { OperandFields } from "./layout.ts";

const { D, UD } = DataType;
const instructionPointer = architecture(ArchitectureRegister.InstructionPointer, 0, UD, scalarRegion);

export const jipWord = 3;
export const uipWord = 2;
/** `jmpi` counts from the instruction after it. */
export const jumpOrigin = 16;

/** A branch's register is `:d`, or in IGC's code `:ud`. */
const dwordTypeOf = (register: Operand): DataType => (typeOf(register) === UD ? UD : D);
const readDwordType = (words: Int32Array, { type }: OperandFields): DataType =>
  registerTypes.valueOf(get(words, type)) === UD ? UD : D;

function putOperand(words: Int32Array, fields: OperandFields, operand: Operand, type: DataType): void {
  putPlace(words, fields, operand);
  put(words, fields.type, registerTypes.codeOf(type));
  if (fields === dst) put(words, dst.horizontal, 1);
}

/** `<2;2,1>`, for the pair of dwords that is a return address and its mask, or a `jip` and a `uip`. */
function putPairRegion(words: Int32Array): void {
  put(words, src0.vertical, src0.verticalStrides.codeOf(2));
  put(words, src0.width, widths.codeOf(2));
  put(words, src0.horizontal, src0.horizontalStrides.codeOf(1));
}

function putDestination({ opcode, dst: link }: Instruction, words: Int32Array): void {
  if (hasTrait(opcode, OpcodeTrait.Destination)) putOperand(words, dst, link, dwordTypeOf(link));
  else if (opcode === Opcode.Jmpi) putOperand(words, dst, instructionPointer, UD);
  else if (opcode === Opcode.Brd || opcode === Opcode.Brc) putOperand(words, dst, instructionPointer, D);
  else putOperand(words, dst, noOperand, UD);
}

/** `target` is the source that holds the register, or is marked as an immediate. */
function branchForm(target: OperandFields): OperandForm {
  return {
    registers: { scoreboard: absent, dst: dst.register, src0: target.register, src1: absent, src2: absent },
    encode(instruction, words) {
      const { opcode } = instruction;
      demand(words, instruction.condition === Condition.None);
      putDestination(instruction, words);
      if (opcode === Opcode.Jmpi) putOperand(words, src0, instructionPointer, UD);
      if (hasTrait(opcode, OpcodeTrait.Destination)) putPairRegion(words);
      if (hasRegisterTarget(instruction)) {
        putOperand(words, target, instruction.src0, dwordTypeOf(instruction.src0));
        if (opcode === Opcode.Ret || opcode === Opcode.Brc) putPairRegion(words);
        return;
      }
      demand(words, opcode !== Opcode.Ret);
      put(words, target.isGeneral, 1);
      put(words, target.isImmediate, 1);
      put(words, target.type, immediateTypes.codeOf(D));
    },
    decode(instruction, reading) {
      const { opcode } = instruction;
      const { words } = reading;
      // IGC sets the bit on `while`, which has no such control.
      if (!hasTrait(opcode, OpcodeTrait.BranchControl)) instruction.options &= ~InstructionOption.BranchControl;
      if (hasTrait(opcode, OpcodeTrait.Destination))
        instruction.dst = readPlace(reading, dst, readDwordType(words, dst), destinationRegion(1));
      if (opcode === Opcode.Ret || (hasTrait(opcode, OpcodeTrait.RegisterTarget) && !get(words, target.isImmediate))) {
        instruction.src0 = readPlace(reading, target, readDwordType(words, target), scalarRegion);
        if (isNull(instruction.src0)) reading.fail("it has no target");
        return;
      }
      instruction.jip = words[jipWord]! + (opcode === Opcode.Jmpi ? jumpOrigin : 0);
      if (hasTrait(opcode, OpcodeTrait.TwoTargets)) instruction.uip = words[uipWord]!;
    },
  };
}

const targetInSrc0 = branchForm(src0);
const targetInSrc1 = branchForm(src1);

export const branchFormOf = (opcode: Opcode): OperandForm =>
  hasTrait(opcode, OpcodeTrait.TwoTargets) || opcode === Opcode.Brd || opcode === Opcode.Ret
    ? targetInSrc0
    : targetInSrc1;

/** The notification register is both the source and the destination. */
export const waitForm: OperandForm = {
  registers: { scoreboard: absent, dst: absent, src0: absent, src1: absent, src2: absent },
  encode({ src0: register, condition }, words) {
    demand(words, !isGeneral(register) && condition === Condition.None);
    putOperand(words, dst, register, typeOf(register));
    putOperand(words, src0, register, typeOf(register));
  },
  decode(instruction, reading) {
    instruction.src0 = readPlace(reading, src0, readCode(reading, src0.type, registerTypes, "type"), scalarRegion);
    if (isGeneral(instruction.src0)) reading.fail("it waits for a general register");
  },
};
