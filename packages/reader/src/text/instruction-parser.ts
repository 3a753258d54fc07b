import {
  OperandKind,
  SpvOp,
  enumerants,
  extInsts,
  isEnumKind,
  isMaskKind,
  kindName,
  opcodeName,
  opcodes,
} from "@spv2gen/headers";
import { type Position, refuse } from "@spv2gen/stage";
import { refuseUnknown } from "../binary/unknown.ts";
import { stringAt, stringEnd } from "../binary/words.ts";
import { formatNumberLiteral, wordCountOf } from "./number-literals.ts";
import { type NumberType, float32 } from "./number-type.ts";
import { OperandGrammar, bitsOf, isOpenSet } from "./operand-grammar.ts";

export interface ParsedInstruction {
  readonly opcode: SpvOp;
  readonly words: Uint32Array;
  /** 0 if it has none. */
  readonly result: number;
  /** All but the result: an id as its number, anything else as its text. */
  readonly operands: readonly (number | string)[];
}

/** Splits instructions into operands. It asks only that they fit the grammar, so that invalid modules can be shown. */
export class InstructionParser {
  readonly #module: Uint32Array;
  readonly #grammar = new OperandGrammar();
  #words: Uint32Array;
  #opcode: SpvOp = SpvOp.Nop;
  #start = 0;
  #at = 0;
  #result = 0;
  #firstWordOperand = 0;

  constructor(module: Uint32Array) {
    this.#module = module;
    this.#words = module;
  }

  parse(start: number): ParsedInstruction {
    const count = this.#module[start]! >>> 16;
    const opcode: SpvOp = this.#module[start]! & 0xffff;
    const words = this.#module.subarray(start, start + count);
    this.#words = words;
    this.#opcode = opcode;
    this.#start = start;
    this.#at = 1;
    this.#result = this.#firstWordOperand = 0;
    if (count === 0) this.#fail("the instruction's word count is 0");
    if (words.length < count) this.#fail("the module ends inside the instruction");
    if (!opcodes().byValue.has(opcode)) this.#unknown(`opcode ${opcode}`);
    const grammar = this.#grammar;
    const operands: (number | string)[] = [];
    for (grammar.begin(opcode); this.#at < count;) {
      if (grammar.isComplete) this.#fail(`the instruction has ${count} words, but its operands take ${this.#at}`);
      const kind = grammar.take();
      if (kind === OperandKind.IdResult) this.#result = this.#id();
      else operands.push(this.#operand(kind));
    }
    if (grammar.required !== undefined)
      this.#fail(`the instruction ends before its ${kindName(grammar.required)} operand`);
    grammar.record(opcode, words);
    return { opcode, words, result: this.#result, operands };
  }

  #operand(kind: OperandKind): number | string {
    if (isEnumKind(kind)) return this.#enumerant(kind, this.#word());
    switch (kind) {
      case OperandKind.LiteralInteger:
        return String(this.#word());
      case OperandKind.LiteralFloat:
        return this.#number(float32);
      case OperandKind.LiteralContextDependentNumber:
        return this.#number(
          this.#grammar.literalType(this.#opcode, this.#words[1]!) ??
            this.#fail("the literal has no scalar integer or float type that is declared before it"),
        );
      case OperandKind.LiteralString:
        return this.#string();
      case OperandKind.LiteralExtInstInteger:
        return this.#extInst();
      case OperandKind.LiteralSpecConstantOpInteger: {
        const opcode = this.#word();
        if (!this.#grammar.expectOperationOperands(opcode))
          this.#fail(`${opcodeName(opcode)} cannot compute a specialization constant`);
        return opcodeName(opcode).slice("Op".length);
      }
      case OperandKind.Word:
        return this.#wordIsId() ? this.#id() : String(this.#word());
      default:
        return this.#id();
    }
  }

  /** Tells apart the revisions of SPV_INTEL_joint_matrix, which put ids and literals in different places. */
  #wordIsId(): boolean {
    if (this.#opcode === SpvOp.CooperativeMatrixPrefetchINTEL) {
      const hasCoordinates = this.#words.length > 7;
      return this.#at !== (hasCoordinates ? 6 : 4);
    }
    this.#firstWordOperand ||= this.#at;
    return this.#grammar.integerTypeOfValue(this.#words[this.#firstWordOperand]!) !== undefined;
  }

  #enumerant(kind: OperandKind, value: number): string {
    const parts = isMaskKind(kind) && value !== 0 ? bitsOf(value) : [value];
    const names = parts.map(
      (part) => enumerants(kind).byValue.get(part)?.name ?? this.#unknown(`${kindName(kind)} ${part}`),
    );
    this.#grammar.expectParameters(kind, value);
    return names.join("|");
  }

  #extInst(): string {
    const set =
      this.#grammar.importedSet(this.#words[this.#at - 1]!) ?? this.#fail("the set is not an OpExtInstImport");
    const number = this.#word();
    const name = extInsts(set).byValue.get(number)?.name;
    if (name === undefined && !isOpenSet(set)) this.#unknown(`extended instruction ${number}`);
    this.#grammar.expectExtInstOperands(set, number);
    return name ?? String(number);
  }

  #number(type: NumberType): string {
    const start = this.#at;
    this.#at += wordCountOf(type);
    if (this.#at > this.#words.length) this.#fail(`the instruction ends inside a literal of ${type.width} bits`);
    return formatNumberLiteral(this.#words.subarray(start, this.#at), type);
  }

  #string(): string {
    const start = this.#at;
    this.#at = stringEnd(this.#words, start, this.#words.length);
    if (this.#at < 0) this.#fail("a string does not end inside its instruction");
    return `"${stringAt(this.#words, start).replaceAll(/["\\]/g, "\\$&")}"`;
  }

  #id(): number {
    return this.#word() || this.#fail("0 is not an id");
  }

  #word(): number {
    return this.#words[this.#at++]!;
  }

  #position(): Position {
    return {
      word: this.#start,
      instruction: opcodeName(this.#opcode),
      ...(this.#result !== 0 && { id: this.#result }),
    };
  }

  #unknown(what: string): never {
    return refuseUnknown(this.#module, what, this.#position());
  }

  #fail(message: string): never {
    return refuse("invalid", message, this.#position());
  }
}
