import { InternalError } from "@spv2gen/stage";
import type { Device } from "../device.ts";
import { Instruction, InstructionOption, compactedBytes, fullBytes } from "../instruction.ts";
import { OpcodeTrait, hasTrait } from "../opcode-table.ts";
import { Opcode } from "../opcodes.ts";
import { jumpOriginOf } from "./dialect.ts";
import { type Encoder, encoderOf } from "./encode.ts";

/** A thread starts at a multiple of this many bytes. */
export const entryAlignment = 64;

class CodeWriter {
  readonly encoder: Encoder;
  view: DataView;
  size = 0;

  constructor(device: Device, expectedBytes: number) {
    this.encoder = encoderOf(device);
    this.view = new DataView(new ArrayBuffer(expectedBytes));
  }

  /** True if it was compacted. */
  write(instruction: Instruction, mayCompact: boolean): boolean {
    if (this.size + fullBytes > this.view.byteLength) this.#grow();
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

  #grow(): void {
    const larger = new Uint8Array(2 * (this.size + fullBytes));
    larger.set(this.bytes());
    this.view = new DataView(larger.buffer);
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

/** Encodes instructions as they come, compacting all that it can and may, so that nobody need keep them. */
export class Assembler {
  count = 0;
  readonly #device: Device;
  readonly #writer: CodeWriter;
  #offsets: Int32Array;

  constructor(device: Device, expectedCount: number) {
    this.#device = device;
    this.#writer = new CodeWriter(device, expectedCount * fullBytes + entryAlignment);
    this.#offsets = new Int32Array(expectedCount + 1);
  }

  /** The next instruction starts on a 64-byte boundary, as an entry point must. */
  alignEntry(): void {
    this.#writer.padTo(entryAlignment);
    this.#offsets[this.count] = this.#writer.size;
  }

  /** True for a branch, which then needs `setTargets`. */
  add(instruction: Instruction): boolean {
    const writer = this.#writer;
    writer.write(instruction, !(instruction.options & InstructionOption.NeverCompact));
    if (++this.count === this.#offsets.length) {
      const larger = new Int32Array(2 * this.count);
      larger.set(this.#offsets);
      this.#offsets = larger;
    }
    this.#offsets[this.count] = writer.size;
    return writer.encoder.hasTargets;
  }

  /** All are indices of instructions that have been added. Branches have no compacted form, so no size changes. */
  setTargets(index: number, opcode: Opcode, jip: number, uip: number): void {
    const { jipWord, uipWord } = this.#device.layout();
    this.#patch(index, opcode, jipWord, jip);
    if (hasTrait(opcode, OpcodeTrait.TwoTargets)) this.#patch(index, opcode, uipWord, uip);
  }

  #patch(index: number, opcode: Opcode, word: number, target: number): void {
    const offsets = this.#offsets;
    if (!(target >= 0 && target <= this.count))
      throw new InternalError(`instruction ${index} of ${this.count} branches to instruction ${target}`);
    const from = opcode === Opcode.Calla ? 0 : offsets[index]! + jumpOriginOf(opcode, this.#device.layout());
    this.#writer.view.setInt32(offsets[index]! + word * 4, offsets[target]! - from, true);
  }

  finish(): Assembly {
    return { code: this.#writer.bytes(), offsets: this.#offsets.subarray(0, this.count + 1) };
  }
}

/** Lays out instructions whose `jip` and `uip` are indices into the list. The one at `alignedIndex` is an entry point. */
export function assemble(instructions: readonly Instruction[], device: Device, alignedIndex = -1): Assembly {
  const assembler = new Assembler(device, instructions.length);
  const branches: number[] = [];
  instructions.forEach((instruction, index) => {
    if (index === alignedIndex) assembler.alignEntry();
    if (assembler.add(instruction)) branches.push(index);
  });
  for (const index of branches) {
    const { opcode, jip, uip } = instructions[index]!;
    assembler.setTargets(index, opcode, jip, uip);
  }
  return assembler.finish();
}

/** Where a 32-bit immediate lies in a full instruction of one or two sources, in bytes. */
export const immediatePosition = (device: Device): number => device.layout().immediateWord * 4;
