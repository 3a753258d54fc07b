/** Mutations of a SPIR-V binary that keep its framing, so that most get past the reader. */
import { SpvOp, Trait, opcodeTable, opcodes } from "@spv2gen/headers";
import { Header, wordsOf } from "@spv2gen/reader";
import type { Dice } from "./dice.ts";

/** The opcode, then the operands. */
type Instruction = readonly number[];

const { traits, layouts } = opcodeTable();
const allOpcodes = [...opcodes().byValue.keys()];
const debugOpcodes = new Set([SpvOp.Name, SpvOp.MemberName, SpvOp.Source, SpvOp.SourceExtension, SpvOp.Capability]);
/** Opcodes and the numbers of extended instructions come in families of about this size. */
const familySize = 24;
const extInstNumber = 4;

const resultPlace = ([opcode = 0]: Instruction): number =>
  traits[opcode]! & Trait.HasResult ? (traits[opcode]! & Trait.HasType ? 2 : 1) : 0;
const typeOf = (instruction: Instruction): number => (resultPlace(instruction) === 2 ? instruction[1]! : 0);

class Mutant {
  readonly #header: number[];
  readonly #instructions: Instruction[] = [];
  readonly #dice: Dice;

  constructor(bytes: Uint8Array, dice: Dice) {
    const words = Array.from(wordsOf(bytes));
    this.#header = words.slice(0, Header.Length);
    for (let at: number = Header.Length; at < words.length; at += words[at]! >>> 16)
      this.#instructions.push([words[at]! & 0xffff, ...words.slice(at + 1, at + (words[at]! >>> 16))]);
    this.#dice = dice;
  }

  mutate(): void {
    const dice = this.#dice;
    const instructions = this.#instructions;
    let index = dice.below(instructions.length);
    while (debugOpcodes.has(instructions[index]![0]!) && !dice.oneIn(8)) index = dice.below(instructions.length);
    const changed = [...instructions[index]!];
    const result = resultPlace(changed);
    let place = 1 + dice.below(changed.length - 1);
    if (place === result) place = changed.length - 1;
    const change = dice.weighted<() => unknown>([
      [10, () => (changed[place] = this.#similarId(changed[place]!, index))],
      [5, () => (changed[place] = dice.inPlaceOf(changed[place]!))],
      [2, () => (changed[place] = dice.below(familySize))],
      [5, () => this.#changeOperation(changed)],
      [1, () => changed.splice(place, 1)],
      [1, () => changed.push(dice.oneIn(2) ? dice.below(familySize) : changed[place]!)],
      [1, () => changed.splice(place, 0, ...changed.splice(-1))],
      [
        1,
        () =>
          result > 0 &&
          result < changed.length &&
          instructions.splice(index++, 0, changed.with(result, this.#header[Header.Bound]!++)),
      ],
    ]);
    if (dice.oneIn(8)) return dice.rearrange(instructions);
    change();
    instructions[index] = changed;
  }

  /** One of the same type, or from the same opcode, or any other; mostly one that is defined earlier. */
  #similarId(id: number, user: number): number {
    const dice = this.#dice;
    const defines = (instruction: Instruction): boolean => resultPlace(instruction) > 0;
    const definition = this.#instructions.find((each) => defines(each) && each[resultPlace(each)] === id);
    if (!definition) return dice.inPlaceOf(id);
    const isAlike = dice.weighted<(other: Instruction) => boolean>([
      [4, (other) => typeOf(other) === typeOf(definition)],
      [3, (other) => other[0] === definition[0]],
      [2, (other) => resultPlace(other) === resultPlace(definition)],
      [1, () => true],
    ]);
    const visible = dice.oneIn(4) ? this.#instructions : this.#instructions.slice(0, user);
    const isOther = (other: Instruction): boolean => other !== definition && defines(other);
    const others = visible.filter((other) => isOther(other) && isAlike(other));
    const other = dice.pick(others.length > 0 ? others : this.#instructions.filter(isOther)) ?? definition;
    return other[resultPlace(other)]!;
  }

  #changeOperation(instruction: number[]): void {
    const dice = this.#dice;
    const opcode: SpvOp = instruction[0]!;
    if (opcode === SpvOp.ExtInst && !dice.oneIn(4)) {
      instruction[extInstNumber] = dice.below(8 * familySize);
      return;
    }
    const isNear = (other: number): boolean => Math.abs(other - opcode) < familySize;
    const fits = (other: number): boolean => layouts[other] === layouts[opcode];
    const isAlike = dice.pick([isNear, fits, (other: number): boolean => isNear(other) && fits(other)]);
    instruction[0] = dice.pick(allOpcodes.filter(isAlike));
  }

  bytes(): Uint8Array {
    const words = [...this.#header];
    for (const instruction of this.#instructions)
      words.push((instruction.length << 16) | instruction[0]!, ...instruction.slice(1));
    return new Uint8Array(Uint32Array.from(words).buffer);
  }
}

export function mutateSpirv(bytes: Uint8Array, dice: Dice, changes: number): Uint8Array {
  const mutant = new Mutant(bytes, dice);
  for (let change = 0; change < changes; change++) mutant.mutate();
  return mutant.bytes();
}
