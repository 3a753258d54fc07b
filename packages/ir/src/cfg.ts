import { newTable } from "@spv2gen/stage";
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
  /** Each block's predecessors lie together in one table, from its start to the next block's. */
  readonly #starts: Int32Array;
  readonly #predecessors: Int32Array;
  /** The longer lists that have been asked for. */
  #lists: Map<Block, Block[]> | undefined = undefined;

  constructor(func: Func) {
    this.func = func;
    const bound = func.blockBound;
    this.#searchParents = newTable(bound).fill(noBlock);
    const ranks = (this.#ranks = newTable(bound).fill(-1));
    const lastSources = newTable(bound);
    this.#search(lastSources);
    const { order } = this;
    const starts = (this.#starts = newTable(bound + 1));
    lastSources.fill(noBlock);
    for (let rank = 0; rank < order.length; rank++) {
      const block = order[rank]!;
      const successors = func.successors(block);
      ranks[block] = rank;
      for (let index = 0; index < successors.length; index++) {
        if (lastSources[successors[index]!] !== block) starts[successors[index]!]!++;
        lastSources[successors[index]!] = block;
      }
    }
    for (let block = 1; block <= bound; block++) starts[block]! += starts[block - 1]!;
    const predecessors = (this.#predecessors = newTable(starts[bound]!));
    lastSources.fill(noBlock);
    for (let rank = order.length - 1; rank >= 0; rank--) {
      const block = order[rank]!;
      const successors = func.successors(block);
      for (let index = 0; index < successors.length; index++) {
        if (lastSources[successors[index]!] !== block) predecessors[--starts[successors[index]!]!] = block;
        lastSources[successors[index]!] = block;
      }
    }
  }

  #search(visitedSuccessors: Int32Array): void {
    const { func } = this;
    this.preorder.push(func.entry);
    for (let block = func.entry; block !== noBlock;) {
      // Going through successors from the last puts the first one first in the order.
      const successors = func.successors(block);
      const index = successors.length - ++visitedSuccessors[block]!;
      if (index < 0) {
        this.order.push(block);
        block = this.searchParent(block);
      } else if (visitedSuccessors[successors[index]!] === 0) {
        this.#searchParents[successors[index]!] = block;
        block = successors[index]!;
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
    const count = this.predecessorCount(block);
    if (count === 1) return [this.predecessor(block, 0)];
    if (count === 2) return [this.predecessor(block, 0), this.predecessor(block, 1)];
    if (count === 0) return [];
    const lists = (this.#lists ??= new Map<Block, Block[]>());
    if (!lists.has(block)) {
      const list: Block[] = [];
      while (list.length < count) list.push(this.predecessor(block, list.length));
      lists.set(block, list);
    }
    return lists.get(block)!;
  }
  /** These two give the same, and make no list. */
  predecessorCount(block: Block): number {
    return this.#starts[block + 1]! - this.#starts[block]!;
  }
  predecessor(block: Block, index: number): Block {
    return this.#predecessors[this.#starts[block]! + index]! as Block;
  }
  searchParent(block: Block): Block {
    return this.#searchParents[block]! as Block;
  }
}
