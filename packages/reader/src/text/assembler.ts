import {
  OperandKind,
  SpvOp,
  Trait,
  enumerants,
  extInsts,
  isEnumKind,
  isMaskKind,
  kindName,
  opcodeName,
  opcodeTable,
  opcodes,
} from "@spv2gen/headers";
import { refuse } from "@spv2gen/stage";
import { parseNumberLiteral } from "./number-literals.ts";
import { type NumberType, float32, floatFormat, int32, uint32 } from "./number-type.ts";
import { OperandGrammar, isOpenSet } from "./operand-grammar.ts";
import type { Tokens } from "./tokens.ts";

const mostWords = 0xffff;
const longestQuotation = 60;

function quoted(token: string): string {
  if (token === "") return "the end of the text";
  return `'${token.slice(0, longestQuotation)}${token.length > longestQuotation ? "..." : ""}'`;
}

/** Turns tokens into words, an instruction at a time. Ids are numbered as they first reach the binary. */
export class Assembler {
  /** By name, with its `%`. */
  readonly ids: Map<string, number> = new Map();
  readonly #tokens: Tokens;
  readonly #grammar = new OperandGrammar();
  #words: number[] = [];
  #opcode: SpvOp | undefined;

  constructor(tokens: Tokens) {
    this.#tokens = tokens;
  }

  /** The words of the next instruction. */
  instruction(): readonly number[] {
    const tokens = this.#tokens;
    this.#words = [];
    this.#opcode = undefined;
    if (tokens.next.startsWith("!")) this.#rawInstruction();
    else if (tokens.next === "OpUnknown") this.#unknownInstruction();
    else this.#namedInstruction();
    return this.#words;
  }

  #namedInstruction(): void {
    const tokens = this.#tokens;
    const result = tokens.next.startsWith("%") ? this.#idName(tokens.take()) : undefined;
    if (result !== undefined) this.#punctuation("=");
    const name = tokens.take();
    const opcode: SpvOp =
      opcodes().byName.get(name)?.value ??
      this.#fail(
        name.startsWith("Op") ? `there is no opcode ${quoted(name)}` : `expected an opcode, not ${quoted(name)}`,
      );
    this.#opcode = opcode;
    const traits = opcodeTable().traits[opcode]!;
    if (traits & Trait.HasResult && result === undefined)
      this.#fail("the instruction needs a result id: %name = Op...");
    if (!(traits & Trait.HasResult) && result !== undefined)
      this.#fail(`the instruction has no result to give ${result}`);
    this.#words.push(0);
    this.#operands(result);
    if (this.#words.length > mostWords) this.#fail(`the instruction is longer than ${mostWords} words`);
    this.#words[0] = this.#words.length * 0x10000 + opcode;
    this.#grammar.record(opcode, this.#words);
  }

  #operands(result: string | undefined): void {
    const tokens = this.#tokens;
    const grammar = this.#grammar;
    grammar.begin(this.#opcode!);
    while (!grammar.isComplete) {
      const { required } = grammar;
      if (required === OperandKind.IdResult) {
        grammar.take();
        this.#id(result!);
      } else if (tokens.atInstructionEnd) {
        if (required === undefined) return;
        this.#fail(`expected a ${kindName(required)} operand before ${quoted(tokens.next)}`);
      } else if (tokens.next.startsWith("!")) {
        // A raw word leaves the grammar behind, but the result id still follows the type.
        this.#rawOperand(tokens.take());
        if (required === OperandKind.IdResultType) this.#id(result!);
        return this.#rawOperands();
      } else {
        this.#operand(grammar.take(), tokens.take());
      }
    }
    if (!tokens.atInstructionEnd && !tokens.next.startsWith("!"))
      this.#fail(`the instruction is complete before ${quoted(tokens.take())}`);
  }

  #operand(kind: OperandKind, token: string): void {
    if (isEnumKind(kind)) return this.#grammar.expectParameters(kind, this.#enumerant(kind, token));
    switch (kind) {
      case OperandKind.LiteralInteger:
        return this.#number(token, uint32);
      case OperandKind.LiteralFloat:
        return this.#number(token, float32);
      case OperandKind.LiteralString:
        return this.#string(token);
      case OperandKind.LiteralContextDependentNumber:
        return this.#number(
          token,
          this.#grammar.literalType(this.#opcode!, this.#words[1]!) ??
            this.#fail("the literal has no scalar integer or float type that is declared before it"),
        );
      case OperandKind.LiteralExtInstInteger:
        return this.#extInst(token);
      case OperandKind.LiteralSpecConstantOpInteger: {
        const opcode = opcodes().byName.get(`Op${token}`)?.value ?? SpvOp.Nop;
        if (!this.#grammar.expectOperationOperands(opcode))
          this.#fail(`${quoted(token)} cannot compute a specialization constant`);
        this.#words.push(opcode);
        return;
      }
      case OperandKind.Word:
        if (/^[A-Z]/.test(token)) this.#enumerant(OperandKind.MemoryAccess, token);
        else this.#rawOperand(token);
        return;
      default:
        return this.#id(this.#idName(token));
    }
  }

  #enumerant(kind: OperandKind, token: string): number {
    let value = 0;
    for (const name of isMaskKind(kind) ? token.split("|") : [token])
      value |= enumerants(kind).byName.get(name)?.value ?? this.#fail(`there is no ${kindName(kind)} ${quoted(name)}`);
    this.#words.push(value >>> 0);
    return value >>> 0;
  }

  #extInst(token: string): void {
    const set = this.#grammar.importedSet(this.#words.at(-1)!) ?? this.#fail("the set is not an OpExtInstImport");
    const known = extInsts(set).byName.get(token);
    if (known !== undefined) this.#words.push(known.value);
    else if (isOpenSet(set) && /^\d/.test(token)) this.#number(token, uint32);
    else this.#fail(`the set has no instruction ${quoted(token)}`);
    if (known !== undefined) this.#grammar.expectExtInstOperands(set, known.value);
  }

  /** `OpUnknown(opcode, word count) operands`. */
  #unknownInstruction(): void {
    const tokens = this.#tokens;
    tokens.take();
    for (const mark of "(,") {
      this.#punctuation(mark);
      this.#number(tokens.take(), { kind: "unsigned", width: 16 });
    }
    this.#punctuation(")");
    const [opcode, count] = this.#words as [number, number];
    this.#words = [count * 0x10000 + opcode];
    this.#rawOperands();
    if (this.#words.length !== count) this.#fail(`the instruction has ${this.#words.length} words, not ${count}`);
  }

  #rawInstruction(): void {
    this.#rawOperand(this.#tokens.take());
    this.#rawOperands();
  }

  #rawOperands(): void {
    while (!this.#tokens.atInstructionEnd) this.#rawOperand(this.#tokens.take());
  }

  /** An operand whose own spelling says what it is. */
  #rawOperand(token: string): void {
    if (token.startsWith("!")) this.#number(token.slice(1), uint32);
    else if (token.startsWith("%")) this.#id(this.#idName(token));
    else if (token.startsWith('"')) this.#string(token);
    else this.#number(token, token.includes(".") ? float32 : token.startsWith("-") ? int32 : uint32);
  }

  #idName(token: string): string {
    if (!token.startsWith("%")) this.#fail(`expected an id, which starts with %, not ${quoted(token)}`);
    if (!/^%[\w\u0080-\uffff]+$/.test(token)) this.#fail(`${quoted(token)} is not an id: use letters, digits and _`);
    return token;
  }

  #id(name: string): void {
    let id = this.ids.get(name);
    if (id === undefined) this.ids.set(name, (id = this.ids.size + 1));
    this.#words.push(id);
  }

  #number(token: string, type: NumberType): void {
    const words = parseNumberLiteral(token, type);
    if (words === undefined) {
      const typeName = type.kind === "float" ? floatFormat(type)!.name : `${type.width}-bit ${type.kind} integer`;
      this.#fail(`${quoted(token)} is not a valid ${typeName}`);
    }
    this.#words.push(...words);
  }

  #string(token: string): void {
    if (token.length < 2 || !token.startsWith('"') || !token.endsWith('"'))
      this.#fail(`expected a string in quotes, not ${quoted(token)}`);
    if (token.includes("\ufffd")) this.#fail("the string is not valid UTF-8; save the file as UTF-8");
    if (token.includes("\0")) this.#fail("a string cannot hold a zero byte");
    const bytes = new TextEncoder().encode(token.slice(1, -1).replaceAll(/\\(.)/gs, "$1"));
    const packed = new Uint32Array((bytes.length >>> 2) + 1);
    new Uint8Array(packed.buffer).set(bytes);
    for (const word of packed) this.#words.push(word);
  }

  #punctuation(mark: string): void {
    const token = this.#tokens.take();
    if (token !== mark) this.#fail(`expected '${mark}', not ${quoted(token)}`);
  }

  #fail(message: string): never {
    const instruction = this.#opcode === undefined ? {} : { instruction: opcodeName(this.#opcode) };
    return refuse("invalid", message, { ...this.#tokens.position(), ...instruction });
  }
}
