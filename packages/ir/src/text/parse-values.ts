import { Builder } from "../builder.ts";
import { type Block, type Func, type Value, noValue } from "../func.ts";
import { constantFromBits } from "../meaning/fold.ts";
import { Op } from "../op.ts";
import { Type, elementType, isPointer, isVector, lengthOf, pointerType, typeName } from "../types.ts";
import { isUndefined } from "./literals.ts";
import type { ParseContext } from "./parse-context.ts";
import { parseAddress, parseLiteral } from "./parse-globals.ts";
import { parseType } from "./parse-types.ts";

/** The names within one function, which may be used before they are defined, and the operands that use them. */
export class Scope {
  readonly #context: ParseContext;
  readonly #func: Func;
  readonly #values = new Map<string, Value>();
  readonly #blocks = new Map<string, Block>();
  /** Where each name that is still undefined was first used. */
  readonly #awaited = new Map<string, number>();
  readonly #order: Block[] = [];
  /** Constants that are instructions here go at the start of the entry block. */
  readonly #constants: Builder;
  #lastConstant = noValue;
  #nextNumber = 0;

  constructor(context: ParseContext, func: Func) {
    this.#context = context;
    this.#func = func;
    this.#constants = new Builder(func);
  }

  /** What has no name gets the next number, as in LLVM. */
  #claim(given: string | undefined, offset: number): string {
    const name = given ?? String(this.#nextNumber);
    if (/^\d+$/.test(name)) this.#nextNumber = Number(name) + 1;
    if ((this.#values.has(name) || this.#blocks.has(name)) && !this.#awaited.delete(name))
      this.#context.scanner.fail(`%${name} is defined twice`, offset);
    return name;
  }

  defineValue(given: string | undefined, value: Value, offset: number): void {
    const name = this.#claim(given, offset);
    const placeholder = this.#values.get(name);
    if (this.#blocks.has(name)) this.#context.scanner.fail(`%${name} was used as a label`, offset);
    if (placeholder !== undefined) {
      this.#expectType(name, value, this.#func.type(placeholder), offset);
      if (placeholder === value) this.#context.scanner.fail(`%${name} is defined as itself`, offset);
      this.#func.replace(placeholder, value);
    }
    this.#values.set(name, value);
  }

  defineBlock(given: string | undefined, offset: number): Block {
    const name = this.#claim(given, offset);
    if (this.#values.has(name)) this.#context.scanner.fail(`%${name} was used as a value`, offset);
    const block = this.#blocks.get(name) ?? this.#func.addBlock();
    this.#blocks.set(name, block);
    this.#order.push(block);
    return block;
  }

  finish(): void {
    for (const [name, offset] of this.#awaited) this.#context.scanner.fail(`%${name} is not defined`, offset);
    this.#func.blocks = this.#order;
  }

  block(): Block {
    const { scanner } = this.#context;
    const { start } = scanner;
    const name = scanner.name("%");
    if (this.#values.has(name)) scanner.fail(`%${name} is not a label`, start);
    if (!this.#blocks.has(name)) {
      this.#blocks.set(name, this.#func.addBlock());
      this.#awaited.set(name, start);
    }
    return this.#blocks.get(name)!;
  }

  typedValue(): Value {
    return this.value(parseType(this.#context.scanner));
  }

  value(type: Type): Value {
    const { scanner } = this.#context;
    const func = this.#func;
    const { token } = scanner;
    if (type === Type.Void) scanner.fail("an operand cannot be void");
    if (token.startsWith("%")) return this.#named(type);
    if (isUndefined(token) && scanner.next()) return func.undef(type);
    if (isVector(type)) return this.#vector(type);
    if (isPointer(type) && /^(@|getelementptr$|addrspacecast$)/.test(token)) return this.#address(type);
    if (!isPointer(type) || !scanner.accept("inttoptr"))
      return constantFromBits(func, type, parseLiteral(scanner, type));
    scanner.expect("(");
    const bits = parseLiteral(scanner, parseType(scanner));
    scanner.expect("to");
    parseType(scanner);
    scanner.expect(")");
    return constantFromBits(func, type, bits);
  }

  #named(type: Type): Value {
    const { scanner } = this.#context;
    const { start } = scanner;
    const name = scanner.name("%");
    if (this.#blocks.has(name)) scanner.fail(`%${name} is a label`, start);
    if (!this.#values.has(name)) {
      this.#values.set(name, this.#func.create(Op.Freeze, type, 0));
      this.#awaited.set(name, start);
    }
    const value = this.#values.get(name)!;
    this.#expectType(name, value, type, start);
    return value;
  }

  #expectType(name: string, value: Value, type: Type, offset: number): void {
    const actual = this.#func.type(value);
    if (actual !== type)
      this.#context.scanner.fail(`%${name} has type ${typeName(actual)}, and is used as ${typeName(type)}`, offset);
  }

  #hoisted(op: Op, type: Type, args: readonly Value[]): Value {
    const func = this.#func;
    this.#constants.block = this.#order[0]!;
    this.#constants.before =
      this.#lastConstant === noValue ? func.first(this.#order[0]!) : func.next(this.#lastConstant);
    return (this.#lastConstant = this.#constants.emitList(op, type, args));
  }

  #vector(type: Type): Value {
    const { scanner } = this.#context;
    const { start } = scanner;
    const element = (): Value => scanner.nested(() => this.typedValue());
    let elements: Value[];
    if (scanner.accept("<")) elements = scanner.list(">", element);
    else if (scanner.accept("splat")) {
      scanner.expect("(");
      elements = Array<Value>(lengthOf(type)).fill(element());
      scanner.expect(")");
    } else if (scanner.token === "zeroinitializer")
      elements = Array<Value>(lengthOf(type)).fill(this.value(elementType(type)));
    else return scanner.expected(`a value of type ${typeName(type)}`);
    if (elements.length !== lengthOf(type)) scanner.fail(`expected ${lengthOf(type)} elements`, start);
    return this.#hoisted(Op.BuildVector, type, elements);
  }

  #address(type: Type): Value {
    const context = this.#context;
    const func = this.#func;
    const isPlain = context.scanner.token.startsWith("@");
    const { target, addend } = parseAddress(context);
    // The verifier reports a plain name of the wrong type.
    if (isPlain) return func.globalAddress(type, target);
    const ownType = pointerType(context.module.globals[target]!.space);
    const base = func.globalAddress(ownType, target);
    const address = this.#hoisted(Op.GetElementPtr, ownType, [base, this.#constants.integer(Type.I64, addend)]);
    return type === ownType ? address : this.#hoisted(Op.AddrSpaceCast, type, [address]);
  }
}
