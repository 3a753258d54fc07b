import {
  type Block,
  type Domains,
  type Func,
  type Value,
  firstNonPhi,
  isPhi,
  noBlock,
  noValue,
  retarget,
} from "@spv2gen/ir";
import { Scratch } from "../scratch.ts";
import type { SimpleLoop } from "./trip-count.ts";

const copyScratch = new Scratch();

export interface CopiedLoop extends SimpleLoop {
  readonly blocks: readonly Block[];
  /** The block whose branch counts the trips, and which of its successors leaves. No copy leaves there. */
  readonly counting: Block;
  readonly exitSide: number;
}

export function headerPhis(func: Func, header: Block): Value[] {
  const phis: Value[] = [];
  for (let phi = func.first(header); isPhi(func, phi); phi = func.next(phi)) phis.push(phi);
  return phis;
}

/** Makes copies of a loop's blocks. A copy's way back still leads to the original header. */
export class TripCopier {
  readonly #func: Func;
  readonly #plan: CopiedLoop;
  readonly #blocks: Map<Block, Block>;
  readonly #copies: Int32Array;

  constructor(func: Func, plan: CopiedLoop) {
    this.#func = func;
    this.#plan = plan;
    this.#blocks = new Map(plan.blocks.map((block) => [block, noBlock]));
    this.#copies = copyScratch.borrow(func.valueBound);
  }

  #blockOf(original: Block): Block {
    return this.#blocks.get(original)!;
  }
  #valueOf(original: Value): Value {
    return this.#blocks.has(this.#func.block(original)) ? (this.#copies[original]! as Value) : original;
  }

  /** Puts copies between a block that leads to the header and the header. Gives the last block, and the phis' values from it. */
  copyBefore(first: Block, start: readonly Value[], count: number): { entering: readonly Value[]; last: Block } {
    const func = this.#func;
    const { header, latch } = this.#plan;
    const phis = headerPhis(func, header);
    let [entering, last] = [start, first];
    for (let made = 0; made < count; made++) {
      this.#copy(phis, entering);
      retarget(func, last, header, this.#blockOf(header));
      last = this.#blockOf(latch);
      entering = phis.map((phi) => this.#valueOf(func.arg(phi, func.incomingIndex(phi, latch))));
    }
    return { entering, last };
  }

  #copy(phis: readonly Value[], entering: readonly Value[]): void {
    const func = this.#func;
    const { blocks, header } = this.#plan;
    phis.forEach((phi, index) => (this.#copies[phi] = entering[index]!));
    const domains: Domains | undefined = func.hints && new Map();
    for (const block of blocks) this.#blocks.set(block, func.addBlock());
    for (const block of blocks) {
      for (
        let value = block === header ? firstNonPhi(func, block) : func.first(block);
        value !== noValue;
        value = func.next(value)
      ) {
        const copy = (this.#copies[value] = func.createLike(func, value, domains));
        for (let index = 0; index < func.argCount(value); index++) {
          func.setArg(copy, index, this.#valueOf(func.arg(value, index)));
          if (isPhi(func, value)) func.setIncomingBlock(copy, index, this.#blockOf(func.incomingBlock(value, index)));
        }
        func.insert(copy, this.#blockOf(block), noValue);
      }
      this.#copyEdges(block);
    }
  }

  #copyEdges(block: Block): void {
    const func = this.#func;
    const { header, counting, exitSide } = this.#plan;
    const copy = this.#blockOf(block);
    let successors = func.successors(block);
    if (block === counting) {
      successors = [successors[1 - exitSide]!];
      func.truncateArgs(func.last(copy), 0);
    }
    func.setSuccessors(
      copy,
      successors.map((successor) => (successor === header ? header : (this.#blocks.get(successor) ?? successor))),
    );
    for (const exit of new Set(successors)) {
      if (this.#blocks.has(exit)) continue;
      for (let phi = func.first(exit); isPhi(func, phi); phi = func.next(phi))
        func.addIncoming(phi, this.#valueOf(func.arg(phi, func.incomingIndex(phi, block))), copy);
    }
  }
}
