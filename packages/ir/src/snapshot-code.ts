/**
 * A function's body as 32-bit words:
 *
 *     blocks, then for each:     successors, each successor, instructions, then for each:
 *                                operation, type, flags, immediate, location, operands, each operand (a phi's with its block)
 *     leaves, then for each:     operation, type, immediate, high bits
 *
 * An operand counts the parameters and then the instructions from 0, or the leaves (constants and the like) down from -1.
 */
import { listOf, refuse } from "@spv2gen/stage";
import { refuseDamaged } from "@spv2gen/stage/snapshot";
import { type Block, type Func, type Value, noBlock, noValue } from "./func.ts";
import { immediateName, immediateNamed, isNamedImmediate } from "./immediate-names.ts";
import { Op } from "./op.ts";
import { immediateKindOf, opCount, opName } from "./opcodes.ts";

/** A row's name, and its immediate's if that has one. */
type Operation = readonly [row: string, immediate: string];

export class CodeWriter {
  readonly operations: Operation[] = [];
  readonly #indices = new Map<number, number>();

  #operation(func: Func, value: Value): number {
    const op = func.op(value);
    const kind = immediateKindOf(op);
    const isNamed = isNamedImmediate(kind);
    const key = isNamed ? op + opCount * func.immediate(value) : op;
    if (!this.#indices.has(key)) {
      this.#indices.set(key, this.operations.length);
      this.operations.push([opName(op), isNamed ? immediateName(kind, func.immediate(value))! : ""]);
    }
    return this.#indices.get(key)!;
  }

  write(func: Func): Int32Array {
    const numbers = new Int32Array(func.valueBound);
    const blockNumbers = new Int32Array(func.blockBound);
    let count = 0;
    for (const parameter of func.parameters) numbers[parameter] = count++;
    const sizes = func.blocks.map((block, number) => {
      const first = count;
      blockNumbers[block] = number;
      for (let value = func.first(block); value !== noValue; value = func.next(value)) numbers[value] = count++;
      return count - first;
    });
    const words = [func.blocks.length];
    const leaves: Value[] = [];
    for (const block of func.blocks) {
      words.push(func.successors(block).length);
      for (const successor of func.successors(block)) words.push(blockNumbers[successor]!);
      words.push(sizes[blockNumbers[block]!]!);
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        const isPhi = func.op(value) === Op.Phi;
        words.push(this.#operation(func, value), func.type(value), func.flags(value));
        words.push(isPhi ? 0 : func.immediate(value), func.location(value), func.argCount(value));
        for (let index = 0; index < func.argCount(value); index++) {
          const arg = func.arg(value, index);
          if (func.block(arg) === noBlock && func.op(arg) !== Op.Parameter) numbers[arg] ||= -leaves.push(arg);
          words.push(numbers[arg]!);
          if (isPhi) words.push(blockNumbers[func.incomingBlock(value, index)]!);
        }
      }
    }
    words.push(leaves.length);
    for (const leaf of leaves)
      words.push(this.#operation(func, leaf), func.type(leaf), func.immediate(leaf), func.highBits(leaf));
    return Int32Array.from(words);
  }
}

export class CodeReader {
  readonly #operations: readonly { readonly op: Op; readonly immediate: number | undefined }[];
  #words: Int32Array = new Int32Array(0);
  #at = 0;

  constructor(operations: readonly Operation[]) {
    const ops = new Map(listOf(opCount, (op: Op) => [opName(op), op]));
    this.#operations = operations.map(([row, immediate]) => {
      const unknown = (): never =>
        refuse("unsupported", `the snapshot uses an unknown operation: ${row} ${immediate}`.trim());
      const op = ops.get(row) ?? unknown();
      const kind = immediateKindOf(op);
      return { op, immediate: isNamedImmediate(kind) ? (immediateNamed(kind, immediate) ?? unknown()) : undefined };
    });
  }

  #word(): number {
    return this.#words[this.#at++] ?? refuseDamaged("a function is cut short");
  }
  #count(): number {
    const count = this.#word();
    return count >>> 0 <= this.#words.length - this.#at ? count : refuseDamaged("a count is out of range");
  }
  #pick<Item>(items: readonly Item[], index: number): Item {
    return items[index] ?? refuseDamaged("an index is out of range");
  }

  read(words: Int32Array, func: Func): void {
    this.#words = words;
    this.#at = 0;
    for (let count = this.#count(); count > 0; count--) func.addBlock();
    const values = [...func.parameters];
    const operandStarts = values.map(() => 0);
    for (const block of func.blocks) {
      for (let count = this.#count(); count > 0; count--)
        func.successors(block).push(this.#pick(func.blocks, this.#word()));
      for (let count = this.#count(); count > 0; count--) values.push(this.#instruction(func, block, operandStarts));
    }
    const leaves = listOf(this.#count(), () => this.#leaf(func));
    for (let number = func.parameters.length; number < values.length; number++) {
      const value = values[number]!;
      this.#at = operandStarts[number]!;
      for (let index = 0, count = this.#word(); index < count; index++) {
        const reference = this.#word();
        const arg = reference < 0 ? this.#pick(leaves, ~reference) : this.#pick(values, reference);
        if (func.op(value) === Op.Phi) func.addIncoming(value, arg, this.#pick(func.blocks, this.#word()));
        else func.setArg(value, index, arg);
      }
    }
  }

  /** Operands may refer ahead, so this only notes where they are. */
  #instruction(func: Func, block: Block, operandStarts: number[]): Value {
    const { op, immediate: named } = this.#pick(this.#operations, this.#word());
    const [type, flags, immediate, location] = [this.#word(), this.#word(), this.#word(), this.#word()];
    operandStarts.push(this.#at);
    const count = this.#count();
    this.#at += op === Op.Phi ? 2 * count : count;
    const value =
      op === Op.Phi ? func.create(op, type, 0, 0, flags) : func.create(op, type, count, named ?? immediate, flags);
    func.setLocation(value, location);
    func.insert(value, block, noValue);
    return value;
  }

  #leaf(func: Func): Value {
    const { op } = this.#pick(this.#operations, this.#word());
    const [type, immediate, high] = [this.#word(), this.#word(), this.#word()];
    if (op === Op.Constant) return func.constant(type, immediate, high);
    if (op === Op.GlobalAddress) return func.globalAddress(type, immediate);
    return op === Op.Undef ? func.undef(type) : refuseDamaged("an operand is no constant");
  }
}
