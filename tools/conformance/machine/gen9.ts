/** What the checks of encoding need to know about Gen9 alone. */
import * as machine from "@spv2gen/machine";
import { DataType, Format, type Instruction, InstructionOption, Opcode, type Operand } from "@spv2gen/machine";

/** Bits of a full instruction's four words that IGC's own encoder and `iga64` fill differently, and neither prints. */
const sourceRegion = 0x01ff0000;
const unprintedBits: Partial<Record<Opcode, readonly number[]>> = {
  [Opcode.While]: [0x10000000, 0, 0, 0],
  [Opcode.Call]: [0, 0, sourceRegion, 0],
  [Opcode.Ret]: [0, 0, sourceRegion, 0],
};

/** A copy of Gen9 code without those bits. */
export function withoutUnprintedBits(instructions: readonly Instruction[], code: Uint8Array): Uint8Array {
  const copy = Buffer.from(code);
  let offset = 0;
  for (const instruction of instructions) {
    for (const [word, bits] of (unprintedBits[instruction.opcode] ?? []).entries())
      copy.writeInt32LE(copy.readInt32LE(offset + word * 4) & ~bits, offset + word * 4);
    offset += machine.sizeOf(instruction);
  }
  return copy;
}

type Pick = <Value>(values: readonly Value[]) => Value;

const { UB, UW, UD, B, W, D, HF, F, DF, UQ, VF } = DataType;
const { AccumulatorWrite, Atomic, Switch, NoDependencyCheck, NoDependencyClear, NoSourceDependency } =
  InstructionOption;
const positions = ["dst", "src0", "src1", "src2"] as const;

const inLowRegisters = (operand: Operand): Operand =>
  machine.isGeneral(operand)
    ? machine.withPlace(operand, machine.registerOf(operand) & 127, machine.byteOf(operand))
    : operand;

function adaptSend(send: Instruction, pick: Pick): void {
  const { Null, Sampler, Urb, RenderCache, DataCache0, DataCache1, DataCache2, ThreadSpawner } = machine.SharedFunction;
  const inRegister = send.options & InstructionOption.ExtendedDescriptorInRegister;
  // `iga64` stores no unit beside an extended descriptor that is in a register.
  send.subfunction = inRegister
    ? Null
    : pick([Sampler, Urb, RenderCache, DataCache0, DataCache1, DataCache2, ThreadSpawner]);
  send.options &= ~InstructionOption.BindlessSurfaceOffset;
  send.options |= pick([0, 0, NoSourceDependency, InstructionOption.SplitSend, InstructionOption.EndOfThread]);
  send.descriptor &= send.options & InstructionOption.EndOfThread ? 0x7e0fffff : 0x7fffffff;
  send.extendedDescriptor &= inRegister ? machine.addressDwordMask : ~0xffff;
  send.src1 = pick([send.src1, machine.noOperand]);
  send.src1Length = inRegister || machine.isNull(send.src1) ? 0 : send.src1Length & 15;
  send.dst = machine.withType(send.dst, pick([UB, UD, W, F, HF]));
  send.src0 = machine.withType(send.src0, pick([UB, UD, UQ, HF]));
}

/** Regions as IGC writes them, which are the ones that compact. */
function withFullRows(source: Operand, lanes: number): Operand {
  if (machine.isImmediate(source) || lanes === 1 || machine.linearStrideOf(source, lanes) !== 1) return source;
  const width = Math.min(lanes, 16, 32 / machine.typeSize(machine.typeOf(source)));
  return machine.withRegion(source, machine.region(width, width, 1));
}

function adaptArithmetic(instruction: Instruction, pick: Pick): void {
  const { opcode, lanes } = instruction;
  const retype = (dst: DataType, source: DataType): void => {
    for (const position of positions.slice(0, 1 + machine.sourceCountOf(instruction)))
      instruction[position] = machine.withType(instruction[position], position === "dst" ? dst : source);
  };
  instruction.options |= pick([0, 0, 0, 0, AccumulatorWrite, NoDependencyCheck, NoDependencyClear]);
  if (machine.hasTrait(opcode, machine.OpcodeTrait.WritesAccumulator)) instruction.options |= AccumulatorWrite;
  if (opcode === Opcode.Math && !machine.isMathMacro(instruction) && pick([true, false])) {
    instruction.subfunction = pick([9, 10, 11, 12, 13]);
    instruction.src1 = instruction.src0;
  }
  if (opcode === Opcode.Sad2 || opcode === Opcode.Sada2) retype(pick([W, UW]), pick([B, UB]));
  if (opcode === Opcode.Csel || (opcode >= Opcode.Line && opcode <= Opcode.Dph)) retype(F, F);
  if (opcode === Opcode.Mad)
    retype(
      ...pick<[DataType, DataType]>([
        [F, F],
        [DF, DF],
        [HF, HF],
        [F, HF],
      ]),
    );
  if (opcode === Opcode.Mad && machine.typeOf(instruction.dst) !== DF)
    instruction.src1 = machine.withType(instruction.src1, pick([F, HF]));
  if (opcode === Opcode.Line || opcode === Opcode.Pln)
    instruction.src0 = machine.withRegion(instruction.src0, machine.scalarRegion);
  if (opcode === Opcode.Mov && machine.isImmediate(instruction.src0) && pick([true, false, false]))
    instruction.src0 = machine.immediate(VF);
  if (opcode === Opcode.Movi)
    instruction.src0 = machine.indirect(
      pick([0, 8]),
      pick([-512, 0, 508]),
      D,
      machine.region(machine.perRowAddress, 1, 0),
    );
  if (opcode === Opcode.Smov) {
    instruction.dst = machine.indirect(
      pick([0, 5]),
      pick([-512, 0, 508]),
      machine.typeOf(instruction.dst),
      machine.destinationRegion(1),
    );
    instruction.src1 = machine.immediate(UD);
  }
  if (pick([true, true, false]))
    for (const position of ["src0", "src1"] as const)
      instruction[position] = withFullRows(instruction[position], lanes);
}

/** Turns an instruction that was drawn for later generations into one that may well be Gen9's. */
export function adaptToGen9(instruction: Instruction, pick: Pick): Instruction {
  const format = machine.formatOf(instruction.opcode);
  for (const position of positions) instruction[position] = inLowRegisters(instruction[position]);
  if (format === Format.Bare) return instruction;
  instruction.options |= pick([0, 0, 0, 0, 0, Switch, Atomic]);
  if (format === Format.Sync) {
    instruction.src0 = machine.architecture(
      machine.ArchitectureRegister.Notification,
      pick([0, 4, 8]),
      UD,
      machine.scalarRegion,
    );
    return instruction;
  }
  instruction.flag &= 3;
  if (instruction.opcode !== Opcode.Jmpi) instruction.lanes = pick([instruction.lanes, 8, 4]);
  if (instruction.predicate > machine.Predicate.Lane)
    instruction.predicate = pick([4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
  // The compacted form has no bit for M4. `iga64` compacts such an instruction all the same, and so makes it M0.
  if (instruction.firstLane === 4) instruction.firstLane = 12;
  if (format === Format.Send) adaptSend(instruction, pick);
  else if (format !== Format.Branch) adaptArithmetic(instruction, pick);
  return instruction;
}
