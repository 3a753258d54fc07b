import { InternalError } from "@spv2gen/stage";
import type { Device } from "../device.ts";
import { Instruction, InstructionOption, compactedBytes, fullBytes } from "../instruction.ts";
import { OpcodeTrait, hasTrait } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { jumpOriginOf } from "./dialect.ts";
import { type Encoder, encoderOf } from "./encode.ts";

const entryAlignment = 64;

class CodeWriter {
  readonly encoder: Encoder;
  readonly view: DataView;
  size = 0;

  constructor(device: Device, mostBytes: number) {
    this.encoder = encoderOf(device);
    this.view = new DataView(new ArrayBuffer(mostBytes));
  }

  /** True if it was compacted. */
  write(instruction: Instruction, mayCompact: boolean): boolean {
    const { encoder, view, size } = this;
    const compacted = encoder.encode(instruction, mayCompact);
    const { words } = encoder;
    view.setInt32(size, words[0]!, true);
    view.setInt32(size + 4, words[1]!, true);
    if (!compacted) {
      view.setInt32(size + 8, words[2]!, true);
      view.setInt32(size + 12, words[3]!, true);
    }
    this.size = size + (compacted ? compactedBytes : fullBytes);
    return compacted;
  }

  padTo(alignment: number): void {
    const filler = new Instruction();
    while (this.size % alignment !== 0) {
      // `nop` has no compacted form, and `sync.nop` has. Neither counts in a distance.
      const half = this.size % fullBytes !== 0;
      filler.opcode = half ? Opcode.Sync : Opcode.Nop;
      this.write(filler, half);
    }
  }

  bytes(): Uint8Array {
    return new Uint8Array(this.view.buffer, 0, this.size);
  }
}

/** The inverse of `decode`: targets are in bytes, and an instruction is compacted if its options say so. */
export function encode(instructions: readonly Instruction[], device: Device): Uint8Array {
  const writer = new CodeWriter(device, instructions.length * fullBytes);
  for (const instruction of instructions) {
    const compacted = (instruction.options & InstructionOption.Compacted) !== 0;
    if (writer.write(instruction, compacted) !== compacted) writer.encoder.fail(instruction, "cannot be compacted");
  }
  return writer.bytes();
}

export interface Assembly {
  readonly code: Uint8Array;
  /** Where each instruction starts, and then where the last one ends. */
  readonly offsets: Int32Array;
}

/**
 * Lays out instructions whose `jip` and `uip` are indices into the list, compacting all that it can and may.
 * The instruction at `alignedIndex` starts on a 64-byte boundary, as an entry point must.
 */
export function assemble(instructions: readonly Instruction[], device: Device, alignedIndex = -1): Assembly {
  const count = instructions.length;
  const writer = new CodeWriter(device, count * fullBytes + entryAlignment);
  const offsets = new Int32Array(count + 1);
  const branches: number[] = [];
  for (let index = 0; index < count; index++) {
    const instruction = instructions[index]!;
    if (index === alignedIndex) writer.padTo(entryAlignment);
    offsets[index] = writer.size;
    writer.write(instruction, !(instruction.options & InstructionOption.NeverCompact));
    if (writer.encoder.hasTargets) branches.push(index);
  }
  offsets[count] = writer.size;

  // Branches have no compacted form, so their targets change no size.
  const patch = (index: number, word: number, target: number): void => {
    const to = offsets[target];
    if (to === undefined) throw new InternalError(`instruction ${index} of ${count} branches to instruction ${target}`);
    const { opcode } = instructions[index]!;
    const from = opcode === Opcode.Calla ? 0 : offsets[index]! + jumpOriginOf(opcode, device.layout());
    writer.view.setInt32(offsets[index]! + word * 4, to - from, true);
  };
  for (const index of branches) {
    const { opcode, jip, uip } = instructions[index]!;
    patch(index, device.layout().jipWord, jip);
    if (hasTrait(opcode, OpcodeTrait.TwoTargets)) patch(index, device.layout().uipWord, uip);
  }
  return { code: writer.bytes(), offsets };
}

/** Where a 32-bit immediate lies in a full instruction of one or two sources, in bytes. */
export const immediatePosition = (device: Device): number => device.layout().immediateWord * 4;
