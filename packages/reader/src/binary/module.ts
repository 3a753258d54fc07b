import {
  AddressingModel,
  type Capability,
  type Decoration,
  type ExecutionMode,
  type ExecutionModel,
  type ExtInstSet,
  MemoryModel,
  SpvOp,
  Trait,
  opcodeName,
  opcodeTable,
} from "@spv2gen/headers";
import type { Position, SourceLine } from "@spv2gen/stage";
import { type AppliedDecoration, DecorationIndex, decorationOffset, wholeId } from "./annotations.ts";
import { continuationOf } from "./continuations.ts";
import { Header, stringAt, stringEnd } from "./words.ts";

export interface SpirvFunction {
  readonly id: number;
  /** Its `OpFunction`. */
  readonly start: number;
  /** Its `OpFunctionEnd`. */
  readonly end: number;
  /** Its `OpFunctionParameter` instructions. */
  readonly parameters: readonly number[];
  /** Its blocks are `firstBlock` and those after it in the module's `labels` and `terminators`. */
  readonly firstBlock: number;
  /** 0 for a declaration. */
  readonly blockCount: number;
}

export interface EntryPoint {
  readonly instruction: number;
  readonly model: ExecutionModel;
  /** The id of its `OpFunction`. */
  readonly function: number;
  readonly name: string;
  /** The ids of the global variables that it lists. */
  readonly interface: Uint32Array;
}

export interface AppliedMode {
  readonly instruction: number;
  readonly mode: ExecutionMode;
  /** The word offset of its first parameter. */
  readonly parameters: number;
}

export interface ExtInstImport {
  readonly name: string;
  readonly set: ExtInstSet;
}

/**
 * A checked SPIR-V module: its words, and indexes into them. An instruction is the offset of its first word, so
 * operand `n` of instruction `at` is `words[at + 1 + n]`. Only `readModule` makes and fills one.
 */
export class Module {
  readonly words: Uint32Array;
  /** By id: the instruction that defines it, or 0. */
  readonly definitions: Uint32Array;
  addressingModel: AddressingModel = AddressingModel.Logical;
  memoryModel: MemoryModel = MemoryModel.Simple;
  /** What the module declares, each with the instruction that does. Implied capabilities are not added. */
  readonly capabilities: Map<Capability, number> = new Map();
  readonly extensions: Map<string, number> = new Map();
  /** By result id. */
  readonly extInstImports: Map<number, ExtInstImport> = new Map();
  readonly entryPoints: EntryPoint[] = [];
  /** By the id of an entry point's function. */
  readonly executionModes: Map<number, AppliedMode[]> = new Map();
  /** By id, in the module's order. */
  readonly functions: Map<number, SpirvFunction> = new Map();
  /** The variables outside functions. */
  readonly globalVariables: number[] = [];
  /** By block, over all functions: its `OpLabel`, and its last instruction. */
  readonly labels: number[] = [];
  readonly terminators: number[] = [];
  /** Every `OpName`, and every instruction that decorates. */
  readonly nameInstructions: number[] = [];
  readonly decorationInstructions: number[] = [];
  readonly #traits = opcodeTable().traits;
  #names: Map<number, number> | undefined;
  #decorations: DecorationIndex | undefined;

  constructor(words: Uint32Array) {
    this.words = words;
    this.definitions = new Uint32Array(this.bound);
  }

  /** As in the header: 0x10400 is 1.4. */
  get version(): number {
    return this.words[Header.Version]!;
  }

  /** Every id is below this. */
  get bound(): number {
    return this.words[Header.Bound]!;
  }

  get firstInstruction(): number {
    return Header.Length;
  }

  opcode(instruction: number): SpvOp {
    return this.words[instruction]! & 0xffff;
  }

  /** The instruction after this one, which is also where its operands end. */
  next(instruction: number): number {
    return instruction + (this.words[instruction]! >>> 16);
  }

  /** The id that an instruction defines, or 0. */
  resultId(instruction: number): number {
    const traits = this.#traits[this.opcode(instruction)] ?? 0;
    if ((traits & Trait.HasResult) === 0) return 0;
    return this.words[instruction + (traits & Trait.HasType ? 2 : 1)] ?? 0;
  }

  /** The id of the type of a defined id, or 0 if it has none, as types and labels do not. */
  typeOf(id: number): number {
    const instruction = this.definitions[id]!;
    return this.#traits[this.opcode(instruction)]! & Trait.HasType ? this.words[instruction + 1]! : 0;
  }

  /** The string operand that starts at a word offset. */
  string(offset: number): string {
    return stringAt(this.words, offset);
  }

  /** The word offset after the string operand that starts at `offset`. */
  afterString(offset: number): number {
    return stringEnd(this.words, offset, this.words.length);
  }

  /** What `OpName` calls an id. */
  name(id: number): string | undefined {
    this.#names ??= new Map(this.nameInstructions.map((at) => [this.words[at + 1]!, at + 2]));
    const offset = this.#names.get(id);
    return offset === undefined ? undefined : this.string(offset);
  }

  /** The decorations of an id and of its members, those from groups included. */
  decorations(id: number): readonly AppliedDecoration[] {
    return (this.#decorations ??= new DecorationIndex(this.words, this.decorationInstructions)).of(id);
  }

  /** The word offset of a decoration's first parameter (not 0, even if it takes none), or 0 if the id lacks it. */
  findDecoration(id: number, decoration: Decoration, member: number = wholeId): number {
    for (const applied of this.decorations(id))
      if (applied.decoration === decoration && applied.member === member) return applied.parameters;
    return 0;
  }

  /** What one of `decorationInstructions` applies; nothing if it applies a group. */
  decorationOf(instruction: number): Decoration | undefined {
    const offset = decorationOffset(this.opcode(instruction));
    return offset === 0 ? undefined : this.words[instruction + offset];
  }

  /** The members of an `OpTypeStruct`, or the constituents of a composite, with those of its continuations. */
  constituents(instruction: number): Uint32Array {
    const continuation = continuationOf(this.opcode(instruction));
    const first = instruction + (this.opcode(instruction) === SpvOp.TypeStruct ? 2 : 3);
    let end = this.next(instruction);
    const own = this.words.subarray(first, end);
    if (end >= this.words.length || this.opcode(end) !== continuation) return own;
    const ids = Array.from(own);
    for (; end < this.words.length && this.opcode(end) === continuation; end = this.next(end))
      for (let offset = end + 1; offset < this.next(end); offset++) ids.push(this.words[offset]!);
    return Uint32Array.from(ids);
  }

  /** Where an instruction is, for a diagnostic; `id` defaults to its result. This searches, so call it only to refuse. */
  position(instruction: number, id: number = this.resultId(instruction)): Position {
    const owner = [...this.functions.values()].find(({ start, end }) => start <= instruction && instruction <= end);
    const source = owner && this.#sourceLine(owner.start, instruction);
    return {
      word: instruction,
      instruction: opcodeName(this.opcode(instruction)),
      ...(id !== 0 && { id }),
      ...(owner && { function: this.#functionName(owner.id) }),
      ...(source && { source }),
    };
  }

  #functionName(id: number): string {
    return this.entryPoints.find((entry) => entry.function === id)?.name ?? this.name(id) ?? `%${id}`;
  }

  /** An `OpLine` lasts until the next one, an `OpNoLine` or the end of its block. */
  #sourceLine(start: number, instruction: number): SourceLine | undefined {
    let line = 0;
    for (let at = start; at < instruction; at = this.next(at)) {
      const opcode = this.opcode(at);
      if (opcode === SpvOp.Line) line = at;
      else if (opcode === SpvOp.NoLine || this.#traits[opcode]! & Trait.Terminator) line = 0;
    }
    const file = line === 0 ? 0 : this.definitions[this.words[line + 1]!]!;
    if (file === 0 || this.opcode(file) !== SpvOp.String) return undefined;
    return { file: this.string(file + 2), line: this.words[line + 2]!, column: this.words[line + 3]! };
  }
}
