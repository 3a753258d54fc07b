import {
  type Block,
  Builder,
  type Domains,
  type Func,
  type Module,
  Op,
  Type,
  type Value,
  addHints,
  hintsOf,
  noBlock,
  noValue,
  wholeFunction,
} from "@spv2gen/ir";
import { checkLimit } from "@spv2gen/stage";
import { renameIncoming } from "../flow/merge.ts";
import { Scratch } from "../scratch.ts";

const copyScratch = new Scratch();

/** Copies callees into one caller. */
class Splicer {
  /** The calls that have been copied in, in order. */
  readonly newCalls: Value[] = [];
  /** For a block that was split, the one that now ends with its terminator. */
  readonly heirs: Block[] = [];
  readonly #func: Func;
  readonly #builder: Builder;
  /** The copies of one callee are never active together, so they share its allocas. */
  readonly #allocas = new Map<Func, Map<Value, Value>>();
  #copies: Int32Array = copyScratch.borrow(0);
  readonly #originals: Value[] = [];
  #domains: Domains | undefined;

  constructor(func: Func) {
    this.#func = func;
    this.#builder = new Builder(func);
  }

  /** Within a block, calls must be spliced from the last to the first, so that no instruction moves twice. */
  splice(call: Value, callee: Func): void {
    const func = this.#func;
    checkLimit("functionInstructions", func.valueBound, { function: func.name });
    this.#copies = copyScratch.borrow(callee.valueBound);
    callee.parameters.forEach((parameter, index) => (this.#copies[parameter] = func.arg(call, index)));
    this.#domains = callee.hints && new Map();
    if (callee.hints !== undefined)
      for (const subject of [wholeFunction, ...callee.parameters]) addHints(func, call, hintsOf(callee, subject));
    const head = func.block(call);
    const end = callee.last(callee.entry);
    if (callee.blocks.length > 1 || callee.op(end) !== Op.Ret) return this.#spliceBlocks(call, callee);
    this.#copyBlock(callee, callee.entry, head, call, func.location(call));
    this.#connect(callee, []);
    if (callee.returnType === Type.Void) return func.remove(call);
    const result = func.resolve(this.#copyOf(callee, callee.arg(end, 0)));
    // Unreachable code may pass a call its own result.
    func.replace(call, result === call ? func.undef(callee.returnType) : result);
  }

  #spliceBlocks(call: Value, callee: Func): void {
    const func = this.#func;
    const builder = this.#builder.at(call);
    const head = func.block(call);
    const blocks: Block[] = [];
    for (const block of callee.blocks) blocks[block] = func.addBlock();
    const tail = func.addBlock();
    for (let value = func.next(call); value !== noValue; value = func.next(call)) {
      func.remove(value);
      func.insert(value, tail, noValue);
    }
    func.setSuccessors(tail, func.successors(head));
    while (this.heirs.length < func.blockBound) this.heirs.push(noBlock);
    if (this.heirs[head] === noBlock) this.heirs[head] = tail;
    for (const block of callee.blocks) this.#copyBlock(callee, block, blocks[block]!, noValue, func.location(call));
    this.#connect(callee, blocks);
    const result = callee.returnType === Type.Void ? noValue : builder.phi(callee.returnType, tail);
    for (const block of callee.blocks) {
      const end = callee.last(block);
      if (callee.op(end) === Op.Ret) {
        builder.atEndOf(blocks[block]!).jump(tail);
        if (result !== noValue) func.addIncoming(result, this.#copyOf(callee, callee.arg(end, 0)), blocks[block]!);
      } else
        func.setSuccessors(
          blocks[block]!,
          callee.successors(block).map((successor) => blocks[successor]!),
        );
    }
    if (result === noValue) func.remove(call);
    else func.replace(call, result);
    builder.atEndOf(head).jump(blocks[callee.entry]!);
  }

  /** Copies all but a return. Operands may refer ahead, so `connect` sets them. */
  #copyBlock(callee: Func, from: Block, to: Block, before: Value, callLocation: number): void {
    const func = this.#func;
    for (let value = callee.first(from); value !== noValue; value = callee.next(value)) {
      const op = callee.op(value);
      if (op === Op.Ret) return;
      if (op === Op.Alloca && from === callee.entry && callee.isConstant(callee.arg(value, 0))) {
        this.#copies[value] = this.#sharedAlloca(callee, value);
        continue;
      }
      const copy = func.createLike(callee, value, this.#domains);
      if (func.location(copy) === 0) func.setLocation(copy, callLocation);
      func.insert(copy, to, before);
      this.#copies[value] = copy;
      this.#originals.push(value);
      if (op === Op.Call) this.newCalls.push(copy);
    }
  }

  #sharedAlloca(callee: Func, alloca: Value): Value {
    const func = this.#func;
    const shared = this.#allocas.get(callee) ?? new Map<Value, Value>();
    this.#allocas.set(callee, shared);
    if (!shared.has(alloca)) {
      const copy = func.createLike(callee, alloca);
      func.setArg(copy, 0, this.#copyOf(callee, callee.arg(alloca, 0)));
      func.insert(copy, func.entry, func.first(func.entry));
      shared.set(alloca, copy);
    }
    return shared.get(alloca)!;
  }

  #connect(callee: Func, blocks: readonly Block[]): void {
    const func = this.#func;
    for (const original of this.#originals) {
      const copy = this.#copies[original]! as Value;
      const isPhi = callee.op(original) === Op.Phi;
      for (let index = callee.argCount(original) - 1; index >= 0; index--) {
        func.setArg(copy, index, this.#copyOf(callee, callee.arg(original, index)));
        if (isPhi) func.setIncomingBlock(copy, index, blocks[callee.incomingBlock(original, index)]!);
      }
    }
    this.#originals.length = 0;
  }

  #copyOf(callee: Func, value: Value): Value {
    switch (callee.op(value)) {
      case Op.Constant:
        return this.#func.constant(callee.type(value), callee.immediate(value), callee.highBits(value));
      case Op.Undef:
        return this.#func.undef(callee.type(value));
      case Op.GlobalAddress:
        return this.#func.globalAddress(callee.type(value), callee.immediate(value));
      default:
        return this.#copies[value]! as Value;
    }
  }
}

export function callsIn(func: Func): Value[] {
  const calls: Value[] = [];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (func.op(value) === Op.Call) calls.push(value);
  return calls;
}

/**
 * Inlines the calls of the chosen functions, and if `nested`, such calls within the copies too.
 * Cost: linear in the caller and the copies.
 */
export function inlineCalls(func: Func, module: Module, isChosen: (callee: number) => boolean, nested: boolean): void {
  const splicer = new Splicer(func);
  for (const pending = callsIn(func); pending.length > 0;) {
    const call = pending.pop()!;
    if (!isChosen(func.immediate(call))) continue;
    splicer.splice(call, module.functions[func.immediate(call)]!);
    if (nested) for (const inner of splicer.newCalls) pending.push(inner);
    splicer.newCalls.length = 0;
  }
  if (splicer.heirs.length > 0) renameIncoming(func, splicer.heirs);
}
