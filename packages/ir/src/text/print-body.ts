import { signedValue } from "../constants.ts";
import { type Block, type Func, type Value, noValue } from "../func.ts";
import { hintsOf } from "../hints.ts";
import { immediateName } from "../immediate-names.ts";
import { Flag } from "../immediates.ts";
import { bitsFromFloat, floatFromBits } from "../meaning/floats.ts";
import { constantBits } from "../meaning/fold.ts";
import { Op } from "../op.ts";
import { immediateKindOf, opKind } from "../opcodes.ts";
import { Immediate } from "../traits.ts";
import { Type, bitsOf, isFloat, isPointer, typeName } from "../types.ts";
import { operandTypes } from "../verify/instruction.ts";
import type { PrintContext } from "./print-context.ts";
import { hasTrailingFlag, isCast, keywordFlags, mangle, spellingOf, wordsOfFlags } from "./syntax.ts";

const hex = (bits: bigint, digits: number): string => bits.toString(16).toUpperCase().padStart(digits, "0");

/** LLVM writes a float as the double of the same value, and takes a decimal only if it is exact. */
function floatText(type: Type, bits: bigint): string {
  const value = floatFromBits(type, bits);
  if (Number.isInteger(value * 1024) && Math.abs(value) < 2 ** 32)
    return Object.is(value, -0) ? "-0.0" : Number.isInteger(value) ? `${value}.0` : String(value);
  if (type === Type.F16) return `0xH${hex(bits, 4)}`;
  if (type === Type.F64) return `0x${hex(bits, 16)}`;
  if (!Number.isNaN(value)) return `0x${hex(bitsFromFloat(Type.F64, value), 16)}`;
  return `0x${hex(((bits >> 31n) << 63n) | (0x7n << 60n) | (BigInt.asUintN(31, bits) << 29n), 16)}`;
}

function constantText(func: Func, constant: Value): string {
  const type = func.type(constant);
  if (type === Type.I1) return func.immediate(constant) === 0 ? "false" : "true";
  if (isFloat(type)) return floatText(type, constantBits(func, constant));
  if (bitsOf(type) <= 32) return String(signedValue(func, constant));
  const value = BigInt.asIntN(bitsOf(type), constantBits(func, constant));
  if (!isPointer(type)) return String(value);
  return value === 0n ? "null" : `inttoptr (i64 ${value} to ${typeName(type)})`;
}

/** Values and blocks are numbered in the order of the text, so equal functions print alike whatever their ids. */
export class BodyPrinter {
  readonly #func: Func;
  readonly #context: PrintContext;
  readonly #valueNumbers: Int32Array;
  readonly #blockNumbers: Int32Array;
  /** LLVM wants a phi operand for each edge, even where two edges join the same blocks. */
  readonly #edgeCounts = new Map<number, number>();

  constructor(func: Func, context: PrintContext) {
    this.#func = func;
    this.#context = context;
    this.#valueNumbers = new Int32Array(func.valueBound).fill(-1);
    this.#blockNumbers = new Int32Array(func.blockBound).fill(-1);
    let count = 0;
    for (const parameter of func.parameters) this.#valueNumbers[parameter] = count++;
    func.blocks.forEach((block, number) => {
      this.#blockNumbers[block] = number;
      for (let value = func.first(block); value !== noValue; value = func.next(value))
        if (func.type(value) !== Type.Void) this.#valueNumbers[value] = count++;
      for (const successor of func.successors(block)) {
        const edge = this.#edge(block, successor);
        this.#edgeCounts.set(edge, (this.#edgeCounts.get(edge) ?? 0) + 1);
      }
    });
  }

  typed(value: Value): string {
    return `${typeName(this.#func.type(value))} ${this.#operand(value)}`;
  }

  writeBlocks(lines: string[]): void {
    const func = this.#func;
    for (const block of func.blocks) {
      lines.push(`b${this.#blockNumbers[block]}:`);
      for (let value = func.first(block); value !== noValue; value = func.next(value)) lines.push(this.#line(value));
    }
  }

  #edge(from: Block, to: Block): number {
    return from * this.#func.blockBound + to;
  }

  #label(block: Block): string {
    return `%b${this.#blockNumbers[block]}`;
  }

  #operand(value: Value): string {
    const func = this.#func;
    switch (func.op(value)) {
      case Op.Constant:
        return constantText(func, value);
      case Op.Undef:
        return "undef";
      case Op.GlobalAddress:
        return this.#context.symbol(this.#context.module.globals[func.immediate(value)]!);
      default:
        return `%v${this.#valueNumbers[value]}`;
    }
  }

  #line(value: Value): string {
    const func = this.#func;
    const context = this.#context;
    const op = func.op(value);
    const inKeywords = func.flags(value) & keywordFlags(op, func.type(value));
    const isInstruction = opKind(op) === "Instruction";
    const words = [isInstruction ? spellingOf(op) : "call", ...wordsOfFlags(inKeywords)];
    const rest = isInstruction ? this.#instruction(value) : this.#rowCall(value);
    if (rest !== "") words.push(rest);
    let line = `  ${func.type(value) === Type.Void ? "" : `${this.#operand(value)} = `}${words.join(" ")}`;
    const otherFlags = func.flags(value) & ~inKeywords;
    if (op === Op.Load && otherFlags === Flag.Invariant) line += `, !invariant.load ${context.node([])}`;
    else if (otherFlags !== Flag.None) line += `, !flags ${context.node(wordsOfFlags(otherFlags))}`;
    for (const attachment of context.hintsAttachment(hintsOf(func, value))) line += `, ${attachment}`;
    const source = context.module.sourceLines[func.location(value) - 1];
    return source === undefined ? line : `${line}, !line ${context.node([source.file, source.line, source.column])}`;
  }

  #typedArgs(value: Value): string[] {
    const args: string[] = [];
    for (let index = 0; index < this.#func.argCount(value); index++)
      args.push(this.typed(this.#func.arg(value, index)));
    return args;
  }

  /** What follows an instruction's keywords. */
  #instruction(value: Value): string {
    const func = this.#func;
    const op = func.op(value);
    const type = typeName(func.type(value));
    const immediate = func.immediate(value);
    if (op === Op.Phi) return `${type} ${this.#incoming(value)}`;
    const args = this.#typedArgs(value);
    const targets = (): string[] => func.successors(func.block(value)).map((block) => `label ${this.#label(block)}`);
    switch (op) {
      case Op.Ret:
        return args[0] ?? "void";
      case Op.Br:
        return [...args, ...targets()].join(", ");
      case Op.Switch: {
        const [head, ...cases] = targets().map((target, index) => `${args[index]}, ${target}`);
        return `${head} [${cases.map((text) => `\n    ${text}`).join("")}\n  ]`;
      }
      case Op.Call: {
        const callee = this.#context.module.functions[immediate]!;
        return `${type} ${this.#context.symbol(callee)}(${args.join(", ")})`;
      }
      case Op.Load:
        return `${type}, ${args[0]}, align ${immediate}`;
      case Op.Store:
        return `${args.join(", ")}, align ${immediate}`;
      case Op.Alloca:
        return `i8, ${args[0]}, align ${immediate}`;
      case Op.GetElementPtr:
        return `i8, ${args.join(", ")}`;
      case Op.ICmp:
      case Op.FCmp:
        return `${immediateName(immediateKindOf(op), immediate)} ${args[0]}, ${this.#operand(func.arg(value, 1))}`;
      case Op.Select:
      case Op.InsertElement:
      case Op.ExtractElement:
        return args.join(", ");
      default:
        if (isCast(op)) return `${args[0]} to ${type}`;
        return args.length === 2 ? `${args[0]}, ${this.#operand(func.arg(value, 1))}` : args.join(", ");
    }
  }

  #incoming(phi: Value): string {
    const func = this.#func;
    const entries: string[] = [];
    for (let index = 0; index < func.argCount(phi); index++) {
      const from = func.incomingBlock(phi, index);
      for (let edges = this.#edgeCounts.get(this.#edge(from, func.block(phi))) ?? 1; edges > 0; edges--)
        entries.push(`[ ${this.#operand(func.arg(phi, index))}, ${this.#label(from)} ]`);
    }
    return entries.join(", ");
  }

  #rowCall(value: Value): string {
    const func = this.#func;
    const op = func.op(value);
    const result = func.type(value);
    const types = operandTypes(func, value);
    const kind = immediateKindOf(op);
    const isIntrinsic = opKind(op) === "Intrinsic";
    let args = this.#typedArgs(value);
    let overloads: Type[] = [...new Set([result, ...types])].filter((type) => type !== Type.Void);
    const parts = [spellingOf(op)];
    if (isIntrinsic && kind === Immediate.Alignment) {
      overloads = op === Op.MemorySet ? types.toSpliced(1, 1) : types;
      const aligned = (index: number): string =>
        `${typeName(types[index]!)} align ${func.immediate(value)} ${this.#operand(func.arg(value, index))}`;
      args = args.map((text, index) => (isPointer(types[index]!) ? aligned(index) : text));
    } else if (kind !== Immediate.None) parts.push(immediateName(kind, func.immediate(value))!);
    const callee = `@${[...parts, ...overloads.map(mangle)].join(".")}`;
    const parameters = types.map(typeName);
    if (hasTrailingFlag(op)) {
      args.push(`i1 ${kind === Immediate.Alignment && (func.flags(value) & Flag.Volatile) !== 0}`);
      parameters.push("i1");
    }
    if (!this.#context.declarations.has(callee))
      this.#context.declarations.set(callee, `declare ${typeName(result)} ${callee}(${parameters.join(", ")})`);
    return `${typeName(result)} ${callee}(${args.join(", ")})`;
  }
}
