import { InternalError } from "@spv2gen/stage";
import type { Device } from "../device.ts";
import type { Instruction } from "../instruction.ts";
import { OpcodeTrait, hasTrait } from "../opcode-table.ts";
import { type DataType, registerOf, typeSize } from "../operand.ts";
import { printInstruction } from "../text/instruction-text.ts";
import { type Compactor, compactorOf } from "./compaction.ts";
import { jumpOriginOf } from "./dialect.ts";
import { type Field, newWords, noCode, put } from "./field.ts";
import { immediateWordOf, isShortImmediate, lowWordOf, shortImmediateBits } from "./immediates.ts";
import type { Layout } from "./layout.ts";
import { scoreboardCode } from "./scoreboard.ts";
import { type Shape, Shapes } from "./shapes.ts";

function add(words: Int32Array, field: Field, value: number): void {
  words[field.word]! |= value << field.shift;
}

/** Encodes one instruction at a time, into words of its own. */
export class Encoder {
  readonly words = newWords();
  /** Whether the last instruction was a branch with a `jip`. */
  hasTargets = false;
  readonly #device: Device;
  readonly #layout: Layout;
  readonly #compactor: Compactor;
  readonly #shapes: Shapes;

  constructor(device: Device) {
    this.#device = device;
    this.#layout = device.layout();
    this.#compactor = compactorOf(device.layout());
    this.#shapes = new Shapes(device);
  }

  /** Fills `words`: the first two if it may and can compact the instruction, and then returns true. */
  encode(instruction: Instruction, mayCompact: boolean): boolean {
    const shape = this.#shapes.of(instruction);
    const waits = this.#waitsOf(instruction, shape);
    if (shape === undefined || waits === noCode) this.fail(instruction, "cannot be encoded");
    const { words } = this;
    const { immediateType } = shape;
    let short = mayCompact ? shape.shortFields : undefined;
    words[0] = shape.full0;
    words[1] = shape.full1;
    words[2] = shape.full2;
    words[3] = shape.full3;
    let stored = 0;
    if (immediateType !== undefined) {
      const word = this.#addImmediate(instruction, immediateType);
      if (short !== undefined) stored = this.#compactor.compactImmediate(word, immediateType);
      if (stored < 0) short = undefined;
    }
    if (short !== undefined) {
      words[0] = shape.short0;
      words[1] = shape.short1;
      put(words, this.#layout.compaction.immediate, stored);
    }
    const fields = short ?? shape.fullFields;
    add(words, fields.scoreboard, waits);
    add(words, fields.dst, registerOf(instruction.dst) & shape.dstMask);
    add(words, fields.src0, registerOf(instruction.src0) & shape.src0Mask);
    add(words, fields.src1, registerOf(instruction.src1) & shape.src1Mask);
    add(words, fields.src2, registerOf(instruction.src2) & shape.src2Mask);
    this.hasTargets = shape.hasTargets;
    if (shape.hasTargets) this.#addTargets(instruction);
    return short !== undefined;
  }

  /** Whatever the value of an immediate that has a word to itself. */
  canEncode(instruction: Instruction): boolean {
    return this.#waitsOf(instruction, this.#shapes.of(instruction)) !== noCode;
  }

  #waitsOf(instruction: Instruction, shape: Shape | undefined): number {
    return shape === undefined
      ? noCode
      : scoreboardCode(instruction, shape.scoreboardClass, this.#device, this.#layout);
  }

  fail(instruction: Instruction, problem: string): never {
    const text = printInstruction(instruction, this.#device).trim().replace(/ +/g, " ");
    throw new InternalError(`${problem} for ${this.#device.name}: ${text}`);
  }

  #addImmediate(instruction: Instruction, type: DataType): number {
    if (isShortImmediate(type) && shortImmediateBits(instruction.immediate) >>> 16 !== 0)
      this.fail(instruction, `the immediate ${instruction.immediate} cannot be encoded`);
    if (typeSize(type) === 8) this.words[this.#layout.immediateHighWord] = instruction.immediateHigh;
    return (this.words[lowWordOf(type, this.#layout)] = immediateWordOf(type, instruction.immediate) | 0);
  }

  #addTargets({ opcode, jip, uip }: Instruction): void {
    this.words[this.#layout.jipWord] = jip - jumpOriginOf(opcode, this.#layout);
    if (hasTrait(opcode, OpcodeTrait.TwoTargets)) this.words[this.#layout.uipWord] = uip;
  }
}

const encoders = new Map<Device, Encoder>();

/** One for each device, so that its shapes serve every kernel. */
export function encoderOf(device: Device): Encoder {
  if (!encoders.has(device)) encoders.set(device, new Encoder(device));
  return encoders.get(device)!;
}
