import {
  Condition,
  type Instruction,
  InstructionOption,
  Predicate,
  addressDwordMask,
  isGatherSend,
} from "../instruction.ts";
import { Format, OpcodeTrait, formatOf, hasRegisterTarget, hasTrait, isMathMacro } from "../opcode-table.ts";
import { Opcode, SharedFunction, dpasDepthOf, dpasPrecisionOf, dpasRepeatOf } from "../opcodes.ts";
import {
  ArchitectureRegister,
  type Operand,
  RegisterFile,
  addressOffsetOf,
  addressSubregisterOf,
  byteOf,
  fileOf,
  horizontalStrideOf,
  isArchitecture,
  isImmediate,
  isNull,
  linearStrideOf,
  modifierOf,
  registerOf,
  typeOf,
  verticalStrideOf,
  widthOf,
} from "../operand.ts";
import { storedSourceCountOf } from "./dialect.ts";
import { absent, bitCountOf, newWords, overflowWord, placed, put } from "./field.ts";
import { hidesCondition, isWideImmediate, shortImmediateBits } from "./immediates.ts";
import type { Layout, OperandFields } from "./layout.ts";
import { macroSource, storedSource } from "./ternary-regions.ts";

/** The options that are no field of the layout's list. */
const unlistedOptions =
  InstructionOption.Compacted |
  InstructionOption.NeverCompact |
  InstructionOption.NoAccumulatorScoreboard |
  InstructionOption.BindlessSurfaceOffset;

/**
 * Encodes an instruction's shape: all but its general registers' numbers, its scoreboard field, its branch targets and
 * the value of an immediate that has a word to itself. Whatever does not fit marks the overflow word.
 */
export class ShapeEncoder {
  readonly full = newWords();
  readonly #layout: Layout;
  #format = Format.Bare;
  #macro = false;

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** Fills `full`; false if the instruction cannot be encoded. */
  encode(instruction: Instruction): boolean {
    const layout = this.#layout;
    const words = this.full;
    const format = formatOf(instruction.opcode);
    this.#format = format;
    words[0] = words[1] = words[2] = words[3] = words[overflowWord] = 0;
    put(words, layout.opcode, layout.opcodes.codeOf(instruction.opcode));
    const ownOptions = format === Format.Send ? (layout.dialect?.sendOptions ?? 0) : 0;
    this.#options(instruction.options & ~(unlistedOptions | ownOptions), format);
    if (format !== Format.Bare) {
      put(words, layout.lanes, layout.laneCounts.codeOf(instruction.lanes));
      put(words, layout.firstLane, instruction.firstLane);
      if (instruction.predicate !== Predicate.None || instruction.condition !== Condition.None) {
        put(words, layout.predicate, layout.predicates.codeOf(instruction.predicate));
        put(words, layout.flag, instruction.flag);
      }
      this.#macro = isMathMacro(instruction);
      const form = layout.dialect?.formOf(instruction);
      if (form) form.encode(instruction, words);
      else this.#operands(instruction, format);
    }
    return words[overflowWord] === 0;
  }

  #require(holds: boolean): void {
    if (!holds) this.full[overflowWord] = 1;
  }

  #options(options: number, format: Format): void {
    const listed = this.#layout.options;
    for (let index = 0; options !== 0 && index < listed.length; index++) {
      const { option, field, formats } = listed[index]!;
      if (!(options & option) || !(formats & (1 << format))) continue;
      put(this.full, field, 1);
      options &= ~option;
    }
    this.#require(options === 0);
  }

  #operands(instruction: Instruction, format: Format): void {
    if (format === Format.Basic || format === Format.Math) return this.#basic(instruction, format);
    if (format === Format.Ternary || format === Format.Boolean) return this.#ternary(instruction, format);
    this.#require(instruction.condition === Condition.None);
    if (format === Format.Send) this.#send(instruction);
    else if (format === Format.Branch) this.#branch(instruction);
    else if (format === Format.Sync) this.#sync(instruction);
    else this.#systolic(instruction);
  }

  #register(fields: OperandFields, operand: Operand): void {
    // Indirect and immediate operands overflow the one bit.
    put(this.full, fields.isGeneral, fileOf(operand));
    if (fileOf(operand) === RegisterFile.General) return;
    const isScalar = isArchitecture(operand, ArchitectureRegister.Scalar);
    if (isScalar || isArchitecture(operand, ArchitectureRegister.StackPointer))
      this.#require(isScalar === (this.#layout.send.gatherByte !== undefined));
    put(this.full, fields.register, isScalar ? ArchitectureRegister.StackPointer : registerOf(operand));
  }

  #direct(fields: OperandFields, operand: Operand): void {
    this.#register(fields, operand);
    put(this.full, this.#macro ? fields.macroRegister : fields.byte, byteOf(operand));
  }

  #place(fields: OperandFields, operand: Operand): void {
    const words = this.full;
    put(words, fields.type, this.#layout.registerTypes.codeOf(typeOf(operand)));
    if (fileOf(operand) !== RegisterFile.Indirect) return this.#direct(fields, operand);
    put(words, fields.isIndirect, 1);
    if (this.#layout.dialect) put(words, fields.isGeneral, 1);
    put(words, fields.addressSubregister, addressSubregisterOf(operand));
    const [offset, spare] = [addressOffsetOf(operand), 32 - bitCountOf(fields.addressOffset)];
    this.#require((offset << spare) >> spare === offset);
    put(words, fields.addressOffset, offset & (-1 >>> spare));
  }

  #horizontal(fields: OperandFields, stride: number): void {
    put(this.full, fields.horizontal, fields.horizontalStrides.codeOf(stride));
  }

  #immediate(fields: OperandFields, source: Operand): void {
    put(this.full, fields.isImmediate, 1);
    // A dialect's file is one field of two bits, and an immediate has both.
    if (this.#layout.dialect) put(this.full, fields.isGeneral, 1);
    put(this.full, fields.type, this.#layout.immediateTypes.codeOf(typeOf(source)));
    this.#require(modifierOf(source) === 0);
  }

  #basicSource(fields: OperandFields, source: Operand): void {
    if (isImmediate(source)) return this.#immediate(fields, source);
    const words = this.full;
    this.#place(fields, source);
    put(words, fields.vertical, fields.verticalStrides.codeOf(verticalStrideOf(source)));
    put(words, fields.width, this.#layout.widths.codeOf(widthOf(source)));
    this.#horizontal(fields, horizontalStrideOf(source));
    put(words, fields.modifier, modifierOf(source));
  }

  #basic(instruction: Instruction, format: Format): void {
    const layout = this.#layout;
    const { basic } = layout;
    const { dst, src0, src1, condition } = instruction;
    this.#place(basic.dst, dst);
    this.#horizontal(basic.dst, horizontalStrideOf(dst));
    this.#basicSource(basic.src0, src0);
    if (storedSourceCountOf(instruction, layout) === 2) {
      this.#require(!isImmediate(src0) && !isWideImmediate(src1));
      this.#basicSource(basic.src1, src1);
    }
    if (format === Format.Math) {
      this.#require(condition === (this.#macro ? Condition.EarlyOut : Condition.None));
      put(this.full, layout.subfunction, layout.mathFunctions.codeOf(instruction.subfunction));
    } else if (condition !== Condition.None) {
      this.#require(!hidesCondition(src0, layout));
      put(this.full, layout.condition, layout.conditions.codeOf(condition));
    }
  }

  /** All four operands must agree on the high bit of the type's code, which `typeClass` holds. */
  #ternaryType(fields: OperandFields, operand: Operand, typeClass: number): void {
    const { immediateTypes, registerTypes } = this.#layout;
    const code = (isImmediate(operand) ? immediateTypes : registerTypes).codeOf(typeOf(operand));
    put(this.full, fields.type, code ^ (typeClass << fields.type.width));
  }

  #ternaryDestination(instruction: Instruction): number {
    const { ternary, registerTypes } = this.#layout;
    const typeClass = registerTypes.codeOf(typeOf(instruction.dst)) >> ternary.dst.type.width;
    put(this.full, ternary.typeClass, typeClass);
    this.#ternaryType(ternary.dst, instruction.dst, typeClass);
    this.#direct(ternary.dst, instruction.dst);
    return typeClass;
  }

  #ternarySource(fields: OperandFields, source: Operand, lanes: number, value: number, typeClass: number): void {
    const words = this.full;
    this.#ternaryType(fields, source, typeClass);
    if (isImmediate(source)) {
      this.#require(modifierOf(source) === 0);
      put(words, fields.isImmediate, 1);
      put(words, fields.shortImmediate, shortImmediateBits(value));
      return;
    }
    this.#direct(fields, source);
    if (this.#format === Format.Boolean) this.#require(modifierOf(source) === 0);
    else put(words, fields.modifier, modifierOf(source));
    const read = this.#macro ? macroSource(source, lanes) : source;
    if (fields.vertical.width === 0) return this.#horizontal(fields, linearStrideOf(read, lanes));
    const stored = storedSource(read, lanes, fields);
    if (stored === undefined) return this.#require(false);
    put(words, fields.vertical, fields.verticalStrides.codeOf(verticalStrideOf(stored)));
    this.#horizontal(fields, horizontalStrideOf(stored));
  }

  #ternary(instruction: Instruction, format: Format): void {
    const { ternary, boolean, condition, conditions } = this.#layout;
    const { lanes } = instruction;
    const typeClass = this.#ternaryDestination(instruction);
    this.#horizontal(ternary.dst, horizontalStrideOf(instruction.dst));
    this.#ternarySource(ternary.src0, instruction.src0, lanes, instruction.immediate, typeClass);
    this.#ternarySource(ternary.src1, instruction.src1, lanes, 0, typeClass);
    this.#ternarySource(ternary.src2, instruction.src2, lanes, instruction.immediateHigh, typeClass);
    if (format === Format.Ternary) return put(this.full, condition, conditions.codeOf(instruction.condition));
    put(this.full, boolean.table, instruction.subfunction);
    put(this.full, boolean.condition, boolean.conditions.codeOf(instruction.condition));
  }

  #systolicSource(fields: OperandFields, source: Operand, typeClass: number): void {
    this.#ternaryType(fields, source, typeClass);
    this.#direct(fields, source);
  }

  #systolic(instruction: Instruction): void {
    const { ternary, systolic } = this.#layout;
    const shape = instruction.subfunction;
    const typeClass = this.#ternaryDestination(instruction);
    this.#systolicSource(ternary.src0, instruction.src0, typeClass);
    this.#systolicSource(ternary.src1, instruction.src1, typeClass);
    this.#systolicSource(ternary.src2, instruction.src2, typeClass);
    put(this.full, systolic.depth, systolic.depths.codeOf(dpasDepthOf(shape)));
    put(this.full, systolic.repeatLessOne, dpasRepeatOf(shape) - 1);
    put(this.full, systolic.src1Precision, dpasPrecisionOf(shape, 1));
    put(this.full, systolic.src2Precision, dpasPrecisionOf(shape, 2));
  }

  #sync(instruction: Instruction): void {
    const { basic, subfunction, syncFunctions } = this.#layout;
    const source = instruction.src0;
    put(this.full, subfunction, syncFunctions.codeOf(instruction.subfunction));
    // It has no destination, but only with this stride does it have a compacted form.
    this.#horizontal(basic.dst, 1);
    this.#require(!isWideImmediate(source) && fileOf(source) !== RegisterFile.Indirect);
    if (isImmediate(source)) this.#immediate(basic.src0, source);
    else if (!isNull(source)) this.#place(basic.src0, source);
  }

  #send(instruction: Instruction): void {
    const { basic, send } = this.#layout;
    const words = this.full;
    const { options, extendedDescriptor } = instruction;
    const unit: SharedFunction = instruction.subfunction;
    put(words, send.unit, send.units.codeOf(unit));
    this.#register(basic.dst, instruction.dst);
    this.#register(basic.src0, instruction.src0);
    this.#register(basic.src1, instruction.src1);
    this.#require(byteOf((instruction.dst | instruction.src1) as Operand) === 0);
    if (send.gatherByte && isGatherSend(instruction)) {
      this.#require(instruction.src1Length === 0);
      put(words, send.gatherByte, byteOf(instruction.src0));
    } else this.#require(byteOf(instruction.src0) === 0);
    put(words, send.src1Length, instruction.src1Length);
    if (!(options & InstructionOption.DescriptorInRegister)) put(words, send.descriptor, instruction.descriptor);
    const bindless = (options & InstructionOption.BindlessSurfaceOffset) !== 0;
    if (!(options & InstructionOption.ExtendedDescriptorInRegister)) {
      this.#require(!bindless);
      return put(words, send.extendedDescriptor, extendedDescriptor);
    }
    put(words, send.keepsOffset ? send.extendedDescriptor : absent, extendedDescriptor & ~addressDwordMask);
    const { addressDword, bindlessSurfaceOffset } = send;
    this.#require((words[addressDword.word]! & placed(addressDword, -1)) === 0);
    put(words, addressDword, extendedDescriptor & addressDwordMask);
    if (unit === SharedFunction.Ugm && send.keepsOffset) return this.#require(!bindless);
    // Without that option, the register holds the length of src1.
    this.#require((words[bindlessSurfaceOffset.word]! & placed(bindlessSurfaceOffset, -1)) === 0);
    this.#require(bindless || instruction.src1Length === 0);
    put(words, bindlessSurfaceOffset, Number(bindless));
  }

  #branch(instruction: Instruction): void {
    const { basic } = this.#layout;
    const words = this.full;
    const { opcode } = instruction;
    if (hasTrait(opcode, OpcodeTrait.Destination)) this.#direct(basic.dst, instruction.dst);
    if (hasRegisterTarget(instruction)) return this.#direct(basic.src0, instruction.src0);
    this.#require(opcode !== Opcode.Ret);
    put(words, basic.src0.isImmediate, 1);
    if (hasTrait(opcode, OpcodeTrait.TwoTargets)) put(words, basic.src1.isImmediate, 1);
  }
}
