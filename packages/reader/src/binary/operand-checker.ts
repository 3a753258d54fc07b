import {
  ExtInstSet,
  OperandKind,
  Quantifier,
  SpvOp,
  Trait,
  enumerantLayout,
  extInstLayout,
  isEnumKind,
  isIgnorableSet,
  isMaskKind,
  kindName,
  opcodeName,
  opcodeTable,
} from "@spv2gen/headers";
import { refuse } from "@spv2gen/stage";
import type { Module } from "./module.ts";
import { refuseUnknown } from "./unknown.ts";
import { stringEnd } from "./words.ts";

/** Checks instructions against the grammar's layouts, one at a time and in order, and records what they define. */
export class OperandChecker {
  /** Pairs of an instruction and an id that it uses, for the uses that cannot be judged until the module is read. */
  readonly deferredUses: number[] = [];
  /** Definitions in this range of words belong to functions that have ended. */
  endedFunctionsStart = 0;
  endedFunctionsEnd = 0;
  readonly #module: Module;
  readonly #words: Uint32Array;
  readonly #definitions: Uint32Array;
  readonly #traits = opcodeTable().traits;
  readonly #layouts = opcodeTable().layouts;
  readonly #operands = opcodeTable().operands;
  #instruction = 0;
  #end = 0;

  constructor(module: Module) {
    this.#module = module;
    this.#words = module.words;
    this.#definitions = module.definitions;
  }

  check(instruction: number, opcode: SpvOp, end: number): void {
    this.#instruction = instruction;
    this.#end = end;
    const traits = this.#traits[opcode]!;
    const resultWords = (traits & Trait.HasType ? 1 : 0) + (traits & Trait.HasResult ? 1 : 0);
    const first = instruction + 1 + resultWords;
    if (first > end) this.#fail("the instruction ends before its result id", 0);
    if (traits & Trait.HasType) this.#checkResultType(this.#words[instruction + 1]!);
    const last = this.#walk(this.#layouts[opcode]! + resultWords, first);
    if (last < end)
      this.#fail(`the instruction has ${end - instruction} words, but its operands take ${last - instruction}`);
    // After the operands, so that a use of its own result counts as a use before the definition.
    if (traits & Trait.HasResult) this.#define(this.#words[first - 1]!);
  }

  /** Checks the operands of a layout from word `at`, and returns where they end. */
  #walk(layout: number, at: number): number {
    const words = this.#words;
    const end = this.#end;
    for (;;) {
      const code = this.#operands[layout]!;
      const kind: OperandKind = code & Quantifier.KindMask;
      if (kind === OperandKind.End) return at;
      if (at >= end) {
        if (code === (kind as number)) this.#fail(`the instruction ends before its ${kindName(kind)} operand`);
        return at;
      }
      if (kind === OperandKind.IdRef) this.#use(words[at++]!);
      else if (kind === OperandKind.LiteralInteger) at++;
      else if (kind === OperandKind.LiteralExtInstInteger) return this.#extInst(at);
      else at = isEnumKind(kind) ? this.#enumOperand(kind, at) : this.#rareOperand(kind, at);
      if ((code & Quantifier.Repeated) === 0) layout++;
    }
  }

  #rareOperand(kind: OperandKind, at: number): number {
    const words = this.#words;
    switch (kind) {
      case OperandKind.IdScope:
      case OperandKind.IdMemorySemantics:
        this.#use(words[at]!);
        return at + 1;
      case OperandKind.LiteralString: {
        const after = stringEnd(words, at, this.#end);
        return after < 0 ? this.#fail("a string does not end inside its instruction") : after;
      }
      case OperandKind.LiteralContextDependentNumber:
        return this.#take(at, this.#literalWords(words[this.#instruction + 1]!, true));
      case OperandKind.LiteralSpecConstantOpInteger:
        return this.#specConstantOp(at);
      case OperandKind.PairLiteralIntegerIdRef: {
        const after = this.#take(at, this.#literalWords(this.#selectorType(), false) + 1);
        this.#use(words[after - 1]!);
        return after;
      }
      case OperandKind.PairIdRefLiteralInteger:
      case OperandKind.PairIdRefIdRef:
        this.#take(at, 2);
        this.#use(words[at]!);
        if (kind === OperandKind.PairIdRefIdRef) this.#use(words[at + 1]!);
        return at + 2;
      default:
        return at + 1;
    }
  }

  #enumOperand(kind: OperandKind, at: number): number {
    const value = this.#words[at++]!;
    if (!isMaskKind(kind)) return this.#parameters(kind, value, at);
    for (let bits = value | 0; bits !== 0; bits &= bits - 1) at = this.#parameters(kind, (bits & -bits) >>> 0, at);
    return at;
  }

  #parameters(kind: OperandKind, value: number, at: number): number {
    const layout = enumerantLayout(kind, value) ?? this.#unknown(`${kindName(kind)} ${value}`);
    return layout === 0 ? at : this.#walk(layout, at);
  }

  #extInst(at: number): number {
    const id = this.#words[at - 1]!;
    const { name, set } = this.#module.extInstImports.get(id) ?? this.#fail("the set is not an OpExtInstImport", id);
    // Producers of debug information stray from its grammar, which is no reason to refuse the code.
    if (isIgnorableSet(set) || set === ExtInstSet.Unknown) return this.#end;
    const number = this.#words[at]!;
    return this.#walk(extInstLayout(set, number) ?? this.#unknown(`${name} instruction ${number}`), at + 1);
  }

  #specConstantOp(at: number): number {
    const opcode: SpvOp = this.#words[at]!;
    if (this.#traits[opcode] !== (Trait.HasType | Trait.HasResult | Trait.InBlock))
      this.#fail(`${opcodeName(opcode)} cannot compute a specialization constant`);
    return this.#walk(this.#layouts[opcode]! + 2, at + 1);
  }

  #selectorType(): number {
    const selector = this.#words[this.#instruction + 1]!;
    if (this.#definitions[selector] === 0) this.#fail("the selector is used before its definition", selector);
    return this.#module.typeOf(selector);
  }

  #literalWords(type: number, mayBeFloat: boolean): number {
    const definition = this.#definitions[type]!;
    const opcode = this.#module.opcode(definition);
    if (opcode !== SpvOp.TypeInt && !(mayBeFloat && opcode === SpvOp.TypeFloat))
      this.#fail(`a literal needs ${mayBeFloat ? "an integer or float" : "an integer"} type`, type);
    return Math.ceil(this.#words[definition + 2]! / 32);
  }

  #take(at: number, count: number): number {
    if (at + count > this.#end) this.#fail(`the instruction ends inside an operand of ${count} words`);
    return at + count;
  }

  #use(id: number): void {
    if (id >= this.#definitions.length) this.#failOutOfBound(id);
    const definition = this.#definitions[id]!;
    if (definition === 0 || (definition < this.endedFunctionsEnd && definition >= this.endedFunctionsStart))
      this.deferredUses.push(this.#instruction, id);
  }

  #checkResultType(id: number): void {
    if (id >= this.#definitions.length) this.#failOutOfBound(id);
    const definition = this.#definitions[id]!;
    if (definition === 0) this.#fail("the result type is not defined before its use", id);
    if ((this.#traits[this.#words[definition]! & 0xffff]! & Trait.DeclaresType) === 0)
      this.#fail("the result type is not a type", id);
  }

  #define(id: number): void {
    if (id === 0) this.#fail("0 is not an id");
    if (id >= this.#definitions.length) this.#failOutOfBound(id);
    if (this.#definitions[id] !== 0) this.#fail(`the id is already defined at word ${this.#definitions[id]}`, id);
    this.#definitions[id] = this.#instruction;
  }

  #failOutOfBound(id: number): never {
    return this.#fail(`the id is not below the module's bound of ${this.#definitions.length}`, id);
  }

  #unknown(what: string): never {
    return refuseUnknown(this.#words, what, this.#module.position(this.#instruction));
  }

  #fail(message: string, id?: number): never {
    return refuse("invalid", message, this.#module.position(this.#instruction, id));
  }
}
