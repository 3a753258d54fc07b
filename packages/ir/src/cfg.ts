import { type Block, type Func, noBlock } from "./func.ts";

/** The reachable part of a function's control-flow graph, as it stood when this was made. */
export class Cfg {
  readonly func: Func;
  /** Reverse postorder: a block comes before its successors, back edges aside. */
  readonly order: Block[] = [];
  /** The depth-first search behind `order`, which dominators also need. */
  readonly preorder: Block[] = [];
  readonly #searchParents: Int32Array;
  readonly #ranks: Int32Array;
  readonly #predecessors: (Block[] | undefined)[] = [];

  constructor(func: Func) {
    this.func = func;
    const bound = func.blockBound;
    this.#searchParents = new Int32Array(bound).fill(noBlock);
    this.#ranks = new Int32Array(bound).fill(-1);
    for (let block = 0; block < bound; block++) this.#predecessors.push(undefined);
    this.#search();
    for (let rank = 0; rank < this.order.length; rank++) {
      const block = this.order[rank]!;
      this.#ranks[block] = rank;
      for (const successor of func.successors(block)) {
        const predecessors = this.#predecessors[successor]!;
        // A literal has no spare room, where a first `push` reserves 17 slots.
        if (predecessors.length === 0) this.#predecessors[successor] = [block];
        else if (predecessors[predecessors.length - 1] === block) continue;
        else if (predecessors.length === 1) this.#predecessors[successor] = [predecessors[0]!, block];
        else predecessors.push(block);
      }
    }
  }

  #search(): void {
    const { func } = this;
    const visitedSuccessors = new Int32Array(func.blockBound);
    const none: Block[] = [];
    this.#predecessors[func.entry] = none;
    this.preorder.push(func.entry);
    for (let block = func.entry; block !== noBlock;) {
      // Going through successors from the last puts the first one first in the order.
      const successors = func.successors(block);
      const index = successors.length - ++visitedSuccessors[block]!;
      if (index < 0) {
        this.order.push(block);
        block = this.searchParent(block);
      } else if (this.#predecessors[successors[index]!] === undefined) {
        this.#searchParents[successors[index]!] = block;
        block = successors[index]!;
        this.#predecessors[block] = none;
        this.preorder.push(block);
      }
    }
    this.order.reverse();
  }

  isReachable(block: Block): boolean {
    return this.#ranks[block]! >= 0;
  }
  /** The block's index in `order`. */
  rank(block: Block): number {
    return this.#ranks[block]!;
  }
  /** Of a reachable block: its reachable predecessors, each once, in `order`. */
  predecessors(block: Block): readonly Block[] {
    return this.#predecessors[block]!;
  }
  searchParent(block: Block): Block {
    return this.#searchParents[block]! as Block;
  }
}
