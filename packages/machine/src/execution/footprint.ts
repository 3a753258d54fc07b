import type { Device } from "../device.ts";
import {
  Condition,
  type Instruction,
  InstructionOption,
  Predicate,
  addressDwordMask,
  predicateGroupOf,
  sourceOf,
} from "../instruction.ts";
import { resultLengthOf } from "../messages/block-2d.ts";
import { maxDstLength, maxSrc0Length, src0LengthOf } from "../messages/descriptor.ts";
import {
  Format,
  OpcodeTrait,
  formatOf,
  hasRegisterTarget,
  hasTrait,
  isMathMacro,
  sourceCountOf,
} from "../opcode-table.ts";
import { Opcode, dpasElementsOf, dpasRepeatOf } from "../opcodes.ts";
import {
  ArchitectureRegister,
  type Operand,
  RegisterFile,
  addressSubregisterOf,
  byteOf,
  fileOf,
  isArchitecture,
  isFloatType,
  perRowAddress,
  registerOf,
  typeOf,
  typeSize,
  verticalStrideOf,
  widthOf,
} from "../operand.ts";
import { dpasSourceBits } from "../systolic.ts";
import { destinationExtent, sourceExtent } from "./extent.ts";

const mostRanges = 16;
/** An accumulator's number has four bits; the upper eight are the `mme` registers. */
const accumulatorNumbers = 16;
const flagBytes = 4;
const addressBytes = 2;
/** A call's return address and its mask of lanes. */
const returnBytes = 8;

/** The hardware orders the uses of the architecture registers that are neither here nor in a footprint. */
const controlRegisters = [
  ArchitectureRegister.Control,
  ArchitectureRegister.State,
  ArchitectureRegister.ChannelEnable,
  ArchitectureRegister.StackPointer,
  ArchitectureRegister.InstructionPointer,
  ArchitectureRegister.Timestamp,
  ArchitectureRegister.Debug,
];

/**
 * The bytes that an instruction reads and writes, as ranges of one flat space: the general registers, then the
 * accumulators, the flags, `a0` and `s0`. A range runs from an operand's first byte to its last, whatever its stride.
 */
export class Footprint {
  readonly accumulatorBase: number;
  readonly flagBase: number;
  readonly addressBase: number;
  readonly scalarBase: number;
  readonly size: number;

  count = 0;
  readonly start: Int32Array = new Int32Array(mostRanges);
  readonly end: Int32Array = new Int32Array(mostRanges);
  /** 1 for a write. Reads come first. */
  readonly writes: Uint8Array = new Uint8Array(mostRanges);
  /** It uses a register that no scoreboard covers, such as `cr0`: it and the next instruction need `A@1`. */
  touchesControl = false;
  /** The general registers that `a0` or `s0` points to are not among the ranges, but for the reach below. */
  readsIndirect = false;
  writesIndirect = false;
  /** The bytes that an indirect source may read, for a user who knows them to set. */
  indirectStart = 0;
  indirectBytes = 0;

  readonly #registerBytes: number;
  #writing = 0;

  constructor(device: Device) {
    this.#registerBytes = device.registerBytes;
    this.accumulatorBase = device.registerCounts.at(-1)! * device.registerBytes;
    this.flagBase = this.accumulatorBase + accumulatorNumbers * device.registerBytes;
    this.addressBase = this.flagBase + device.flagRegisters * flagBytes;
    this.scalarBase = this.addressBase + device.addressSubregisters * addressBytes;
    this.size = this.scalarBase + device.scalarRegisterBytes;
  }

  /** Describes this instruction in place of the last. */
  of(instruction: Instruction): this {
    this.count = this.#writing = 0;
    this.touchesControl = this.readsIndirect = this.writesIndirect = false;
    if (instruction.predicate !== Predicate.None) this.#addPredicate(instruction);
    switch (formatOf(instruction.opcode)) {
      case Format.Bare:
        break;
      case Format.Sync:
        this.#addOperand(instruction.src0, byteOf(instruction.src0), typeSize(typeOf(instruction.src0)));
        break;
      case Format.Send:
        this.#send(instruction);
        break;
      case Format.Branch:
        this.#branch(instruction);
        break;
      case Format.Systolic:
        this.#systolic(instruction);
        break;
      default:
        this.#arithmetic(instruction);
    }
    return this;
  }

  #add(start: number, bytes: number): void {
    if (bytes === 0) return;
    const index = this.count++;
    this.start[index] = start;
    this.end[index] = start + bytes;
    this.writes[index] = this.#writing;
  }

  #addPredicate(instruction: Instruction): void {
    const { predicate, flag, firstLane, lanes } = instruction;
    if (predicate === Predicate.AnyVertical || predicate === Predicate.AllVertical)
      return this.#add(this.flagBase, 2 * flagBytes);
    const group = predicateGroupOf(predicate);
    if (group <= lanes) return this.#addFlag(instruction);
    this.#add(this.flagBase + flag * 2 + ((firstLane & -group) >> 3), (group + 7) >> 3);
  }

  #addFlag({ flag, firstLane, lanes }: Instruction): void {
    this.#add(this.flagBase + flag * 2 + (firstLane >> 3), (lanes + 7) >> 3);
  }

  /** An integer in an accumulator is wider than its type, and takes the pair. */
  #addAccumulator(number: number, operand: Operand, byte: number, bytes: number): void {
    const start = this.accumulatorBase + number * this.#registerBytes;
    if (isFloatType(typeOf(operand))) this.#add(start + byte, bytes);
    else this.#add(start, 2 * this.#registerBytes);
  }

  #addOperand(operand: Operand, byte: number, bytes: number): void {
    const file = fileOf(operand);
    const register = registerOf(operand);
    if (file === RegisterFile.General) return this.#add(register * this.#registerBytes + byte, bytes);
    if (file !== RegisterFile.Architecture) return;
    const number = register & 0xf;
    const kind: ArchitectureRegister = register - number;
    if (kind === ArchitectureRegister.Accumulator) this.#addAccumulator(number, operand, byte, bytes);
    else if (kind === ArchitectureRegister.Flag) this.#add(this.flagBase + number * flagBytes + byte, bytes);
    else if (kind === ArchitectureRegister.Address) this.#add(this.addressBase + byte, bytes);
    else if (kind === ArchitectureRegister.Scalar) this.#add(this.scalarBase + byte, bytes);
    else if (kind !== ArchitectureRegister.Null && controlRegisters.includes(kind)) this.touchesControl = true;
  }

  #addAddresses(operand: Operand, count: number): void {
    this.#add(this.addressBase + addressSubregisterOf(operand) * addressBytes, count * addressBytes);
  }

  #arithmetic(instruction: Instruction): void {
    const { opcode, dst, lanes } = instruction;
    const macro = isMathMacro(instruction);
    const sources = sourceCountOf(instruction);
    for (let index = 0; index < sources; index++) {
      const source = sourceOf(instruction, index);
      if (fileOf(source) === RegisterFile.Indirect) {
        this.readsIndirect = true;
        this.#add(this.indirectStart, this.indirectBytes);
        this.#addAddresses(source, verticalStrideOf(source) === perRowAddress ? Math.ceil(lanes / widthOf(source)) : 1);
      } else this.#addOperand(source, macro ? 0 : byteOf(source), sourceExtent(source, lanes));
    }
    const extent = destinationExtent(dst, lanes);
    if (hasTrait(opcode, OpcodeTrait.ReadsAccumulator)) this.#addAccumulator(0, dst, 0, extent);
    if (fileOf(dst) === RegisterFile.Indirect) {
      this.writesIndirect = true;
      this.#addAddresses(dst, 1);
    }

    this.#writing = 1;
    this.#addOperand(dst, macro ? 0 : byteOf(dst), extent);
    if (hasTrait(opcode, OpcodeTrait.WritesAccumulator) || instruction.options & InstructionOption.AccumulatorWrite)
      this.#addAccumulator(0, dst, 0, extent);
    if (writesFlag(instruction)) this.#addFlag(instruction);
  }

  #send(instruction: Instruction): void {
    const { options, descriptor, extendedDescriptor, dst, src0, src1, src1Length } = instruction;
    const inRegister = (options & InstructionOption.DescriptorInRegister) !== 0;
    if (inRegister) this.#add(this.addressBase, 4);
    if (options & InstructionOption.ExtendedDescriptorInRegister)
      this.#add(this.addressBase + (extendedDescriptor & addressDwordMask) * 4, 4);
    const src0Length = inRegister ? maxSrc0Length : src0LengthOf(descriptor);
    this.readsIndirect = isArchitecture(src0, ArchitectureRegister.Scalar);
    if (this.readsIndirect) this.#addOperand(src0, byteOf(src0), src0Length);
    else this.#addRegisters(src0, src0Length);
    this.#addRegisters(src1, src1Length);
    this.#writing = 1;
    this.#addRegisters(dst, inRegister ? maxDstLength : resultLengthOf(instruction));
  }

  #addRegisters(first: Operand, registers: number): void {
    const available = this.accumulatorBase - registerOf(first) * this.#registerBytes;
    this.#addOperand(first, 0, Math.min(registers * this.#registerBytes, available));
  }

  #branch(instruction: Instruction): void {
    const { opcode, dst, src0 } = instruction;
    const pair = opcode === Opcode.Ret || opcode === Opcode.Brc;
    if (hasRegisterTarget(instruction)) this.#addOperand(src0, byteOf(src0), pair ? returnBytes : 4);
    this.#writing = 1;
    if (hasTrait(opcode, OpcodeTrait.Destination)) this.#addOperand(dst, byteOf(dst), returnBytes);
  }

  #systolic({ subfunction: shape, lanes, dst, src0, src1, src2 }: Instruction): void {
    const repeat = dpasRepeatOf(shape);
    const src1Bits = dpasSourceBits(shape, 1, typeOf(src1));
    const src2Bits = dpasSourceBits(shape, 2, typeOf(src2));
    const elements = dpasElementsOf(shape, src1Bits, src2Bits);
    this.#addOperand(src0, byteOf(src0), repeat * lanes * typeSize(typeOf(src0)));
    this.#addOperand(src1, byteOf(src1), (elements * lanes * src1Bits) / 8);
    this.#addOperand(src2, byteOf(src2), (elements * repeat * src2Bits) / 8);
    this.#writing = 1;
    this.#addOperand(dst, byteOf(dst), repeat * lanes * typeSize(typeOf(dst)));
  }
}

/** The condition of `sel` and `csel` only chooses. */
export function writesFlag({ opcode, condition }: Instruction): boolean {
  return condition !== Condition.None && opcode !== Opcode.Sel && opcode !== Opcode.Csel;
}
