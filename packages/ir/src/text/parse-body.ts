import { Builder } from "../builder.ts";
import { signedValue } from "../constants.ts";
import { type Block, type Func, type Value, noBlock, noValue } from "../func.ts";
import { addHints } from "../hints.ts";
import { immediateNamed } from "../immediate-names.ts";
import { Flag } from "../immediates.ts";
import { Op } from "../op.ts";
import { hasTrait, immediateKindOf, opCount, opKind } from "../opcodes.ts";
import { signatureFor } from "../signature.ts";
import { Immediate, Trait } from "../traits.ts";
import { Type, elementType, isInteger, isPointer, isVector, lengthOf, withElement } from "../types.ts";
import { type ParseContext, parseValueAttributes } from "./parse-context.ts";
import { arrayOf, stepInto } from "./parse-globals.ts";
import { naturalAlignment, parseType } from "./parse-types.ts";
import type { Scope } from "./parse-values.ts";
import { type Scanner, unquote } from "./scanner.ts";
import { fastMathFlags, flagWords, hasTrailingFlag, isCast, isReservedName, spellingOf } from "./syntax.ts";
import { listOf } from "@spv2gen/stage";

/** Promises that the IR has no use for. Dropping one is always right. */
const ignoredWords = new Set(["exact", "disjoint", "nneg", "nusw", "samesign", "spir_func", "fastcc", "ccc"]);
const tailWords = new Set(["tail", "notail"]);
const otherInstructions = /^(atomicrmw|cmpxchg|fence|(extract|insert)value|invoke|indirectbr|callbr|va_arg|resume)$/;
let opsBySpelling: Map<string, Op> | undefined;

function opSpelled(spelling: string): Op | undefined {
  // The operations up to `GlobalAddress` are no instructions.
  opsBySpelling ??= new Map(listOf(opCount, (op: Op) => [spellingOf(op), op] as const).slice(Op.GlobalAddress + 1));
  return opsBySpelling.get(spelling);
}

/** Parses the blocks between a function's braces. */
export class BodyParser {
  /** Where in the text each instruction is. */
  readonly offsets: Map<Value, number> = new Map();
  readonly #context: ParseContext;
  readonly #scanner: Scanner;
  readonly #scope: Scope;
  readonly #func: Func;
  readonly #builder: Builder;
  /** Those of the instruction being parsed. */
  #flags = 0;

  constructor(context: ParseContext, func: Func, scope: Scope) {
    this.#context = context;
    this.#scanner = context.scanner;
    this.#scope = scope;
    this.#func = func;
    this.#builder = new Builder(func);
  }

  parse(): void {
    const scanner = this.#scanner;
    const builder = this.#builder;
    scanner.expect("{");
    do {
      const { token, start } = scanner;
      const label = token.length > 1 && token.endsWith(":") ? unquote(scanner.next().slice(0, -1)) : undefined;
      builder.atEndOf(this.#scope.defineBlock(label, start));
      while (builder.block !== noBlock) this.#statement();
    } while (!scanner.accept("}"));
    this.#scope.finish();
  }

  #statement(): void {
    const scanner = this.#scanner;
    const func = this.#func;
    const builder = this.#builder;
    const { start, token } = scanner;
    if (token === "}" || token.endsWith(":")) scanner.fail("the block before this has no terminator");
    const name = token.startsWith("%") ? scanner.name("%") : undefined;
    if (name !== undefined) scanner.expect("=");
    const firstNew = func.valueBound;
    const value = this.#instruction();
    for (let made = firstNew; made < func.valueBound; made++) this.offsets.set(made as Value, start);
    this.#trailer(value);
    if (value !== noValue && func.type(value) !== Type.Void) this.#scope.defineValue(name, value, start);
    else if (name !== undefined) scanner.fail("this instruction has no result to name", start);
    if (hasTrait(func.op(value), Trait.Terminator)) builder.block = noBlock;
  }

  /** The alignment and the metadata that end an instruction. */
  #trailer(value: Value): void {
    const scanner = this.#scanner;
    const func = this.#func;
    while (/^#\d+$/.test(scanner.token)) scanner.next();
    while (scanner.accept(",")) {
      if (immediateKindOf(func.op(value)) === Immediate.Alignment && scanner.accept("align")) {
        func.setImmediate(value, scanner.count());
        continue;
      }
      const { start } = scanner;
      const key = value === noValue ? void scanner.name("!") : scanner.name("!");
      if (key === "line") func.setLocation(value, this.#context.location());
      else if (key === "hints") addHints(func, value, this.#context.hints());
      else if (key !== "flags") this.#context.skipMetadata();
      else
        for (const word of this.#context.strings())
          this.#flags |= Object.hasOwn(flagWords, word) ? flagWords[word]! : scanner.fail(`${word} is no flag`, start);
      if (key === "invariant.load") this.#flags |= Flag.Invariant;
    }
    if (value !== noValue) func.setFlags(value, this.#flags);
  }

  #keywords(): void {
    const scanner = this.#scanner;
    for (this.#flags = 0; ; scanner.next()) {
      if (Object.hasOwn(flagWords, scanner.token)) this.#flags |= flagWords[scanner.token]!;
      else if (scanner.token === "fast") this.#flags |= fastMathFlags;
      else if (scanner.token === "atomic") scanner.unsupported("an atomic load or store");
      else if (!ignoredWords.has(scanner.token)) return;
    }
  }

  #typedValues(count: number): Value[] {
    return listOf(count, (index) => {
      if (index > 0) this.#scanner.expect(",");
      return this.#scope.typedValue();
    });
  }

  /** Takes a comma if an operand follows it. */
  #hasMoreOperands(): boolean {
    const scanner = this.#scanner;
    const { start } = scanner;
    if (!scanner.accept(",")) return false;
    if (!/^(!|align$)/.test(scanner.token)) return true;
    scanner.seek(start);
    return false;
  }

  #target(): Block {
    this.#scanner.expect(",");
    this.#scanner.expect("label");
    return this.#scope.block();
  }

  #instruction(): Value {
    const scanner = this.#scanner;
    const scope = this.#scope;
    const builder = this.#builder;
    const func = this.#func;
    scanner.skipAny(tailWords);
    const { token } = scanner;
    const op = opSpelled(token);
    if (otherInstructions.test(token)) scanner.unsupported(token);
    if (token !== "shufflevector" && (op === undefined || opKind(op) !== "Instruction"))
      scanner.expected("an instruction");
    scanner.next();
    this.#keywords();
    switch (op) {
      case undefined:
        return this.#shuffle();
      case Op.Ret:
      case Op.Br:
      case Op.Switch:
      case Op.Unreachable:
        this.#terminator(op);
        return func.last(builder.block);
      case Op.Phi:
        return this.#phi();
      case Op.Call:
        return this.#call();
      case Op.Alloca:
        return this.#alloca();
      case Op.GetElementPtr:
        return this.#getElementPtr();
      case Op.Load: {
        const type = parseType(scanner);
        scanner.expect(",");
        return builder.load(type, scope.typedValue(), naturalAlignment(type));
      }
      case Op.Store: {
        const args = this.#typedValues(2);
        return builder.emitList(op, Type.Void, args, naturalAlignment(func.type(args[0]!)));
      }
      case Op.Select:
      case Op.InsertElement: {
        const args = this.#typedValues(3);
        return builder.emitList(op, func.type(args[op === Op.Select ? 1 : 0]!), args);
      }
      case Op.ExtractElement: {
        const args = this.#typedValues(2);
        return builder.emitList(op, elementType(func.type(args[0]!)), args);
      }
      default:
        return this.#arithmetic(op);
    }
  }

  /** Comparisons, casts, and operations whose operands share one type. */
  #arithmetic(op: Op): Value {
    const scanner = this.#scanner;
    const compares = op === Op.ICmp || op === Op.FCmp;
    const predicate = compares
      ? (immediateNamed(immediateKindOf(op), scanner.token) ?? scanner.expected("a predicate"))
      : 0;
    if (compares) scanner.next();
    let type = parseType(scanner);
    const args = [this.#scope.value(type)];
    if (isCast(op)) {
      scanner.expect("to");
      type = parseType(scanner);
    } else if (signatureFor(op, 0)!.operands.length === 2) {
      scanner.expect(",");
      args.push(this.#scope.value(type));
    }
    return this.#builder.emitList(op, compares ? withElement(type, Type.I1) : type, args, predicate);
  }

  #terminator(op: Op): void {
    const scanner = this.#scanner;
    const scope = this.#scope;
    const builder = this.#builder;
    if (op === Op.Unreachable) builder.emit(op, Type.Void);
    else if (op === Op.Ret) builder.ret(scanner.accept("void") ? noValue : scope.typedValue());
    else if (op === Op.Br && scanner.accept("label")) builder.jump(scope.block());
    else if (op === Op.Br) builder.branch(scope.typedValue(), this.#target(), this.#target());
    else {
      const selector = scope.typedValue();
      const otherwise = this.#target();
      const cases: Value[] = [];
      const targets: Block[] = [];
      for (scanner.expect("["); !scanner.accept("]"); targets.push(this.#target())) cases.push(scope.typedValue());
      builder.switch(selector, otherwise, cases, targets);
    }
  }

  #phi(): Value {
    const scanner = this.#scanner;
    const type = parseType(scanner);
    const phi = this.#builder.emit(Op.Phi, type);
    const given = new Map<Block, Value>();
    for (let more = scanner.token === "["; more; more = this.#hasMoreOperands()) {
      const { start } = scanner;
      scanner.expect("[");
      const value = this.#scope.value(type);
      scanner.expect(",");
      const block = this.#scope.block();
      scanner.expect("]");
      const earlier = given.get(block);
      if (earlier === undefined) this.#func.addIncoming(phi, value, block);
      else if (!this.#isSame(earlier, value)) scanner.fail("two different values come from one block", start);
      given.set(block, value);
    }
    return phi;
  }

  /** Each mention of a vector or address constant makes an instruction of its own. */
  #isSame(a: Value, b: Value): boolean {
    const func = this.#func;
    if (a === b) return true;
    const isMention =
      func.op(a) === func.op(b) && func.block(a) === func.block(b) && !this.offsets.has(a) && !this.offsets.has(b);
    if (!isMention || func.argCount(a) === 0) return false;
    for (let index = 0; index < func.argCount(a); index++)
      if (!this.#isSame(func.arg(a, index), func.arg(b, index))) return false;
    return true;
  }

  #alloca(): Value {
    const builder = this.#builder;
    const func = this.#func;
    const { bytes, alignment } = this.#context.layouts.parse();
    let size = this.#hasMoreOperands() ? this.#scope.typedValue() : builder.integer(Type.I32, 1);
    if (bytes !== 1) size = this.#scaled(size, func.type(size), bytes);
    return builder.emit(Op.Alloca, Type.PrivatePointer, size, noValue, noValue, alignment);
  }

  #scaled(index: Value, type: Type, stride: number): Value {
    const builder = this.#builder;
    if (!isInteger(this.#func.type(index))) this.#scanner.fail("an index must be an integer");
    if (this.#func.isConstant(index)) return builder.integer(type, signedValue(this.#func, index) * stride);
    return builder.binary(Op.Mul, builder.resize(type, index, true), builder.integer(type, stride));
  }

  #getElementPtr(): Value {
    const scanner = this.#scanner;
    const builder = this.#builder;
    const func = this.#func;
    let layout = arrayOf(this.#context.layouts.parse());
    scanner.expect(",");
    let pointer = this.#scope.typedValue();
    if (!this.#hasMoreOperands()) scanner.expected("an index");
    do {
      const index = this.#scope.typedValue();
      const step = stepInto(scanner, layout, func.isConstant(index) ? signedValue(func, index) : undefined);
      let offset = step.stride === 0 ? builder.integer(Type.I64, step.offset) : index;
      if (step.stride > 1) offset = this.#scaled(index, withElement(func.type(index), Type.I64), step.stride);
      pointer = builder.binary(Op.GetElementPtr, pointer, offset, this.#flags);
      layout = step.layout;
    } while (this.#hasMoreOperands());
    return pointer;
  }

  #shuffle(): Value {
    const builder = this.#builder;
    const func = this.#func;
    const { start } = this.#scanner;
    const [first, second, mask] = this.#typedValues(3) as [Value, Value, Value];
    const type = func.type(first);
    const length = lengthOf(type);
    const fail = (): never =>
      this.#scanner.fail("shufflevector takes two vectors and constant indices into them", start);
    if (!isVector(type) || func.type(second) !== type || !isVector(func.type(mask))) fail();
    return builder.vector(
      listOf(lengthOf(func.type(mask)), (lane) => {
        const choice = builder.extract(mask, lane);
        if (func.op(choice) === Op.Undef) return func.undef(elementType(type));
        const index = func.immediate(choice) >>> 0;
        if (!func.isConstant(choice) || index >= 2 * length) fail();
        return builder.extract(index < length ? first : second, index % length);
      }),
    );
  }

  /** Gives `noValue` for a call that means nothing here. */
  #call(): Value {
    const scanner = this.#scanner;
    const func = this.#func;
    parseValueAttributes(scanner);
    const type = parseType(scanner);
    const { start } = scanner;
    if (!scanner.token.startsWith("@")) scanner.unsupported("an indirect or variadic call");
    const name = scanner.name("@");
    if (/^llvm\.(lifetime\.|assume$)/.test(name)) {
      scanner.skipGroup("(", ")");
      return noValue;
    }
    let alignment = Infinity;
    scanner.expect("(");
    const args = scanner.list(")", () => {
      const argType = parseType(scanner);
      const promised = parseValueAttributes(scanner);
      if (isPointer(argType)) alignment = Math.min(alignment, promised);
      return this.#scope.value(argType);
    });
    if (!isReservedName(name)) {
      const callee = this.#context.symbols.get(name);
      if (callee?.kind !== "function") return scanner.fail(`there is no function @${name}`, start);
      return this.#builder.emitList(Op.Call, type, args, callee.index);
    }
    const [op, immediate] = this.#row(name, start);
    if (hasTrailingFlag(op) && args.length > 0) {
      const flag = args.pop()!;
      if (func.type(flag) !== Type.I1 || !func.isConstant(flag))
        scanner.fail("the last argument must be true or false", start);
      if (immediate === undefined && func.immediate(flag) !== 0) this.#flags |= Flag.Volatile;
    }
    return this.#builder.emitList(op, type, args, immediate ?? alignment);
  }

  /** The row that a function stands for, and its immediate unless that is the arguments' alignment. */
  #row(name: string, start: number): [Op, number | undefined] {
    const scanner = this.#scanner;
    const parts = name.split(".");
    for (let length = Math.min(parts.length, 4); length > 0; length--) {
      const op = opSpelled(parts.slice(0, length).join("."));
      if (op === undefined) continue;
      const kind = immediateKindOf(op);
      if (kind === Immediate.None) return [op, 0];
      if (kind === Immediate.Alignment && opKind(op) === "Intrinsic") return [op, undefined];
      const word = parts[length] ?? "";
      return [op, immediateNamed(kind, word) ?? scanner.fail(`"${word}" is no immediate of ${parts[0]}`, start)];
    }
    return scanner.unsupported(`@${name}`, start);
  }
}
