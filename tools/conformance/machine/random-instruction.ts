/** Instructions drawn at random, leaning to the usual values so that many are legal and some compact. */
import * as machine from "@spv2gen/machine";
import { Condition, DataType, Format, InstructionOption, Opcode, OpcodeTrait, Pipe, TokenUse } from "@spv2gen/machine";
import type { Instruction, Operand, Region } from "@spv2gen/machine";
import { Random } from "fast-check";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { adaptToGen9 } from "./gen9.ts";
import { device } from "./iga.ts";

const { UB, UW, UD, UQ, B, W, D, Q, BF, HF, F, DF, UV, V, TF32 } = DataType;
const registers = device.registerCounts.at(-1)!;
const types = [UB, UW, UD, UQ, B, W, D, Q, BF, HF, F, DF, TF32, UD, D, F];

/** Zeros, infinities, NaNs, subnormals and the edges of what compacts, as halves, floats or a double's high word. */
const edgeValues = [
  0, 1, -1, 2047, 2048, -2048, 4095, 0x3c00, 0x7c00, 0x7e01, 0x8000, 0xfc01, 0x3f800000, 0x3dcccccd, 0x7f800000,
  0x7f800001, 0x7fc00000, 0x7ff00000, 0x7ff80000, -0x80000000,
];

export class InstructionSource {
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = new Random(xoroshiro128plus(seed));
  }

  #below(bound: number): number {
    return this.#random.nextInt(0, bound - 1);
  }

  #pick<Value>(values: readonly Value[]): Value {
    return values[this.#below(values.length)]!;
  }

  #usually<Value>(usual: Value, ...others: Value[]): Value {
    return this.#below(5) > 0 ? usual : this.#pick(others);
  }

  #value(operand: Operand): number {
    const value = this.#usually(this.#pick(edgeValues), this.#random.nextInt());
    const type = machine.typeOf(operand);
    return machine.typeSize(type) === 2 && type !== V && type !== UV ? value & 0xffff : value;
  }

  #place(instruction: Instruction, type: DataType, shape: Region): Operand {
    const size = machine.typeSize(type);
    const byte = this.#usually(0, this.#below(device.registerBytes / size) * size);
    if (machine.isMathMacro(instruction)) return machine.general(this.#below(registers), this.#below(9), type, shape);
    const { Null, Address, Accumulator, Flag, State, Control } = machine.ArchitectureRegister;
    return this.#usually(
      machine.general(this.#below(registers), byte, type, shape),
      machine.architecture(
        this.#pick([Null, Address, Accumulator + 2, Flag + device.flagRegisters - 1, State, Control]),
        byte & 3,
        type,
        shape,
      ),
      machine.indirect(this.#below(16), this.#random.nextInt(-128, 127) * 8, type, shape),
    );
  }

  #source(instruction: Instruction, type: DataType): Operand {
    if (this.#below(6) === 0) return machine.immediate(this.#usually(type, W, UW, V, UV));
    const { region, scalarRegion, perRowAddress } = machine;
    const width = this.#pick([2, 4, 8, 16]);
    const others = [
      scalarRegion,
      scalarRegion,
      region(width, 1, 0),
      region(width, width, this.#below(2)),
      region(perRowAddress, 1, 0),
    ];
    const shape = instruction.lanes === 1 ? scalarRegion : this.#usually(region(1, 1, 0), ...others);
    const source = this.#place(instruction, this.#usually(type, ...types), shape);
    return machine.withModifier(source, this.#usually(0, 1, 2, 3));
  }

  #arithmetic(instruction: Instruction, format: Format): void {
    if (format === Format.Math) instruction.subfunction = this.#pick([1, 2, 3, 4, 5, 6, 7, 12, 13, 14, 15]);
    if (format === Format.Boolean) instruction.subfunction = this.#usually(0, this.#below(256), this.#below(256));
    const conditions = format === Format.Boolean ? [1, 3, 5] : [1, 2, 3, 4, 5, 6, 8, 9];
    if (format === Format.Math)
      instruction.condition = machine.isMathMacro(instruction) ? Condition.EarlyOut : Condition.None;
    else instruction.condition = this.#usually(Condition.None, ...conditions);
    instruction.options |= this.#usually(InstructionOption.None, InstructionOption.Saturate);
    if (device.hasAccumulatorWriteControl && machine.hasTrait(instruction.opcode, OpcodeTrait.WritesAccumulator))
      instruction.options |= this.#pick([0, InstructionOption.AccumulatorWrite]);
    const narrows = instruction.opcode === Opcode.Srnd;
    const type = narrows ? F : this.#pick(types);
    instruction.dst = this.#place(
      instruction,
      this.#usually(narrows ? HF : type, ...types),
      machine.destinationRegion(this.#usually(1, 2, 4)),
    );
    const sources = Array.from({ length: machine.sourceCountOf(instruction) }, () => this.#source(instruction, type));
    [instruction.src0, instruction.src1 = machine.noOperand, instruction.src2 = machine.noOperand] = sources as [
      Operand,
      Operand?,
      Operand?,
    ];
    instruction.immediate = this.#value(sources.find(machine.isImmediate) ?? instruction.src0);
    instruction.immediateHigh = this.#value(sources.at(-1)!);
  }

  #register(type: DataType, byte = 0): Operand {
    return machine.general(this.#below(registers - 56), byte, type, machine.region(1, 1, 0));
  }

  #systolic(instruction: Instruction): void {
    const [sum, factor] = this.#pick([
      [D, B],
      [D, UB],
      [F, BF],
      [BF, BF],
      [F, HF],
      [F, TF32],
    ] as const);
    const precision = machine.typeSize(factor) === 1 ? this.#below(3) : 0;
    instruction.subfunction = machine.dpasShape(8, 1 + this.#below(8), precision, precision);
    [instruction.dst, instruction.src0] = [this.#register(sum), this.#register(sum)];
    [instruction.src1, instruction.src2] = [this.#register(factor), this.#register(factor, this.#usually(0, 32))];
  }

  #send(instruction: Instruction): void {
    const { Ugm, Slm, Tgm, Sampler, Urb, RenderCache, DataCache0, DataCache1, ConstantCache } = machine.SharedFunction;
    const { keepsOffset, bindlessSurfaceOffset } = device.layout().send;
    instruction.subfunction = this.#pick([
      Ugm,
      Slm,
      Tgm,
      Sampler,
      Urb,
      RenderCache,
      DataCache0,
      DataCache1,
      ConstantCache,
    ]);
    [instruction.dst, instruction.src0, instruction.src1] = [
      this.#register(UB),
      this.#register(UB),
      this.#register(UB),
    ];
    instruction.descriptor = this.#random.nextInt();
    instruction.extendedDescriptor = this.#random.nextInt() << 12;
    instruction.src1Length = this.#below(32);
    if (device.hasFusedUnits) instruction.options |= this.#usually(InstructionOption.None, InstructionOption.Serialize);
    if (device.scalarRegisterBytes > 0 && this.#below(3) === 0) {
      instruction.src0 = machine.architecture(
        machine.ArchitectureRegister.Scalar,
        this.#below(8) * 2,
        UB,
        machine.scalarRegion,
      );
      [instruction.src1, instruction.src1Length] = [machine.noOperand, 0];
      return;
    }
    if (this.#below(3) > 0) return;
    instruction.options |=
      InstructionOption.ExtendedDescriptorInRegister |
      this.#usually(InstructionOption.None, InstructionOption.DescriptorInRegister);
    if (bindlessSurfaceOffset.width === 0) instruction.src1Length = 0;
    else if (instruction.subfunction !== Ugm || !keepsOffset)
      instruction.options |= InstructionOption.BindlessSurfaceOffset;
    instruction.extendedDescriptor = (keepsOffset ? this.#random.nextInt() << 19 : 0) | this.#below(8);
  }

  #branch(instruction: Instruction): void {
    const { opcode } = instruction;
    if (machine.hasTrait(opcode, OpcodeTrait.Destination)) instruction.dst = this.#register(D, this.#below(8) * 8);
    if (opcode === Opcode.Ret || (machine.hasTrait(opcode, OpcodeTrait.RegisterTarget) && this.#below(3) === 0))
      instruction.src0 = this.#register(D, this.#below(8) * 8);
    instruction.options |= this.#usually(InstructionOption.None, InstructionOption.BranchControl);
  }

  #predicate(): machine.Predicate {
    const { Any, AnyVertical, All32 } = machine.Predicate;
    return device.hasPredicateGroups ? this.#random.nextInt(AnyVertical, All32) : Any + this.#below(2);
  }

  #waits(instruction: Instruction): void {
    const pipe = this.#usually(
      undefined,
      Pipe.Inferred,
      Pipe.All,
      Pipe.Integer,
      Pipe.Float,
      Pipe.Long,
      Pipe.Math,
      Pipe.Scalar,
    );
    const tokenUse = machine.isOutOfOrder(instruction, device)
      ? TokenUse.Set
      : this.#pick([TokenUse.None, TokenUse.WaitForSources, TokenUse.WaitForDestination]);
    if (!machine.canCarry(device, instruction, pipe, tokenUse)) return;
    Object.assign(instruction, { tokenUse, token: this.#below(device.tokenCounts.at(-1)!) });
    if (pipe !== undefined) Object.assign(instruction, { pipe, distance: 1 + this.#below(device.maxDistance) });
  }

  /** A branch goes to instruction 0. */
  draw(opcode: Opcode): Instruction {
    const instruction = this.#draw(opcode);
    if (device.hasSoftwareScoreboard) this.#waits(instruction);
    return device.hasAlign16Ternary ? adaptToGen9(instruction, (values) => this.#pick(values)) : instruction;
  }

  #draw(opcode: Opcode): Instruction {
    const instruction = new machine.Instruction();
    const format = machine.formatOf(opcode);
    instruction.opcode = opcode;
    if (format === Format.Bare) return instruction;
    instruction.options =
      this.#pick([0, InstructionOption.NoMask]) | this.#usually(InstructionOption.None, InstructionOption.Breakpoint);
    if (format === Format.Sync) {
      instruction.subfunction = this.#pick([0, 2, 3, 12, 13, 14, 15]);
      instruction.src0 = this.#pick([machine.noOperand, machine.immediate(UD)]);
      instruction.immediate = 1 + this.#below(5000);
      return instruction;
    }
    instruction.lanes = this.#usually(this.#pick([1, ...device.simdWidths]), 2, 4, 8);
    instruction.firstLane = this.#usually(0, 4, 8, 16, 24, 28);
    instruction.predicate = this.#usually<number>(0, 1, 1, this.#predicate(), this.#predicate());
    instruction.flag = this.#usually(0, 1, 2, 3, 4, 5, 6, 7);
    instruction.options |= this.#usually(InstructionOption.None, InstructionOption.InvertPredicate);
    if (format === Format.Send) this.#send(instruction);
    else if (format === Format.Branch) this.#branch(instruction);
    else if (format === Format.Systolic) this.#systolic(instruction);
    else this.#arithmetic(instruction, format);
    return instruction;
  }
}
