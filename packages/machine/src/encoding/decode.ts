import { refuse } from "@spv2gen/stage";
import type { Device } from "../device.ts";
import {
  Condition,
  Instruction,
  InstructionOption,
  Predicate,
  compactedBytes,
  fullBytes,
  isGatherSend,
  sizeOf,
} from "../instruction.ts";
import { Format, OpcodeTrait, formatOf, hasTrait, isMathMacro } from "../opcode-table.ts";
import { Opcode, SharedFunction, SubBytePrecision, dpasShape } from "../opcodes.ts";
import {
  ArchitectureRegister,
  DataType,
  Modifier,
  type Operand,
  type Region,
  architecture,
  destinationRegion,
  general,
  immediate,
  indirect,
  isImmediate,
  isIndirect,
  isNull,
  noMacroRegister,
  noOperand,
  region,
  scalarRegion,
  typeSize,
  withModifier,
  withPlace,
  withRegion,
} from "../operand.ts";
import { compactorOf } from "./compaction.ts";
import { type Reading, storedSourceCountOf } from "./dialect.ts";
import { type Codes, type Field, bitCountOf, get, newWords } from "./field.ts";
import { hidesCondition, isShortImmediate, isWideImmediate, lowWordOf } from "./immediates.ts";
import type { Layout, OperandFields } from "./layout.ts";
import { readScoreboardCode } from "./scoreboard.ts";
import { impliedRegion } from "./ternary-regions.ts";

const contiguous = region(1, 1, 0);

class Decoder {
  readonly #device: Device;
  readonly #layout: Layout;
  readonly #code: DataView;
  readonly #words = newWords();
  readonly #short = newWords();
  readonly #reading: Reading = { words: this.#words, fail: (reason) => this.#fail(reason) };
  #offset = 0;
  #macro = false;

  constructor(code: Uint8Array, device: Device) {
    this.#device = device;
    this.#layout = device.layout();
    this.#code = new DataView(code.buffer, code.byteOffset, code.byteLength);
  }

  decode(offset: number): Instruction {
    const layout = this.#layout;
    const instruction = new Instruction();
    this.#offset = offset;
    this.#load(compactedBytes);
    const opcode =
      layout.dialect?.variants[this.#get(layout.opcode)] ?? this.#value(layout.opcode, layout.opcodes, "opcode");
    const format = formatOf(opcode);
    instruction.opcode = opcode;
    if (this.#get(layout.compacted)) {
      instruction.options |= InstructionOption.Compacted;
      this.#short.set(this.#words);
      if (!compactorOf(layout).expand(format, this.#short, this.#words)) this.#fail("it has no compacted form");
    } else this.#load(fullBytes);
    if (opcode === Opcode.Illegal) return instruction;

    for (const { option, field, formats } of layout.options)
      if (formats & (1 << format) && this.#get(field)) instruction.options |= option;
    if (format !== Format.Bare) this.#body(instruction, format);
    if (!readScoreboardCode(this.#get(layout.scoreboard), instruction, this.#device))
      this.#fail("its scoreboard field is reserved");
    return instruction;
  }

  #body(instruction: Instruction, format: Format): void {
    const layout = this.#layout;
    instruction.lanes = this.#value(layout.lanes, layout.laneCounts, "execution size");
    instruction.firstLane = this.#get(layout.firstLane);
    instruction.predicate = this.#value(layout.predicate, layout.predicates, "predicate");
    this.#macro = false;
    this.#operands(instruction, format);
    if (instruction.predicate !== Predicate.None || instruction.condition !== Condition.None)
      instruction.flag = this.#get(layout.flag);
  }

  #operands(instruction: Instruction, format: Format): void {
    const { dialect, subfunction, mathFunctions } = this.#layout;
    if (format === Format.Math) instruction.subfunction = this.#value(subfunction, mathFunctions, "math function");
    const form = dialect?.formOf(instruction);
    if (form) return form.decode(instruction, this.#reading);
    if (dialect && this.#get(dialect.formMark)) this.#fail("its operands are Align16 vectors, and not regions");
    switch (format) {
      case Format.Sync:
        return this.#sync(instruction);
      case Format.Send:
        return this.#send(instruction);
      case Format.Branch:
        return this.#branch(instruction);
      case Format.Basic:
      case Format.Math:
        return this.#basic(instruction, format);
      case Format.Systolic:
        return this.#systolic(instruction);
      default:
        return this.#ternary(instruction, format);
    }
  }

  #load(bytes: number): void {
    if (this.#offset + bytes > this.#code.byteLength) this.#fail("the code ends inside it");
    for (let word = 0; word < bytes / 4; word++) this.#words[word] = this.#code.getInt32(this.#offset + word * 4, true);
  }

  #fail(reason: string): never {
    return refuse("invalid", `not an instruction of ${this.#device.name}: ${reason}`, { byte: this.#offset });
  }

  #get(field: Field): number {
    return get(this.#words, field);
  }

  #value<Value extends number>(field: Field, codes: Codes<Value>, what: string, highBits = 0): Value {
    const code = this.#get(field) | (highBits << field.width);
    return codes.valueOf(code) ?? this.#fail(`${what} ${code} is reserved`);
  }

  #register(fields: OperandFields, byte: number, type: DataType, shape: Region): Operand {
    const register = this.#get(fields.register);
    if (this.#get(fields.isGeneral)) return general(register, byte, type, shape);
    const kind: ArchitectureRegister = register & 0xf0;
    const isScalar = kind === ArchitectureRegister.StackPointer && this.#layout.send.gatherByte !== undefined;
    if (kind === ArchitectureRegister.Scalar || (isScalar && register & 0xf))
      this.#fail(`architecture register ${register} is reserved`);
    return architecture(isScalar ? ArchitectureRegister.Scalar : register, byte, type, shape);
  }

  #place(fields: OperandFields, type: DataType, shape: Region): Operand {
    if (this.#get(fields.isIndirect)) {
      const spare = 32 - bitCountOf(fields.addressOffset);
      const offset = (this.#get(fields.addressOffset) << spare) >> spare;
      return indirect(this.#get(fields.addressSubregister), offset, type, shape);
    }
    const byte = this.#get(this.#macro ? fields.macroRegister : fields.byte);
    if (this.#macro && byte > noMacroRegister) this.#fail(`macro register ${byte} is reserved`);
    return this.#register(fields, byte, type, shape);
  }

  #type(fields: OperandFields, typeClass = 0): DataType {
    const { registerTypes, immediateTypes } = this.#layout;
    return this.#value(fields.type, this.#get(fields.isImmediate) ? immediateTypes : registerTypes, "type", typeClass);
  }

  #horizontal(fields: OperandFields): number {
    return this.#value(fields.horizontal, fields.horizontalStrides, "stride");
  }

  #vertical(fields: OperandFields): number {
    return this.#value(fields.vertical, fields.verticalStrides, "stride");
  }

  #destination(fields: OperandFields, typeClass = 0): Operand {
    return this.#place(fields, this.#type(fields, typeClass), destinationRegion(this.#horizontal(fields)));
  }

  #basicSource(instruction: Instruction, fields: OperandFields): Operand {
    const type = this.#type(fields);
    if (this.#get(fields.isImmediate)) {
      const word = this.#words[lowWordOf(type, this.#layout)]!;
      instruction.immediate = isShortImmediate(type) ? word & 0xffff : word;
      if (typeSize(type) === 8) instruction.immediateHigh = this.#words[this.#layout.immediateHighWord]!;
      return immediate(type);
    }
    const width = this.#value(fields.width, this.#layout.widths, "width");
    const shape = region(this.#vertical(fields), width, this.#horizontal(fields));
    return withModifier(this.#place(fields, type, shape), this.#get(fields.modifier));
  }

  #basic(instruction: Instruction, format: Format): void {
    const { basic, condition, conditions } = this.#layout;
    this.#macro = isMathMacro(instruction);
    instruction.dst = this.#destination(basic.dst);
    instruction.src0 = this.#basicSource(instruction, basic.src0);
    if (storedSourceCountOf(instruction, this.#layout) === 2) {
      instruction.src1 = this.#basicSource(instruction, basic.src1);
      if (isImmediate(instruction.src0) || isWideImmediate(instruction.src1)) this.#fail("its sources overlap");
    }
    if (this.#macro) instruction.condition = Condition.EarlyOut;
    else if (format === Format.Basic && !hidesCondition(instruction.src0, this.#layout))
      instruction.condition = this.#value(condition, conditions, "condition");
  }

  #ternarySource(fields: OperandFields, typeClass: number, modifiers: boolean): Operand {
    const type = this.#type(fields, typeClass);
    if (this.#get(fields.isImmediate)) return immediate(type);
    const horizontal = this.#horizontal(fields);
    const shape =
      fields.vertical.width > 0 ? impliedRegion(this.#vertical(fields), horizontal) : region(horizontal, 1, 0);
    const source = this.#place(fields, type, shape);
    return modifiers ? withModifier(source, this.#get(fields.modifier)) : source;
  }

  #ternary(instruction: Instruction, format: Format): void {
    const { ternary, boolean, condition, conditions } = this.#layout;
    const typeClass = this.#get(ternary.typeClass);
    const modifiers = format === Format.Ternary;
    this.#macro = isMathMacro(instruction);
    instruction.dst = this.#destination(ternary.dst, typeClass);
    instruction.src0 = this.#ternarySource(ternary.src0, typeClass, modifiers);
    instruction.src1 = this.#ternarySource(ternary.src1, typeClass, modifiers);
    instruction.src2 = this.#ternarySource(ternary.src2, typeClass, modifiers);
    if (isImmediate(instruction.src0)) instruction.immediate = this.#get(ternary.src0.shortImmediate);
    if (isImmediate(instruction.src2)) instruction.immediateHigh = this.#get(ternary.src2.shortImmediate);
    if (modifiers) instruction.condition = this.#value(condition, conditions, "condition");
    else {
      instruction.subfunction = this.#get(boolean.table);
      instruction.condition = this.#value(boolean.condition, boolean.conditions, "condition");
    }
  }

  #systolic(instruction: Instruction): void {
    const { ternary, systolic } = this.#layout;
    const typeClass = this.#get(ternary.typeClass);
    const src1: SubBytePrecision = this.#get(systolic.src1Precision);
    const src2: SubBytePrecision = this.#get(systolic.src2Precision);
    if (src1 > SubBytePrecision.TwoBits || src2 > SubBytePrecision.TwoBits) this.#fail("its precision is reserved");
    if (this.#get(ternary.src0.isImmediate) || this.#get(ternary.src2.isImmediate)) this.#fail("it has an immediate");
    const depth = this.#value(systolic.depth, systolic.depths, "depth");
    instruction.subfunction = dpasShape(depth, this.#get(systolic.repeatLessOne) + 1, src1, src2);
    instruction.dst = this.#place(ternary.dst, this.#type(ternary.dst, typeClass), destinationRegion(1));
    instruction.src0 = this.#place(ternary.src0, this.#type(ternary.src0, typeClass), contiguous);
    instruction.src1 = this.#place(ternary.src1, this.#type(ternary.src1, typeClass), contiguous);
    instruction.src2 = this.#place(ternary.src2, this.#type(ternary.src2, typeClass), contiguous);
  }

  #sync(instruction: Instruction): void {
    const { basic, subfunction, syncFunctions } = this.#layout;
    instruction.subfunction = this.#value(subfunction, syncFunctions, "sync function");
    const source = this.#basicSource(instruction, basic.src0);
    if (isWideImmediate(source) || isIndirect(source)) this.#fail("its source is reserved");
    instruction.src0 = isNull(source) ? noOperand : withRegion(withModifier(source, Modifier.None), scalarRegion);
  }

  #send(instruction: Instruction): void {
    const { basic, send } = this.#layout;
    const unit = this.#value(send.unit, send.units, "shared function");
    instruction.subfunction = unit;
    instruction.dst = this.#register(basic.dst, 0, DataType.UB, scalarRegion);
    instruction.src0 = this.#register(basic.src0, 0, DataType.UB, scalarRegion);
    instruction.src1 = this.#register(basic.src1, 0, DataType.UB, scalarRegion);
    if (isGatherSend(instruction))
      instruction.src0 = withPlace(instruction.src0, ArchitectureRegister.Scalar, this.#get(send.gatherByte!));
    else instruction.src1Length = this.#get(send.src1Length);
    if (!(instruction.options & InstructionOption.DescriptorInRegister))
      instruction.descriptor = this.#get(send.descriptor);
    if (instruction.options & InstructionOption.ExtendedDescriptorInRegister) {
      instruction.extendedDescriptor = this.#take(send.addressDword);
      if (unit !== SharedFunction.Ugm || !send.keepsOffset) {
        if (this.#take(send.bindlessSurfaceOffset)) instruction.options |= InstructionOption.BindlessSurfaceOffset;
        else instruction.src1Length = 0;
      }
      if (!send.keepsOffset) return;
    }
    instruction.extendedDescriptor |= this.#get(send.extendedDescriptor);
  }

  /** Reads a field and clears it, so that another which lies under it reads as zero there. */
  #take(field: Field): number {
    const value = this.#get(field);
    this.#words[field.word]! &= ~(field.mask << field.shift);
    return value;
  }

  #branch(instruction: Instruction): void {
    const { basic, jipWord, uipWord } = this.#layout;
    const { opcode } = instruction;
    if (hasTrait(opcode, OpcodeTrait.Destination))
      instruction.dst = this.#register(basic.dst, this.#get(basic.dst.byte), DataType.D, destinationRegion(1));
    if (this.#get(basic.src0.isImmediate) && opcode !== Opcode.Ret) {
      instruction.jip = this.#words[jipWord]!;
      if (hasTrait(opcode, OpcodeTrait.TwoTargets)) instruction.uip = this.#words[uipWord]!;
      return;
    }
    instruction.src0 = this.#register(basic.src0, this.#get(basic.src0.byte), DataType.D, scalarRegion);
    if (!hasTrait(opcode, OpcodeTrait.RegisterTarget) || isNull(instruction.src0)) this.#fail("it has no target");
  }
}

/**
 * Every instruction of `code`, in order; `sizeOf` steps from one's offset to the next's. Zero padding decodes as
 * `illegal`, but for a last piece that is shorter than an instruction.
 */
export function decode(code: Uint8Array, device: Device): Instruction[] {
  const decoder = new Decoder(code, device);
  const instructions: Instruction[] = [];
  for (let offset = 0; offset < code.length; offset += sizeOf(instructions.at(-1)!)) {
    if (code.length - offset < fullBytes && code.subarray(offset).every((byte) => byte === 0)) break;
    instructions.push(decoder.decode(offset));
  }
  return instructions;
}

/** The one instruction that starts at byte `offset`. */
export function decodeAt(code: Uint8Array, offset: number, device: Device): Instruction {
  return new Decoder(code, device).decode(offset);
}
